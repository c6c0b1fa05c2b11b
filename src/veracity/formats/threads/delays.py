"""How long after its post a reply came. What cannot be read is unknown: a guess could make it seem early."""

import re
from typing import Any

from veracity.formats.amounts import read_amount
from veracity.formats.cells import cell_string
from veracity.formats.columns import plain_name
from veracity.formats.threads.fields import amount

_UNITS = {
    name: seconds
    for seconds, names in {
        1.0: "s sec secs second seconds",
        60.0: "m min mins minute minutes",
        3600.0: "h hr hrs hour hours",
        86_400.0: "d day days",
        604_800.0: "w week weeks",
        0.001: "ms millisecond milliseconds",
    }.items()
    for name in names.split()
}
_COLUMNS = {f"delay{joint}{unit}": seconds for unit, seconds in _UNITS.items() for joint in ("", "in")} | {"delay": 1.0}
DELAYS = tuple(_COLUMNS)

_NUMBER = re.compile(r"[+-]?[\d., ]*\d(e[+-]?\d+)?")
_PART = re.compile(rf"(\d+(?:[.,]\d+)?) ?({'|'.join(_UNITS)})(?![a-z]),? ?")
_CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")  # 05:00 could be minutes or hours
_LONGEST = 100


def read_delay(value: Any, column: str) -> float | None:
    """In seconds. A bare number is in the unit that its column's name gives."""
    if type(value) not in (int, float):
        value = " ".join(cell_string(value).lower().split())
        if not 0 < len(value) <= _LONGEST:
            return None
        if not _NUMBER.fullmatch(value):
            return _spelt(value)
    number = amount(value)
    return None if number is None else number * _COLUMNS[plain_name(column)]


def _spelt(text: str) -> float | None:
    """Such as 5 min, 1h30m, 00:05:00 or 2 days 00:05:00."""
    seconds, at = 0.0, 0
    while part := _PART.match(text, at):
        if (number := read_amount(part[1], decimal_comma=False)) is None:
            return None
        seconds, at = seconds + number * _UNITS[part[2]], part.end()
    if clock := _CLOCK.fullmatch(text, at):
        return seconds + 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    return seconds if at == len(text) else None
