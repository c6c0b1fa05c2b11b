"""How values stand in the cells of a table, both ways."""

import ast
import datetime
import json
import re
from typing import Any

from veracity.records.errors import InputError

CONTINUED = " (continued {})"  # after a column's name: the next piece of values too long for one xlsx cell
EXACT_NUMBERS = 1e15  # spreadsheets keep fifteen digits

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)'*(\s*[=+\-@]|[\t\r])")
_NESTED = re.compile(r"""\s*(\[\s*(["'{\]]|\[\s*["'{])|\{\s*["'}])""")


def cell_text(value: Any) -> str:
    """A single value as text; an empty cell gives ""."""
    if isinstance(value, str):
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError as error:
                near = value[max(0, error.start - 20) : error.end + 20]
                raise InputError(f"The text has a broken character in {near!r}. Save the file as UTF-8.") from None
        return value
    if value is None or value != value:  # NaN is how pandas writes an empty cell
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, list | tuple | dict | bytes):
        raise InputError(f"Expected text, but found {value!r:.60}.")
    return str(value)


def cell_string(value: Any) -> str:
    """Any value as trimmed text: lists and objects as JSON."""
    if isinstance(value, list | tuple | dict | bytes):
        value = json.dumps(value, ensure_ascii=False, skipkeys=True, default=str)
    return cell_text(value).strip()


def is_rounded(value: Any) -> bool:
    return isinstance(value, float) and abs(value) >= EXACT_NUMBERS


def cell_id(value: Any) -> str:
    if type(value) is str and value.isascii():  # nearly all are, and a scan reads millions
        return value.strip()
    if is_rounded(value):
        raise InputError(f"The id {value} was stored as a number and has lost its last digits. Store ids as text.")
    return cell_text(value).strip()


def cell_value(value: Any) -> Any:
    """The list or object that a cell spells, in JSON or as pandas writes it. Any other value comes back as it is."""
    if not isinstance(value, str) or not _NESTED.match(value):
        return value
    try:
        return json.loads(value, strict=False)
    except (ValueError, RecursionError) as error:
        try:
            return ast.literal_eval(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InputError(f"{value[:40]!r} starts like JSON but is not valid: {error}.") from None


def defuse(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def undo_defuse(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
