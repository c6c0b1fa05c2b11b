"""Exports and flat tables, whose threads may be spread over several files, as tables with a thread in each row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec.structs import replace as changed

from veracity.formats.columns import first_named, listed
from veracity.formats.labels import MISSING, label_key
from veracity.formats.post_table import POST_ROLES, Entry, PostTable, ThreadRow
from veracity.formats.threads.assembly import Thread, assemble
from veracity.formats.threads.exports import COLUMNS, apart
from veracity.formats.threads.flat import APART, Held, linked_messages, parent_column
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row

_SHOWN = 3


def is_linked(table: PostTable, chosen: Mapping[str, str]) -> bool:
    return bool(table.platform or "parent" in chosen or parent_column(table, chosen))


def join(
    tables: Iterable[PostTable], chosen: Mapping[str, str], notes: list[str], *, labelled: bool
) -> list[PostTable]:
    """A thread stands where its post stood. With `labelled`, replies that have labels of their own stay rows."""
    held = [Held(table, list(table.rows)) for table in tables]
    joined = {id(each): apart(replace(each.table, rows=iter(each.rows))) for each in held}
    pools: dict[str, list[Held]] = {}
    for each in held:
        if each.table.platform:
            each.messages = [row.thread.source if isinstance(row, ThreadRow) else None for row in each.rows]
            pools.setdefault(each.table.platform, []).append(each)
    before = {id(each): list(each.table.notes) for each in held}
    others = [each for each in held if each.table.columns and not each.table.platform and not _nests(each)]
    pools[""] = linked_messages(others, chosen, notes)
    for pool in filter(None, pools.values()):
        threads = list(assemble(message for each in pool for message in each.messages if message))
        labels = _labels(pool, chosen)
        if labelled and (name := _with_own_label(threads, labels)):
            notes.append(
                f"Replies have labels of their own, such as {_shown(name)!r}, so each row is a post. To learn from "
                "threads, label only the posts that start them, or give their labels with --labels."
            )
            for each in pool:
                each.table.notes[:] = before[id(each)]
            continue
        notes += _repairs(pool, threads)
        joined |= _tables(pool, threads, labels, chosen)
    # A file of replies alone has no thread left, and need have no label or feature.
    notes += [note for table in joined.values() if not table.columns for note in table.notes]
    return [joined[id(each)] for each in held if joined[id(each)].columns or not each.messages]


def _nests(held: Held) -> bool:
    return any(
        isinstance(row, ThreadRow) or (isinstance(row, dict) and isinstance(row.get("replies"), list))
        for row in held.rows
    )


def _label_column(table: PostTable, chosen: Mapping[str, str]) -> str | None:
    return (
        "label"
        if table.platform and "label" not in chosen
        else first_named(table.columns, [chosen["label"]] if "label" in chosen else POST_ROLES["label"])
    )


def _labels(pool: Sequence[Held], chosen: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """For each message that has any, its labels' cells by their keys."""
    labels: dict[str, dict[str, Any]] = {}
    for each in pool:
        column = _label_column(each.table, chosen) or ""
        for row, message in zip(each.rows, each.messages, strict=True):
            if message and isinstance(row, dict) and (cell := row.get(column)) is not None:
                try:
                    if (key := label_key(cell)) not in MISSING:
                        labels.setdefault(message.id, {})[key] = cell
                except InputError:
                    continue  # it is reported if its row is a post
    return labels


def _with_own_label(threads: Sequence[Thread], labels: Mapping[str, Mapping[str, Any]]) -> str | None:
    """A reply whose label is not its thread's. One thread whose post lacks a label proves nothing."""
    any_post = any(thread.source.id in labels for thread in threads)
    for thread in threads:
        own = labels.get(thread.source.id, {})
        if len(own) > 1:
            return thread.source.id
        for reply in thread.replies if own or not any_post else ():
            if not labels.get(reply.id, {}).keys() <= own.keys():
                return reply.id
    return None


def _repairs(pool: Sequence[Held], threads: Sequence[Thread]) -> list[str]:
    notes = []
    if orphans := [_shown(thread.source.id) for thread in threads if thread.lost]:
        notes.append(
            f"Threads whose first post is not in the files: {len(orphans):,}. The earliest reply with text stands in "
            f"for it, such as {listed(orphans[:_SHOWN])}. The thread keeps the post's id if that is known."
        )
    messages = sum(message is not None for each in pool for message in each.messages)
    if not pool[0].table.platform and (copies := messages - sum(1 + len(thread.replies) for thread in threads)):
        notes.append(f"Rows that repeat an id: {copies:,}. Each id is one message, with its longest text.")
    return notes


def _tables(
    pool: Sequence[Held], threads: Sequence[Thread], labels: Mapping[str, Mapping[str, Any]], chosen: Mapping[str, str]
) -> dict[int, PostTable]:
    waiting = {thread.source.id: thread for thread in threads}
    of_posts = [each.table for each in pool if not (each.table.platform or parent_column(each.table, chosen))]
    own = [*POST_ROLES["text"], *POST_ROLES["id"], *POST_ROLES["time"], *POST_ROLES["label"]]
    extra = [name for table in of_posts for name in table.columns if not first_named([name], own)]
    named: dict[str, Row] = {}  # an export's fields may be on another copy of a message
    for each in pool:
        if each.table.platform and (fields := [name for name in each.table.columns if name not in (*COLUMNS, "label")]):
            extra += fields
            for row, message in zip(each.rows, each.messages, strict=True):
                if message and isinstance(row, dict):
                    named.setdefault(message.id, {}).update({name: row[name] for name in fields if name in row})
    label_columns = [_label_column(each.table, chosen) for each in pool]
    usual = next(filter(None, label_columns), None) if labels else None
    tables = {}
    for each, label_column in zip(pool, label_columns, strict=True):
        table, rows = each.table, list[Entry]()
        label_column = usual and (label_column or usual)
        # A reply that stands in for a post has none of the cells that only the table of posts has.
        blank = dict.fromkeys(filter(None, [*extra, label_column]))
        for number, (row, message) in enumerate(zip(each.rows, each.messages, strict=True), 1):
            if not (message and isinstance(row, dict)):
                rows.append(Failure(f"{table.prefix}{number}", row) if isinstance(row, str) else row)
            elif thread := waiting.pop(message.id, None):
                cells = list(labels.get(message.id, {}).values())  # it may be on another copy of the post
                label = {label_column: cells[0]} if label_column and cells else {}
                whole = blank | row | named.get(message.id, {}) | label
                rows.append(ThreadRow(whole, thread if table.platform else _as_shown(thread)))
        columns = list(dict.fromkeys([*table.columns, *blank])) if rows else []
        tables[id(each)] = replace(table, rows=iter(rows), columns=columns, fragment=table.fragment or bool(of_posts))
    return tables


def _as_shown(thread: Thread) -> Thread:
    replies = tuple(changed(reply, id=_shown(reply.id)) for reply in thread.replies)
    source = changed(thread.source, id=_shown(thread.source.id))
    return replace(thread, source=source, replies=replies, lost=thread.lost and _shown(thread.lost))


def _shown(key: str) -> str:
    return key.partition(APART)[0]
