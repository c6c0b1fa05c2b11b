"""Dates as people write them."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from veracity.formats.cells import cell_text
from veracity.records.errors import InputError

_UNKNOWN = frozenset({"", "-", "?", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "unknown", "undated", "n.d."})
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:\s*[-/.年년]\s*(\d\d?)(?:\s*[-/.月월]\s*(\d\d?)(?:[日일.]|(?:[Tt,\s].*))?|[月월])?|年)?"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:[Tt,\s].*)?")
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)


class AmbiguousDateError(InputError):
    """Day and month could stand either way round."""


def read_date(value: Any, day_first: bool | None = None) -> datetime.date | None:
    """The day as written, whatever the time zone. A year or a month alone stands for its first day."""
    return None if value is None else _parse(cell_text(value), day_first)


def day_comes_first(values: Iterable[Any]) -> bool | None:
    """What a column's dates such as 25/12/2024 show. None when there is no such date, or they disagree."""
    shown = set()
    for value in values:
        if found := _YEAR_LAST.fullmatch(str(value).strip()):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second):
                shown.add(first > 12)
    return shown.pop() if len(shown) == 1 else None


@lru_cache(maxsize=50_000)
def _parse(text: str, day_first: bool | None) -> datetime.date | None:
    text = unicodedata.normalize("NFKC", text).strip()
    if text.lower() in _UNKNOWN:
        return None
    try:
        if found := _YEAR_FIRST.fullmatch(text):
            return datetime.date(int(found[1]), int(found[2] or 1), int(found[3] or 1))
        if found := _YEAR_LAST.fullmatch(text):
            return _year_last(found, day_first)
        if re.fullmatch(r"\d+(\.\d+)?", text):
            return _from_number(text)
        return _from_words(text)
    except (ValueError, OverflowError):
        raise InputError(f"{text[:60]!r} is not a date. Write it like 2024-12-31.") from None


def _year_last(found: re.Match[str], day_first: bool | None) -> datetime.date:
    first, second = int(found[1]), int(found[3])
    year = datetime.datetime.strptime(found[4], "%Y" if len(found[4]) == 4 else "%y").year
    if max(first, second) > 12 or first == second:
        day_first = first > 12
    elif day_first is None and found[2] == ".":
        day_first = True  # as in every country that writes dates with dots
    elif day_first is None:
        raise AmbiguousDateError(
            f"The date {found[0]!r} could have the day or the month first. Write it like 2024-12-31."
        )
    return datetime.date(year, second, first) if day_first else datetime.date(year, first, second)


def _from_number(text: str) -> datetime.date:
    whole = text.partition(".")[0]
    match len(whole):
        case 5:
            return _SPREADSHEET_DAY_ZERO + datetime.timedelta(int(whole))
        case 8:
            return datetime.date.fromisoformat(whole)
        case 9 | 10 | 12 | 13:  # Unix time, in seconds or milliseconds
            return datetime.datetime.fromtimestamp(int(whole[:-3] if len(whole) > 10 else whole), datetime.UTC).date()
    raise ValueError(text)


def _from_words(text: str) -> datetime.date:
    from dateutil.parser import parse

    date, other = (
        parse(text, default=datetime.datetime(4, 1, 1), ignoretz=True, dayfirst=way).date() for way in (False, True)
    )
    if date.year == 4 or date != other:  # the text names no year, or reads two ways
        raise ValueError(text)
    return date
