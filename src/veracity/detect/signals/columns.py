"""The other columns that the user named: numbers and dates by rank, anything else by value."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from veracity.detect.protocol import Factor, Lesson
from veracity.detect.signals.ranks import knots_of, places_among
from veracity.detect.signals.ridge import Ridge, by_class
from veracity.detect.signals.signal import Reading
from veracity.formats.amounts import has_decimal_commas, read_amount
from veracity.formats.dates import day_comes_first, read_date
from veracity.formats.labels import plain_label
from veracity.records.errors import InputError
from veracity.records.posts import Post
from veracity.text.tokens import Tokens

_PENALTY = 5.0
_KNOTS = 12
_MOST_VALUES = 5000
_SAME = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
_DIGIT = re.compile(r"\d")
_NUMERIC = 0.9  # of the cells with a digit must be numbers or dates, for a column to count by rank


@dataclass(slots=True)
class _Column:
    """Numbers count by their place among the knots. Other cells have a feature each, if they were common."""

    name: str
    decimal_comma: bool
    day_first: bool | None
    knots: list[float]
    values: list[str]

    @classmethod
    def of(cls, name: str, cells: list[str]) -> "_Column":
        counts = Counter(cells)
        column = cls(name, has_decimal_commas(counts), day_comes_first(counts), [], [])
        numbers = column.numbers(counts)
        every = np.repeat(list(numbers.values()), [counts[cell] for cell in numbers] or 0)
        with_digits = sum(count for cell, count in counts.items() if _DIGIT.search(cell))
        if len(set(numbers.values())) > 2 and len(every) >= _NUMERIC * with_digits:
            column.knots = knots_of(every, _KNOTS)
            counts = Counter({cell: count for cell, count in counts.items() if cell not in numbers})
        column.values = [cell for cell, count in counts.most_common(_MOST_VALUES) if count > 1]
        return column

    @property
    def width(self) -> int:
        return len(self.knots) + len(self.values)

    def describe(self) -> str:
        if self.width < 2:
            return f"{self.name} (of no use: its cells are all alike, or neither repeat nor are numbers or clear dates)"
        return f"{self.name} (by {'rank' if self.knots else f'its {self.width:,} repeated values'})"

    def numbers(self, cells: Iterable[str]) -> dict[str, float]:
        found = {}
        for cell in filter(_DIGIT.search, cells):
            if (amount := read_amount(cell, self.decimal_comma)) is not None:
                found[cell] = amount
            else:
                with suppress(InputError):
                    if day := read_date(cell.upper(), self.day_first):
                        found[cell] = day.toordinal()
        return found

    def matrix(self, cells: list[str], strict: bool = False) -> Any:
        from scipy.sparse import coo_array

        places = {value: float(at) for at, value in enumerate(self.values, len(self.knots))}
        if self.knots:
            numbers = self.numbers(set(cells))
            places |= zip(numbers, places_among(self.knots, list(numbers.values())), strict=True)
            if strict and (unread := next(filter(_DIGIT.search, set(cells) - places.keys()), None)):
                raise InputError(f"{self.name} should be a number or a date, as in training, but is {unread!r:.60}.")
        found = np.array([places.get(cell, -1.0) for cell in cells])
        rows = np.flatnonzero(found >= 0)
        beyond, below = np.modf(found[rows])
        features = np.concatenate([below, np.ceil(found[rows])]).astype(np.int32)
        shares = np.concatenate([1 - beyond, beyond]).astype(np.float32)
        return coo_array((shares, (np.tile(rows, 2), features)), shape=(len(cells), self.width)).tocsr()


class Columns:
    def __init__(self) -> None:
        self._columns: list[_Column] = []
        self._weights, self._biases = np.empty((0, 0), np.float32), np.empty(0, np.float32)

    @property
    def name(self) -> str:
        return "; ".join(column.describe() for column in self._columns)

    def fit(self, lesson: Lesson) -> Ridge:
        from scipy.sparse import hstack

        cells = {name: _cells(lesson.posts, name) for name in lesson.posts[0].features or ()}
        self._columns = [_Column.of(name, own) for name, own in cells.items()]
        matrix = hstack([column.matrix(cells[column.name]) for column in self._columns], format="csr")
        ridge = Ridge(matrix, lesson.labels, lesson.classes, _PENALTY)
        self._weights, self._biases = ridge.solve()
        return ridge

    def read(self, posts: Sequence[Post], tokens: Tokens, explain: bool) -> Reading:
        factors, start, shown = [], 0, posts if explain else ()
        for column in self._columns:
            weights = self._weights[start : (start := start + column.width)]
            cells = _cells(posts, column.name)
            phrases = [f"{column.name} = {(post.features or {})[column.name] or '(empty)'}" for post in shown]
            factors.append(Factor("column", phrases, by_class(column.matrix(cells, strict=True) @ weights)))
        return Reading(by_class(self._biases) + sum(factor.pulls for factor in factors), None, factors)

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
