"""Gold labels, keyed by id: from plain tables, or from posts as `train` reads them."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from veracity.formats.cells import cell_id, cell_text
from veracity.formats.columns import find_columns
from veracity.formats.label_file import labels_and_ids
from veracity.formats.posts import read_labelled, read_posts
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts
from veracity.records.rows import Row
from veracity.studies.labels import Keys, Rows, Spelling, Table
from veracity.studies.notes import listed, note

_GOLD_NAMES = ("label", "gold", "gold label", "true label", "ground truth", "verdict", "class", "target")
_UNNAMED = "The gold data"


@dataclass(frozen=True, slots=True)
class Gold:
    label: str  # empty where the row has none
    part: str  # of the breakdown
    group: str  # for resampling


@dataclass(frozen=True, slots=True)
class GoldColumns:
    """Those that the user named."""

    label: str | None
    id: str | None
    text: str | None
    by: str | None
    group: str | None

    @property
    def roles(self) -> dict[str, str]:
        return {role: name for role in ("label", "id", "text") if (name := getattr(self, role))}


@dataclass(slots=True)
class GoldSet:
    name: str
    has_ids: bool = True
    rows: dict[str, Gold] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)  # ids
    shared: set[str] = field(default_factory=set)  # ids that several posts have
    notes: list[str] = field(default_factory=list)


def read_gold(source: Rows, spell: Spelling, columns: GoldColumns, *, scanned: bool) -> GoldSet:
    """Posts and plain tables name their columns differently, and either may be the gold of any run.

    The gold of a scan is first read as posts, so that its rows get the ids that `scan` gave them.
    """
    _, items = _named(source)
    readers = [_as_tables]
    with suppress(InputError):
        read_posts(items, columns.roles)  # raises unless there is a text column
        readers.insert(0 if scanned or columns.text else 1, _as_posts)
    errors = []
    for reader in readers:
        try:
            return reader(items, spell, columns)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _named(source: Rows) -> tuple[str, list[Any]]:
    items: list[Any] = [source] if isinstance(source, str | os.PathLike) else list(source)
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return ", ".join(map(str, items)), list(map(Path, items))
    return _UNNAMED, items


def _as_tables(items: list[Any], spell: Spelling, columns: GoldColumns) -> GoldSet:
    return gold_tables(items, columns, _GOLD_NAMES, lambda table, prefix: _table_rows(table, spell, columns, prefix))


def gold_tables(
    source: Rows, columns: GoldColumns, wanted: Sequence[str], rows_of: Callable[[Table, str], Mapping[str, Gold]]
) -> GoldSet:
    """`rows_of` is given a table's `wanted` columns, and what to put before the numbers of rows with no id."""
    name, items = _named(source)
    found = GoldSet(name)
    sources: list[Any] = items if items and all(isinstance(item, Path) for item in items) else [items]
    for each in sources:
        rows_given = labels_and_ids(each) if isinstance(each, Path) else None
        table = Table(rows_given or each, _UNNAMED, [columns.label, *wanted, columns.by, columns.group], columns.id)
        if columns.id:
            table.required("id", (), columns.id, "--id-column")
        rows = rows_of(table, f"{each.name}:" if len(sources) > 1 else "")
        if twice := [key for key in rows if key in found.rows]:
            raise InputError(
                f"{table.name} has ids of an earlier gold file, so rows cannot be matched: {listed(twice)}."
            )
        found.rows |= rows
        found.unread += [row.id for row in table.unreadable]
        found.has_ids &= bool(table.id_column)
    return found


def _table_rows(table: Table, spell: Spelling, columns: GoldColumns, prefix: str) -> dict[str, Gold]:
    label = table.required("label", _GOLD_NAMES, columns.label, "--gold-column")
    by = table.required("by", (), columns.by, "--by") if columns.by else ""
    group = table.required("group", (), columns.group, "--group") if columns.group else ""

    def read(row: Row) -> Gold:
        return Gold(spell(row.get(label)), cell_text(row.get(by)).strip(), cell_id(row.get(group)))

    return table.by_id(read, prefix=prefix)


def _as_posts(items: list[Any], spell: Spelling, columns: GoldColumns) -> GoldSet:
    found = GoldSet(_named(items)[0])
    data = read_labelled(items, columns.roles)
    skipped = [row.id for row in data.skipped]
    found.has_ids = "id" in data.roles
    found.shared = {name for name, times in Counter([*skipped, *(post.id for post in data.posts)]).items() if times > 1}
    keys = Keys(found.shared)
    parts, groups = _cells(data, "by", columns.by, found.name), _cells(data, "group", columns.group, found.name)
    for post, label, part, group in zip(data.posts, data.labels, parts, groups, strict=True):
        found.rows[keys(post.id, post.text)] = Gold(spell(label), part.strip(), group.strip())
    found.unread = skipped
    found.notes = [*data.notes, *note("Ids that several gold posts have, matched by text too", sorted(found.shared))]
    return found


def _cells(data: LabelledPosts, option: str, column: str | None, where: str) -> Sequence[str]:
    if not column:
        return [""] * len(data.posts)
    texts = [post.text for post in data.posts]
    known = {data.roles.get("label", "label"): data.labels, data.roles.get("text", "text"): texts, **data.columns}
    return known[find_columns(known, {option: ()}, {option: column}, where=where, option="--{role}")[option]]
