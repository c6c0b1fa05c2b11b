"""What X, Reddit, Bluesky, Mastodon and Telegram give out, recognised by content."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol

from veracity.formats.files import ending
from veracity.formats.json_rows import json_values
from veracity.formats.tables import PEEK
from veracity.formats.threads.messages import Message
from veracity.formats.threads.platforms import bluesky, mastodon, reddit, telegram, x
from veracity.formats.threads.platforms.nodes import Parts, Unpack, first, inner
from veracity.formats.threads.platforms.walk import walk
from veracity.records.rows import Failure, Row

_FIRST_RECORDS = 100  # broken lines, empty pages and a stream's notices may come before the first message
_TEXTS = ("text", "full_text", "body", "title", "content")


class _Platform(Protocol):
    NAME: str

    def recognises(self, node: Row) -> bool: ...
    def unpack(self, node: Row) -> Parts: ...


_PLATFORMS: tuple[_Platform, ...] = (reddit, x, bluesky, mastodon, telegram)


@dataclass(frozen=True, slots=True)
class Export:
    platform: str
    messages: Iterator[Message | Failure]  # an id may come more than once
    labels: dict[str, str] = field(default_factory=dict)  # by message id; filled as `messages` is read
    latest: deque[Row] = field(default_factory=deque)  # holds the object of the message that was read last

    def own_fields(self) -> Row:
        """The single values of the message that was read last."""
        node = self.latest[-1]
        fields = inner(node, "post") | node if self.platform == bluesky.NAME else node
        return {str(name): cell for name, cell in fields.items() if not isinstance(cell, dict | list | tuple)}


def read_export(path: Path, *, alone: bool = True) -> Export | None:
    """None if the file is not a platform's export.

    Give `alone=False` if its messages will be pooled with another Telegram export's, whose ids may be the same.
    """
    return export_of(json_values(path), alone=alone) if ending(path) in (".json", ".jsonl", ".ndjson") else None


def export_of(values: Iterable[Any], *, alone: bool = True) -> Export | None:
    """The same for parsed objects. An iterator loses its first items even if the answer is None."""
    rest = iter(values)
    top: list[Any] = []
    for record in islice(rest, _FIRST_RECORDS):
        top.append(record)
        if platform := _platform_of(record):
            break
    else:
        return None
    if _is_row(top[-1]):
        top += islice(rest, PEEK)
        if _is_table([record for record in top if _is_row(record)], platform):
            return None
    top += islice(rest, 1)
    labels: dict[str, str] = {}
    latest: deque[Row] = deque(maxlen=1)
    messages = _messages(chain(top, rest), platform, alone and len(top) == 1, labels, latest)
    return Export(platform.NAME, messages, labels, latest)


def _platform_of(record: Any) -> _Platform | None:
    node = first(record)
    return next((platform for platform in _PLATFORMS if platform.recognises(node)), None)


def _is_row(record: Any) -> bool:
    return isinstance(record, dict) and not record.keys().isdisjoint(_TEXTS)


def _is_table(rows: list[Row], platform: _Platform) -> bool:
    """Rows that a user has made into a data set: with replies inside, or labelled and not answering each other."""
    if platform is not reddit and any(isinstance(row.get("replies"), list) for row in rows):
        return True
    labels: dict[str, str] = {}
    own = [next(walk(row, platform.unpack, "", labels), None) for row in rows]
    names = {message.id for message in own if message}
    nested = any(isinstance(row.get(key), list | dict) for row in rows for key in ("replies", "comments"))
    linked = nested or any(isinstance(message, Message) and message.parent in names for message in own)
    return bool(labels) and not linked


def _messages(
    records: Iterable[Any], usual: _Platform, alone: bool, labels: dict[str, str], latest: deque[Row]
) -> Iterator[Message | Failure]:
    for number, record in enumerate(records, 1):
        if isinstance(record, Failure):
            yield record
            continue
        platform = _platform_of(record) or usual
        unpack: Unpack = partial(telegram.unpack, alone=alone) if platform is telegram else platform.unpack
        yield from walk(record, unpack, str(number), labels, latest.append)
