"""Summaries with their sources, from a table or from Python values. Gold fields never reach a Pair."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from veracity.formats.cells import cell_id, cell_string, cell_text
from veracity.formats.columns import Roles, find_columns, first_named, names_for
from veracity.formats.documents import DOCUMENT_ENDINGS
from veracity.formats.labels import MISSING, merge_spellings
from veracity.formats.pair_labels import ERROR_COLUMNS, LABEL_COLUMNS, UNFAITHFUL, error_name, is_known, row_error
from veracity.formats.post_table import POST_ROLES
from veracity.formats.tables import PEEK, frame_rows, read_rows
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row
from veracity.records.summaries import Error, Pair

PairSource = str | os.PathLike[str] | Iterable[Any]

CORRECT, INCORRECT = "correct summary", "incorrect summary"  # PROMID has both in one row
PAIR_ROLES: Roles = {
    "source": (
        *("source text", "source document", "source article", "source", "article", "article text", "document", "doc"),
        *("original text", "original", "full text", "text", "content", "body", "context", "transcript"),
    ),
    "summary": ("summary", "summary text", "generated summary", "model summary", "summaries", INCORRECT, CORRECT),
    "id": ("id", "summary id", "pair id", "uid"),
    "error": ERROR_COLUMNS,
    "label": LABEL_COLUMNS,
}

_GLANCE = 50  # rows by which pairs are told from posts
_SEVERAL = 1.5  # summaries, and labels, for each text
_NAME_WORDS, _NAME_LENGTH = 5, 40  # a cell within both, with no sentence's end, only names a source
_ENDINGS = "|".join(map(re.escape, DOCUMENT_ENDINGS))
_ADDRESS = re.compile(rf"(https?://|www\.)\S+|[^\n]{{1,255}}({_ENDINGS})", re.IGNORECASE)


@dataclass(slots=True)
class LabelledPairs:
    pairs: list[Pair] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # an Error, a team's own label, or "unfaithful" with no kinds
    skipped: list[Failure] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


def read_pairs(source: PairSource, columns: Mapping[str, str] = {}) -> Iterator[Pair | Failure]:
    """One item for each row. A bad path, an empty file or a missing column raises InputError at the call.

    `source` is a table's path, a data frame, or an iterable of mappings, `(source, summary)` tuples or `Pair`s.
    """
    table = _Table(source, columns)
    if table.both:
        raise InputError(
            f"{table.name} has two summaries in each row, {table.both[0]!r} and {table.both[1]!r}. "
            "Say which to compare with --summary-column."
        )
    return (row if isinstance(row, Failure) else table.pair(row, name) for name, row in table.rows())


def read_labelled_pairs(files: PairSource, columns: Mapping[str, str] = {}) -> LabelledPairs:
    """`files` is one path or several, or rows. A row with no source, summary or label goes to `skipped`."""
    sources = _sources(files)
    found = LabelledPairs(files=[source for source in sources if isinstance(source, Path)])
    for source in sources:
        table = _Table(source, columns)
        if not table.both and not {"error", "label"} & table.columns.keys():
            find_columns(table.names, {"error": ERROR_COLUMNS}, {}, ["error"], table.name)
        for name, row in table.rows(prefix=f"{source.name}:" if len(sources) > 1 else ""):
            for item in [row] if isinstance(row, Failure) else table.labelled(row, name):
                if isinstance(item, Failure):
                    found.skipped.append(item)
                else:
                    found.pairs.append(item[0])
                    found.errors.append(item[1])
    if set(found.errors) - {Error.NONE, UNFAITHFUL}:  # beside kinds of error, "unfaithful" is not one more
        labelled = list(zip(found.pairs, found.errors, strict=True))
        kindless = "The summary is labelled unfaithful, but the row does not say with which error."
        found.skipped += [Failure(pair.id, kindless) for pair, error in labelled if error == UNFAITHFUL]
        found.pairs = [pair for pair, error in labelled if error != UNFAITHFUL]
        found.errors = [error for error in found.errors if error != UNFAITHFUL]
    found.errors = merge_spellings(found.errors)
    return found


def has_pairs(files: PairSource, columns: Mapping[str, str] = {}) -> bool:
    """Whether the first table holds summaries and their sources, rather than posts. It uses up an iterator's top."""
    if columns.keys() & {"source", "summary", "error"}:
        return True
    try:
        table = _Table(_sources(files)[0], columns, _GLANCE)
    except InputError:
        return False
    if not table.top:
        return False
    if table.both or not first_named(table.names, POST_ROLES["text"]):
        return True
    # News items labelled "fake" or "real" may have a summary too.
    if "label" not in table.columns:
        return "error" in table.columns
    labels = {table.cell(row, "label") for row in table.top} - {""}
    if any(is_known(table.cell(row, "error")) for row in table.top) or (labels and all(map(is_known, labels))):
        return True
    # A label that changes with the summary, while the text stays the same, is the summary's.
    rows = {
        tuple(_glimpse(row.get(table.columns[role])) for role in ("source", "summary", "label")) for row in table.top
    }
    texts = len({text for text, _, _ in rows})
    return min(len({row[:2] for row in rows}), len({row[::2] for row in rows})) >= _SEVERAL * texts


def pair_of(name: str, source: Any, summary: Any) -> Pair | Failure:
    """The texts are not trimmed, so that offsets into them hold for the user's own copy."""
    try:
        pair = Pair(name, cell_text(source), cell_text(summary))
    except InputError as error:
        return Failure(name, str(error))
    for role, text in (("source", pair.source.strip()), ("summary", pair.summary.strip())):
        if text[:9].lower() in MISSING:
            return Failure(name, f"The {role} is empty.")
        if is_address(text):
            return Failure(name, f"The {role} must be the text itself, but is a link or a file's name: {text!r:.200}.")
    return pair


def is_address(text: str) -> bool:
    """A link or a file's name, and not a sentence that ends with one."""
    return bool(_ADDRESS.fullmatch(text)) and len(text.split()) <= _NAME_WORDS


class _Table:
    def __init__(self, source: Any, chosen: Mapping[str, str], peek: int = PEEK) -> None:
        is_path = isinstance(source, str | os.PathLike)
        self.name = str(source) if is_path else "The data"
        rows = read_rows(Path(source), names_for("summary", PAIR_ROLES, chosen)) if is_path else _given(source)
        first = list(islice(rows, peek))
        self._rows = chain(first, rows)
        self.top = [row for row in first if isinstance(row, dict)]
        if is_path and not self.top and isinstance(first[0], Failure):
            raise InputError(f"{self.name} has no row that can be read. {first[0].failure}")
        self.names = list({name: None for row in self.top for name in row}) or ["source", "summary"]
        unnamed = not is_path and set(self.names) <= {"id", "source", "summary"}  # tuples and Pairs hold only texts
        candidates = self.names if unnamed else self._candidates(chosen)
        self.columns = find_columns(candidates, PAIR_ROLES, chosen, ["source", "summary"], self.name)
        if self.columns["source"] == self.columns["summary"]:
            raise InputError(f"The source and the summary cannot both be the column {self.columns['source']!r}.")
        self._correct = first_named(self.names, [CORRECT])
        two = "summary" not in chosen and first_named([self.columns["summary"]], [INCORRECT])
        self.both = (self._correct, two) if self._correct and two else None

    def _candidates(self, chosen: Mapping[str, str]) -> list[str]:
        """The columns, without a "source" or "document" that only says where the text is from."""
        names, passed = list(self.names), None
        while "source" not in chosen and (column := first_named(names, PAIR_ROLES["source"])):
            cells = [cell for row in self.top if (cell := _glimpse(row.get(column)))]
            others = [name for name in names if name != column]
            if not all(map(_only_names, cells)) or not (cells or first_named(others, PAIR_ROLES["source"])):
                return names
            names, passed = others, f"{column!r} holds only names, such as {cells[0]!r:.80}" if cells else passed
        if passed:
            raise InputError(
                f"{self.name} has no column with the source's text: {passed}. Name one with --source-column."
            )
        return names

    def rows(self, prefix: str = "") -> Iterator[tuple[str, Row | Failure]]:
        """Each with its id, or else its number."""
        for number, row in enumerate(self._rows, 1):
            name = f"{prefix}{number}"
            if isinstance(row, Failure):
                yield name, Failure(prefix + row.id, row.failure)
                continue
            try:
                name = cell_id(row.get(self.columns.get("id", "id"))) or name
            except InputError as error:
                row = Failure(name, str(error))
            yield name, row

    def cell(self, row: Row, role: str) -> str:
        column = self.columns.get(role, "")
        return error_name(_glimpse(row.get(column)), column)

    def pair(self, row: Row, name: str, column: str | None = None) -> Pair | Failure:
        return pair_of(name, row.get(self.columns["source"]), row.get(column or self.columns["summary"]))

    def labelled(self, row: Row, name: str) -> Iterator[tuple[Pair, str] | Failure]:
        error = self.cell(row, "error")
        if self.both:
            sides = [(f"{name}:correct", self.both[0], Error.NONE.value)]
            sides += [(f"{name}:incorrect", self.both[1], UNFAITHFUL if error in ("", Error.NONE) else error)]
            sides = [side for side in sides if _glimpse(row.get(side[1])).lower() not in MISSING] or sides[:1]
        elif self.columns["summary"] == self._correct:  # the error is that of the other summary
            sides = [(name, self._correct, Error.NONE.value)]
        else:
            try:
                sides = [(name, self.columns["summary"], row_error(error, self.cell(row, "label")))]
            except InputError as contradiction:
                yield Failure(name, str(contradiction))
                return
        for side, column, label in sides:
            if isinstance(pair := self.pair(row, side, column), Failure):
                yield pair
            else:
                yield (pair, label) if label else Failure(side, "The row has no label. Write none if it has no error.")


def _glimpse(value: Any) -> str:
    """A cell with a broken character fails its row later, and must not stop the search for columns."""
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else cell_string(value)


def _only_names(cell: str) -> bool:
    short = len(cell) <= _NAME_LENGTH and len(cell.split()) <= _NAME_WORDS
    return is_address(cell) or (short and cell[-1].isascii() and cell[-1] not in ".!?\"'")


def _sources(files: Any) -> Sequence[Any]:
    """Each path once, or else the rows as one source."""
    files = [files] if isinstance(files, str | os.PathLike) else files
    if isinstance(files, list | tuple) and files and all(isinstance(file, str | os.PathLike) for file in files):
        return list({os.path.realpath(file): Path(file) for file in files}.values())
    return [files]


def _given(source: Any) -> Iterator[Row | Failure]:
    source = frame_rows(source)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(f"Pairs must be given as a path or as rows, but found {source!r:.60}.")
    for number, item in enumerate(source, 1):
        if isinstance(item, Pair):
            yield {"id": item.id, "source": item.source, "summary": item.summary}
        elif isinstance(item, Mapping):
            yield {str(name): cell for name, cell in item.items()}
        elif isinstance(item, tuple | list) and len(item) == 2:
            yield {"source": item[0], "summary": item[1]}
        else:
            wrong = f"A pair must be a source and a summary, or an object with those fields, but found {item!r:.60}."
            yield item if isinstance(item, Failure) else Failure(str(number), wrong)
