"""Numbers as people and platforms write them in a cell: 1,200, 1.200,5, 12.3K, $40, 7% or 30 days."""

import math
import re
from collections.abc import Iterable

_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30.44, "year": 365.25}
_SCALES = {"": 1, "%": 1, "k": 1e3, "m": 1e6, "b": 1e9, **_DAYS, **{f"{unit}s": days for unit, days in _DAYS.items()}}
_AMOUNT = re.compile(r"[$€£¥]? ?([+-]?[\d., ]*\d(?:e[+-]?\d+)?) ?([a-z%]*)[$€£¥]?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., ])\d{3}(\1\d{3})*([.,]\d+)?")
_DECIMAL_COMMA = re.compile(r"\d,(\d{1,2}|\d{4,})(?![\d,])|\b0,\d")


def has_decimal_commas(cells: Iterable[str]) -> bool:
    return any(map(_DECIMAL_COMMA.search, cells))


def read_amount(cell: str, decimal_comma: bool) -> float | None:
    """`decimal_comma` settles 1,200 and 1.200. A length of time is given in days."""
    if not (found := _AMOUNT.fullmatch(cell.lower())) or found[2] not in _SCALES:
        return None
    digits, grouped = found[1], _GROUPED.fullmatch(found[1])
    if grouped and (grouped[2] or grouped[3] or grouped[1] != ("," if decimal_comma else ".")):
        digits = digits.replace(grouped[1], "")
    try:
        number = float(digits.replace(",", ".")) * _SCALES[found[2]]
    except ValueError:
        return None
    return number if math.isfinite(number) else None
