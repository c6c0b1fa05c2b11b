"""JSON Lines, a JSON array, or indented objects one after another, whichever ending the file has."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from veracity.formats.files import open_text
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row

_CHUNK = 1 << 16
_SPREAD = re.compile(r"\s*(\[|\{[^\S\n]*\n)")  # how a file starts whose values do not keep to a line each
_GOES_ON = re.compile(r'\{.*(?:\[\s*\n\s+\{|[,{][^\S\n]*\n\s*")')
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)
_TOO_DEEP = "is nested too deeply to be read. Save it with one object to a line and none inside another."


def json_rows(path: Path) -> Iterator[Row | str]:
    """Each row, or what is wrong with it."""
    return (value if isinstance(value, dict) else _problem(value) for value in json_values(path))


def json_values(path: Path) -> Iterator[Any]:
    """Each value, or a Failure whose id is the number of a broken line."""
    with open_text(path) as stream:
        spread = _is_spread(stream.read(_CHUNK))
        stream.seek(0)
        yield from _spread_values(stream, path) if spread else _lines(stream)


def _is_spread(top: str) -> bool:
    """Also when a key stands beside the first brace, if the lines that follow go on with that object."""
    if _SPREAD.match(top):
        return True
    top = top.lstrip()
    try:
        return "\n" in top[: _DECODER.raw_decode(top)[1]]
    except RecursionError:
        return False
    except ValueError:  # it is longer than the top, or broken
        return bool(_GOES_ON.match(top))


def _problem(value: Any) -> str:
    if isinstance(value, Failure):
        return value.failure
    return f"Expected an object with named fields, but found {value!r:.40}."


def _lines(stream: TextIO) -> Iterator[Any]:
    from pydantic_core import from_json

    for number, line in enumerate(stream, 1):
        try:
            value = from_json(line, cache_strings="keys")  # much quicker, but refuses a tab in a string and the like
        except (ValueError, TypeError):
            if line.isspace():
                continue
            try:
                value = _DECODER.decode(line)
            except RecursionError:
                value = Failure(str(number), f"Line {number} {_TOO_DEEP}")
            except ValueError as error:
                value = Failure(str(number), f"Line {number} is not valid JSON: {getattr(error, 'msg', error)}.")
        yield value


def _spread_values(stream: TextIO, path: Path) -> Iterator[Any]:
    text = stream.read(_CHUNK)
    in_array = text.lstrip().startswith("[")
    at, line = text.index("[") + 1 if in_array else 0, 1
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if in_array and text.startswith("]", at):
            in_array, at = False, at + 1
            continue
        try:
            value, at = _DECODER.raw_decode(text, at)
        except RecursionError:
            raise InputError(f"{path} {_TOO_DEEP}") from None
        except ValueError as error:
            # Doubling what is held keeps the time linear, however long one value is.
            if more := stream.read(max(_CHUNK, len(text) - at)):
                text, at, line = text[at:] + more, 0, line + text.count("\n", 0, at)
            elif at == len(text) and not in_array:
                return
            else:
                line += getattr(error, "lineno", 1) - 1
                raise InputError(f"{path} is not valid JSON at line {line}: {getattr(error, 'msg', error)}.") from None
        else:
            yield value
