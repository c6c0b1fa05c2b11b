"""The ways in which a cell can give a label away."""

import re
from collections.abc import Callable, Hashable, Sequence
from math import isfinite, nan

import numpy as np

from veracity.measure.scores import Floats

_SITE = re.compile(r"(?:https?://)?(?:www\.)?((?:[\w-]{1,63}\.){1,8}[a-z]{2,24})(?:[/:?#]|$)", re.IGNORECASE)
_LETTERS, _DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_NUMBER = re.compile(r"[-+]?\d{1,40}(?:[.,]\d+)?(?:[eE][-+]?\d+)?")

EMPTY, VALUE = "whether it is empty", "its value"

# Plainest first: of those that do about equally well, the first is reported.
SHAPES: dict[str, Callable[[str], Hashable]] = {
    EMPTY: bool,
    VALUE: str.casefold,
    'whether it starts with "http"': lambda cell: cell[:4].lower() == "http",
    'whether it starts with "https"': lambda cell: cell[:5].lower() == "https",
    "the site that it names": lambda cell: (site := _SITE.match(cell)) and site[1].lower(),
    "its first word": lambda cell: (word := _LETTERS.match(cell)) and word[0],
    "its length": len,
    "its first character": lambda cell: cell[:1],
    "its first 2 characters": lambda cell: cell[:2],
    "its first 4 characters": lambda cell: cell[:4],
    "its last character": lambda cell: cell[-1:],
    "its last 4 characters": lambda cell: cell[-4:],
    "its pattern of letters, digits and signs": lambda cell: _DIGITS.sub("9", _LETTERS.sub("a", cell[:40])),
}


def as_numbers(cells: Sequence[str]) -> Floats | None:
    """Up to a constant, with NaN for a cell that is no number. None unless most filled cells are numbers."""
    numbers = [_number(cell) for cell in cells]
    found = [number for number in numbers if isfinite(number)]
    if 2 * len(found) <= sum(map(bool, cells)):
        return None
    # Subtracted while they are whole, since a float cannot tell two 19-digit ids apart.
    middle = sorted(found)[len(found) // 2]
    return np.array([number - middle if isfinite(number) else nan for number in numbers], np.float64)


def alphabetical_places(cells: Sequence[str]) -> Floats:
    places = {cell: place for place, cell in enumerate(sorted(set(cells)))}
    return np.array([places[cell] if cell else nan for cell in cells], np.float64)


def numbers_the_rows(cells: Sequence[str]) -> bool:
    """A counter repeats the order of the rows, and a file that is sorted by label has no leak for that."""
    numbers = as_numbers(cells) if len(cells) > 1 and cells[0].isdecimal() and int(cells[0][:9]) < 100 else None
    if numbers is None:
        return False
    return bool(np.mean(np.diff(numbers) == 1) >= 0.8 and np.ptp(numbers) < 1.25 * len(cells))


def _number(cell: str) -> float:
    if not _NUMBER.fullmatch(cell):
        return nan
    return int(cell) if cell.isdecimal() else float(cell.replace(",", "."))
