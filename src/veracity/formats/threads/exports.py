"""A platform's export as a table of its messages."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path

from veracity.formats.post_table import Entry, PostTable, ThreadRow
from veracity.formats.threads.assembly import Thread
from veracity.formats.threads.platforms import Export
from veracity.records.rows import Failure, Row

COLUMNS = ("id", "text", "time", "author")


def export_table(export: Export, name: str, path: Path | None = None, prefix: str = "") -> PostTable:
    def rows() -> Iterator[Entry]:
        for message in export.messages:
            if isinstance(message, Failure):
                yield message
            else:
                label = export.labels.get(message.id)
                yield thread_row(Thread(message), {"label": label} if label else {})

    entries = rows()
    top = list(islice(entries, 1))
    table = PostTable(name, chain(top, entries), path, prefix=prefix, platform=export.platform, fragment=True)
    table.columns = [*COLUMNS, *["label"] * bool(export.labels)]
    table.notes.append(f"Read as an export from {export.platform}.")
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
