"""A column of dates, with the time of day where it is given."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

from veracity.formats.dates import day_comes_first, read_date
from veracity.records.errors import InputError

_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_CLOCK = re.compile(
    r"(?:,?\s+(?:at\s+)?|T|^)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?:Z|UTC|GMT)?\s*(?:(?P<sign>[+-])(?P<ahead>\d\d?):?(?P<and>\d\d)?\b)?",
    re.IGNORECASE,
)
_MIDNIGHT = re.compile(r"\d:\d\d|\d{9}")  # spelt out, or as a Unix time
_LONGEST = 100


def read_times(cells: Sequence[str]) -> list[datetime | None]:
    """In UTC, which a time with no offset is taken to be. A cell that is unreadable or ambiguous is an InputError."""
    day_first = day_comes_first(cells)
    times = []
    for cell in cells:
        try:
            times.append(_time(cell, day_first))
        except (ValueError, OverflowError):
            raise InputError(f"{cell[:60]!r} is not a time. Write it like 2024-12-31 23:59.") from None
    return times


def exact_times(cells: Sequence[str]) -> list[float | None]:
    """Unix times, where the time of day is given. If all are midnight, they are dates that were stored as times."""
    times = read_times(cells)
    if all(moment.time() == time() for moment in times if moment):
        return [None] * len(cells)
    return [
        moment.timestamp() if moment and (moment.time() != time() or _MIDNIGHT.search(cell)) else None
        for cell, moment in zip(cells, times, strict=True)
    ]


def _time(text: str, day_first: bool | None) -> datetime | None:
    if len(text) > _LONGEST:
        raise ValueError(text)
    since_midnight = timedelta()
    if number := _NUMBER.fullmatch(text):
        digits, fraction = len(number[1]), float(f"0.{number[2] or 0}")
        if digits in (9, 10, 12, 13):  # Unix time, in seconds or milliseconds
            return datetime.fromtimestamp((int(number[1]) + fraction) / (1000 if digits > 10 else 1), UTC)
        if digits == 5:  # a spreadsheet's count of days
            text, since_midnight = number[1], timedelta(seconds=round(fraction * 86400))
    else:
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        if (clock := _CLOCK.search(text)) and (rest := f"{text[: clock.start()]} {text[clock.end() :]}".strip(" ,-·")):
            text, since_midnight = rest, _since_midnight(clock)
    day = read_date(text, day_first)
    return datetime.combine(day, time(), UTC) + since_midnight if day else None


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, minute = int(clock["hour"]), int(clock["minute"])
    if hour > 24 or minute > 59:
        raise ValueError(clock[0])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "p")
    ahead = timedelta(hours=int(clock["ahead"] or 0), minutes=int(clock["and"] or 0))
    local = timedelta(hours=hour, minutes=minute, seconds=float(clock["second"] or 0))
    return local + ahead if clock["sign"] == "-" else local - ahead
