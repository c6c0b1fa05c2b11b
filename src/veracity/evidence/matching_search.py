"""The shortlist of passages that the matcher reads closely."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from veracity.evidence.index import Index
from veracity.evidence.indexing import Progress
from veracity.evidence.sources import keep_apart, open_sources
from veracity.records.errors import InputError
from veracity.records.passages import Passage, Source

Where = str | Path | Sequence[str | Path]


class _WithCopies(Index):
    """A search for evidence passes over copies. Here each document that holds the claim is a result."""

    def __init__(self, index: Index) -> None:
        self._contents = index._contents

    def _search(self, query: str, cosines: NDArray[np.float32] | None, limit: int) -> list[Passage]:
        words = self._contents.words
        by_words, depth = words.query(query), 50 + limit
        scores, _ = words.best(by_words, depth)
        nearest = []
        if cosines is not None:
            places = np.argpartition(-cosines, min(depth, len(cosines)) - 1)[:depth]
            nearest = self._wordings[places[np.argsort(-cosines[places], kind="stable")]].tolist()
            found = dict.fromkeys(nearest, 0.0) | words.scores(by_words, nearest, 4 * depth) | scores
            scores = self._fused(found, cosines)
        fused = sorted(scores, key=lambda wording: (-scores[wording], wording))
        # Places are kept for meaning alone, since a translation shares no words.
        ranked = dict.fromkeys([*fused[: limit // 2], *nearest[: limit // 4], *fused])
        return list(islice((each for wording in ranked for each in words.passages(wording, limit)), limit))


def open_collections(evidence: Where, files: Iterable[Path] = (), progress: Progress | None = None) -> list[Source]:
    """`files`, of texts or results, must lie outside the evidence, where each text would match itself."""
    wheres = [evidence] if isinstance(evidence, str | Path) else evidence
    if not wheres:
        raise InputError("Say where to look: --evidence with an index, or a file or folder of fact-checks.")
    for file in files:
        keep_apart(file, wheres)
    sources = (open_sources([where], progress=progress) for where in dict.fromkeys(wheres))
    return [_WithCopies(source) if isinstance(source, Index) else source for source in sources]
