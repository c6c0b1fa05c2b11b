"""The other columns that the user named: numbers and dates by rank, anything else by value."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from veracity.detect.protocol import Lesson
from veracity.detect.signals.ridge import Ridge, by_class
from veracity.detect.signals.signal import Reading
from veracity.formats.dates import read_date
from veracity.formats.labels import plain_label
from veracity.records.errors import InputError
from veracity.records.posts import Post
from veracity.text.tokens import Tokens

_PENALTY = 5.0
_KNOTS = 12
_MOST_VALUES = 5000
_SAME = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([., ])\d{3}(\1\d{3})*([.,]\d+)?")
_DECIMAL_COMMA = re.compile(r"-?[\d. ]*\d,(\d{1,2}|\d{4,})%?|-?0,\d+%?")


@dataclass(slots=True)
class _Column:
    """A number is shared between the two knots around it. Other cells have a feature each, if they were common."""

    name: str
    decimal_comma: bool
    knots: list[float]
    values: list[str]

    @classmethod
    def of(cls, name: str, cells: list[str]) -> "_Column":
        counts = Counter(cells)
        column = cls(name, any(map(_DECIMAL_COMMA.fullmatch, counts)), [], [])
        numbers = {cell: number for cell in counts if (number := column.number(cell)) is not None}
        if len(set(numbers.values())) > 2:
            every = np.repeat(list(numbers.values()), [counts[cell] for cell in numbers])
            knots = min(_KNOTS, 2 + int(len(every) ** (1 / 3)))
            column.knots = sorted(set(np.quantile(every, np.linspace(0, 1, knots)).tolist()))
            counts = Counter({cell: count for cell, count in counts.items() if cell not in numbers})
        column.values = [cell for cell, count in counts.most_common(_MOST_VALUES) if count > 1]
        return column

    @property
    def width(self) -> int:
        return len(self.knots) + len(self.values)

    def number(self, cell: str) -> float | None:
        if not any(map(str.isdigit, cell)):
            return None
        digits, grouped = cell.removesuffix("%"), _GROUPED.fullmatch(cell)
        if grouped and (grouped[2] or grouped[3] or grouped[1] != ("," if self.decimal_comma else ".")):
            digits = digits.replace(grouped[1], "")
        with suppress(ValueError):
            return number if math.isfinite(number := float(digits.replace(",", "."))) else None
        with suppress(InputError):
            return float(day.toordinal()) if (day := read_date(cell)) else None
        return None

    def matrix(self, cells: list[str]) -> Any:
        from scipy.sparse import coo_array

        places = {value: float(at) for at, value in enumerate(self.values, len(self.knots))}
        if self.knots:
            numbers = {cell: number for cell in set(cells) if (number := self.number(cell)) is not None}
            places |= zip(numbers, np.interp(list(numbers.values()), self.knots, range(len(self.knots))), strict=True)
        found = np.array([places.get(cell, -1.0) for cell in cells])
        rows = np.flatnonzero(found >= 0)
        beyond, below = np.modf(found[rows])
        features = np.concatenate([below, np.ceil(found[rows])]).astype(np.int32)
        shares = np.concatenate([1 - beyond, beyond]).astype(np.float32)
        return coo_array((shares, (np.tile(rows, 2), features)), shape=(len(cells), self.width)).tocsr()


class Columns:
    name = "columns"

    def __init__(self) -> None:
        self._columns: list[_Column] = []
        self._weights, self._biases = np.empty((0, 0), np.float32), np.empty(0, np.float32)

    def fit(self, lesson: Lesson) -> Ridge:
        from scipy.sparse import hstack

        cells = {name: _cells(lesson.posts, name) for name in lesson.posts[0].features or ()}
        self._columns = [_Column.of(name, own) for name, own in cells.items()]
        matrix = hstack([column.matrix(cells[column.name]) for column in self._columns], format="csr")
        ridge = Ridge(matrix, lesson.labels, lesson.classes, _PENALTY)
        self._weights, self._biases = ridge.solve()
        return ridge

    def read(self, posts: Sequence[Post], tokens: Tokens, explain: bool) -> Reading:
        pulls, start = {}, 0
        for column in self._columns:
            weights = self._weights[start : (start := start + column.width)]
            pulls[column.name] = by_class(column.matrix(_cells(posts, column.name)) @ weights)
        return Reading(by_class(self._biases) + sum(pulls.values()), None, pulls)

    def save(self, stem: Path) -> None:
        saved = {"weights": self._weights.tolist(), "biases": self._biases.tolist()}
        stem.with_suffix(".json").write_text(json.dumps(saved | {"columns": list(map(asdict, self._columns))}), "utf-8")

    @classmethod
    def load(cls, stem: Path) -> Self:
        signal, saved = cls(), json.loads(stem.with_suffix(".json").read_bytes())
        signal._columns = [_Column(**column) for column in saved["columns"]]
        signal._biases = np.array(saved["biases"], np.float32)
        signal._weights = np.array(saved["weights"], np.float32).reshape(-1, len(signal._biases))
        return signal


def _cells(posts: Sequence[Post], name: str) -> list[str]:
    try:
        cells = [(post.features or {})[name] for post in posts]
    except KeyError:
        raise InputError(f"The post has no {name!r}, which the model learned from.") from None
    plain = {cell: _SAME.get(label := plain_label(cell), label) for cell in set(cells)}
    return [plain[cell] for cell in cells]
