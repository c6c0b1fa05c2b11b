"""Rows turned into columns of cells, held on disk: a table's header and types are known only after its last row."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any

import msgspec

from veracity.formats.json_lines import split_line

Progress = Callable[[str, int | None], None]  # takes a stage, and the rows it has done if they can be counted
Block = dict[str, list[Any]]  # the cells of some rows, by column

_NULL = msgspec.Raw(b"null")
_plain_values = msgspec.json.Decoder(list[str | int | float | bool | None]).decode


@dataclass(slots=True)
class Column:
    kinds: set[type] = field(default_factory=set)  # of the cells that are not empty
    nested: bool = False  # whether it has lists or objects, which stand as JSON text
    longest: int = 0  # of its texts


class StagedTable:
    def __init__(self, chunks: Iterable[Sequence[bytes]], path: Path, progress: Progress) -> None:
        """Each chunk holds lines of JSON."""
        self.columns, self.height = {"id": Column({str})}, 0
        self._path, self._progress = path, progress
        self._blocks: list[tuple[int, int]] = []  # the rows and bytes of each
        with path.open("wb") as stream:
            for lines in chunks:
                rows = list(map(split_line, lines))
                names = dict.fromkeys(chain.from_iterable(rows))
                block = {name: self._cells(name, [row.get(name, _NULL) for row in rows]) for name in names}
                self._blocks.append((len(rows), stream.write(msgspec.msgpack.encode(block))))
                self.height += len(rows)
        # For a reader's eye: plain values first, then why a row failed, then the JSON.
        self.columns = dict(sorted(self.columns.items(), key=lambda named: (named[1].nested, named[0] == "failure")))

    @property
    def filled_columns(self) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if column.kinds}

    def blocks(self) -> Iterator[Block]:
        """Each has every column."""
        done = 0
        with self._path.open("rb") as stream:
            for height, size in self._blocks:
                yield dict.fromkeys(self.columns, [None] * height) | msgspec.msgpack.decode(stream.read(size))
                done += height
                self._progress("Writing", done)
        self._progress("Finishing", None)

    def _cells(self, name: str, values: list[msgspec.Raw]) -> list[Any]:
        column = self.columns.setdefault(name, Column())
        cells: list[Any]
        try:
            cells = _plain_values(b"[%b]" % b",".join(values))
        except msgspec.DecodeError:  # a list, an object or a broken character
            texts = [str(value, "utf-8") for value in values]
            column.nested = column.nested or any(text[0] in "[{" for text in texts)
            cells = [text if text[0] in "[{" else _plain_value(text) for text in texts]
        if name == "id":
            cells = [cell if cell is None else str(cell) for cell in cells]
        column.kinds |= set(map(type, cells)) - {NoneType}
        if str in column.kinds:
            column.longest = max([column.longest, *[len(cell) for cell in cells if type(cell) is str]])
        return cells


def _plain_value(text: str) -> Any:
    value = json.loads(text)
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
