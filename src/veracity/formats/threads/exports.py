"""A platform's export as a table of its messages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace as changed

from veracity.formats.cells import cell_string
from veracity.formats.columns import first_named
from veracity.formats.post_table import POST_ROLES, Entry, PostTable, ThreadRow
from veracity.formats.tables import PEEK
from veracity.formats.threads.assembly import Thread
from veracity.formats.threads.platforms import Export
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row

COLUMNS = ("id", "text", "time", "author")
_ROLES = {**POST_ROLES, "id": ("id",), "text": ("text",), "time": ("time",)}


def export_table(
    export: Export,
    name: str,
    chosen: Mapping[str, str],
    features: Sequence[str],
    path: Path | None = None,
    prefix: str = "",
) -> PostTable:
    """The messages' own fields become columns where the user names them, which never changes the threads."""
    named = [name for name in dict.fromkeys([*chosen.values(), *features]) if not first_named(COLUMNS, [name])]
    offered: dict[str, None] = {}

    def rows() -> Iterator[Entry]:
        for message in export.messages:
            if isinstance(message, Failure):
                yield message
                continue
            own = export.own_fields() if named else {}
            offered.update(dict.fromkeys(own))
            cells = {name: own[found] for name in named if (found := first_named(list(own), [name]))}
            if label := export.labels.get(message.id):
                cells["label"] = label
            try:
                if message.text and (text := cell_string(cells.get(chosen.get("text", "")))):
                    message = changed(message, text=text)
            except InputError as error:
                yield Failure(message.id, str(error))
            else:
                yield thread_row(Thread(message), cells)

    entries = rows()
    top = list(islice(entries, PEEK if named else 1))
    table = PostTable(name, chain(top, entries), path, prefix=prefix, platform=export.platform, fragment=True)
    found = [name for name in named if first_named(list(offered), [name])]
    table.columns = list(dict.fromkeys([*COLUMNS, *["label"] * bool(export.labels), *found]))
    table.roles, table.offered = _ROLES, [name for name in offered if name not in table.columns]
    table.notes.append(f"Read as an export from {export.platform}.")
    if not chosen.keys().isdisjoint(("parent", "thread", "time", "author")):
        table.notes.append(
            "An export's threads are made from its own links, times and accounts, not from named columns."
        )
    return table


def thread_row(thread: Thread, more: Row) -> ThreadRow:
    """The row of a thread that was not read from a table."""
    source, time = thread.source, None
    if source.time is not None:
        with suppress(ValueError, OverflowError, OSError):
            time = datetime.fromtimestamp(source.time, UTC)
    cells = (source.id, source.text, time, source.author and source.author.id)
    return ThreadRow({name: cell for name, cell in zip(COLUMNS, cells, strict=True) if cell is not None} | more, thread)


def apart(table: PostTable) -> PostTable:
    """An export with each message as a post, once. Shares and deleted replies are no posts."""
    return replace(table, rows=_each_once(table.rows)) if table.platform else table


def _each_once(rows: Iterable[Entry]) -> Iterator[Entry]:
    seen: set[tuple[str, bool]] = set()
    for row in rows:
        if isinstance(row, ThreadRow):
            message = row.thread.source
            key = message.id, bool(message.text)
            if key in seen or (message.parent and not message.text):
                continue
            seen.add(key)
        yield row
