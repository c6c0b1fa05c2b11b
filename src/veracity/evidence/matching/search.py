"""The collections in which the matcher looks."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from veracity.evidence.index import Index
from veracity.evidence.indexing import Progress
from veracity.evidence.sources import keep_apart, open_sources
from veracity.records.errors import InputError
from veracity.records.passages import Source

Where = str | Path | Sequence[str | Path]


def open_collections(evidence: Where, files: Iterable[Path] = (), progress: Progress | None = None) -> list[Source]:
    """`files`, of texts or results, must lie outside the evidence, where each text would match itself."""
    wheres = [evidence] if isinstance(evidence, str | Path) else evidence
    if not wheres:
        raise InputError("Say where to look: --evidence with an index, or a file or folder of fact-checks.")
    for file in files:
        keep_apart(file, wheres)
    sources = (open_sources([where], progress=progress) for where in dict.fromkeys(wheres))
    return [source.with_copies() if isinstance(source, Index) else source for source in sources]
