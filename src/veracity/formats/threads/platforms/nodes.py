"""What the platforms' readers share. Each unpacks one object, a node, into messages and further nodes."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from veracity.formats.cells import cell_id, cell_text
from veracity.formats.threads.messages import Message
from veracity.records.errors import InputError
from veracity.records.posts import Author
from veracity.records.rows import Row

Parts = Iterator[Message | Row]
Unpack = Callable[[Row], Parts]

_ESCAPED = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}
_ESCAPE = re.compile("|".join(_ESCAPED))


def inner(node: Any, *path: str) -> Row:
    """The object at a path of keys; empty where there is none."""
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}


def listed(value: Any) -> list[Any]:
    """APIs give a list, one object alone, or nothing, under the same key."""
    return value if isinstance(value, list) else [value] if isinstance(value, dict) else []


def first(value: Any) -> Row:
    return inner(next(iter(listed(value)), None))


def optional_id(value: Any) -> str | None:
    return cell_id(value) or None


def required_id(value: Any) -> str:
    if name := cell_id(value):
        return name
    raise InputError("It has no id.")


def unescaped(text: Any) -> str:
    """X and Reddit escape only these three. `html.unescape` would also turn the "&copy=1" of a link into "©=1"."""
    return _ESCAPE.sub(lambda found: _ESCAPED[found[0]], cell_text(text)).strip()


def seconds(value: Any) -> float | None:
    """Unix time, from itself, ISO 8601 or the spelling of v1.1 tweets. Anything else is an unknown time."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or UTC).timestamp() if value == value else None  # pandas' NaT
    with suppress(ValueError, TypeError, OverflowError):
        return number if math.isfinite(number := float(value)) else None
    if isinstance(value, str):
        for parse in (datetime.fromisoformat, parsedate_to_datetime):
            with suppress(ValueError, OverflowError):
                return seconds(parse(value))
    return None


def account(
    name: Any,
    posted: float | None = None,
    *,
    opened: Any = None,
    followers: Any = None,
    following: Any = None,
    verified: Any = None,
) -> Author | None:
    since = seconds(opened) if opened else None
    author = Author(
        optional_id(name),
        _count(followers),
        _count(following),
        verified if isinstance(verified, bool) else None,
        None if posted is None or since is None else max(0.0, (posted - since) / 86_400),
    )
    return None if author == Author() else author


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None  # Mastodon gives -1 for a hidden count
