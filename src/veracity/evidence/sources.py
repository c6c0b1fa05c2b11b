"""From what a user names as evidence to one source."""

import logging
import os
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path

from veracity.evidence.contents import key
from veracity.evidence.copies import set_copies_apart
from veracity.evidence.index import Index
from veracity.evidence.indexing import Progress, build_index
from veracity.evidence.store import is_index
from veracity.records.cache import cache_folder
from veracity.records.errors import InputError
from veracity.records.passages import Passage, Source

_log = logging.getLogger(__name__)
_WARNINGS = 20


def open_sources(wheres: Sequence[str | Path], *, progress: Progress | None = None) -> Source:
    """Each is an index, a file or folder of documents, `wikipedia` or `wikipedia:LANG`. A Path is always a path."""
    if not wheres:
        raise InputError("Name some evidence: an index, a file or folder of documents, or wikipedia.")
    sources = [_open(where, progress) for where in dict.fromkeys(wheres)]
    return sources[0] if len(sources) == 1 else Merged(sources)


def keep_apart(file: Path, wheres: Sequence[str | Path]) -> None:
    """Refuse a file of claims or results that lies in the evidence, where each claim would support itself."""
    for where in wheres:
        if file.resolve().is_relative_to(Path(where).resolve()):
            raise InputError(f"{file} lies in the evidence, {where}, and would be read as part of it. Keep them apart.")


class Merged:
    """Sources take turns, since their scores cannot be compared."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    @property
    def version(self) -> str:
        return " + ".join(source.version for source in self._sources)

    def search(self, queries: Sequence[str], limit: int) -> list[list[Passage]]:
        merged = []
        for query, *lists in zip(queries, *(source.search(queries, limit) for source in self._sources), strict=True):
            in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists))))
            distinct, copies = set_copies_apart(query, in_turn, limit)
            merged.append((distinct + copies)[:limit])
        return merged


def _open(where: str | Path, progress: Progress | None) -> Source:
    if isinstance(where, str):
        if not where.strip():
            raise InputError("The name of the evidence is empty.")
        site, colon, language = where.lower().partition(":")
        if site == "wikipedia":
            from veracity.evidence.wikipedia import Wikipedia

            return Wikipedia(language if colon else "en")
    path = Path(os.path.expanduser(where))  # noqa: PTH111 - unlike Path's, it leaves "~$draft.docx" alone
    return Index(path if is_index(path) else _indexed(path, progress))


def _indexed(path: Path, progress: Progress | None) -> Path:
    folder = cache_folder("indexes") / f"{key(os.fsencode(path.absolute())):016x}"
    report = build_index([path], folder, progress=progress)
    if report.skipped:
        _log.warning("%s", report.skipped_note)
    failures = report.failures
    for failure in failures[:_WARNINGS]:
        _log.warning("Left out of the evidence: %s: %s", failure.id, failure.failure)
    if any("-column" in failure.failure for failure in failures):
        _log.warning("To name a table's columns, index it first with `veracity index`.")
    if len(failures) > _WARNINGS:
        _log.warning("%d more were left out; `veracity index` lists them all.", len(failures) - _WARNINGS)
    return folder
