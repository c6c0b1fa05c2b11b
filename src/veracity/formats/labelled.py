"""Labelled posts, with their events, times and other columns, from the tables that hold them."""

import copy
import datetime
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from veracity.formats.cells import cell_string, is_rounded
from veracity.formats.class_names import any_classes, usual_classes
from veracity.formats.columns import first_named, listed, no_column, plain_name
from veracity.formats.label_file import LabelFile
from veracity.formats.labels import MISSING, merge_spellings, plain_label
from veracity.formats.post_table import SURE_LABELS, Entry, PostReader, PostTable, ThreadRow, account_object
from veracity.formats.times import read_times
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import Failure, Row

_MANY_COLUMNS = 200  # past this, the rarely filled are left out, or sparse JSON would take quadratic memory
_RARELY = 0.01


@dataclass(slots=True)
class _Part:
    """A table, read whole."""

    reader: PostReader
    rows: list[Entry]
    roles: dict[str, str]
    kept: list[Row] = field(default_factory=list)  # the row of each post that was taken
    in_posts: set[str | None] = field(default_factory=set)  # the columns that hold replies and accounts

    @property
    def table(self) -> PostTable:
        return self.reader.table

    def cells(self, column: str | None) -> list[str]:
        return [_text(row.get(column)) for row in self.kept] if column else [""] * len(self.kept)


def gather(
    readers: Iterable[PostReader], chosen: Mapping[str, str], notes: list[str], given: LabelFile | None, *, need: bool
) -> LabelledPosts:
    """`given` labels replace any in the tables. `need` tells whether a post must have a label."""
    parts = [_whole(reader, chosen) for reader in readers]
    tables = [part.table for part in parts]
    label_columns = list(dict.fromkeys(part.roles["label"] for part in parts if "label" in part.roles))
    if given:
        notes += [f"The labels come from {given.path}, not from {listed(label_columns)}."] * bool(label_columns)
        if any(part.table.columns and "id" not in part.roles for part in parts):
            notes.append(f"Posts with no id column are matched with {given.path} by the number of their row.")
    elif not label_columns:
        _label_by_name(tables, notes, need=need)
    elif "label" not in chosen and not first_named(label_columns, SURE_LABELS) and _usual_classes(tables):
        notes.append(f"The labels are read from {listed(label_columns)}, not from the names of the files or sheets.")
    if need and not given:
        parts = _with_labels(parts, notes)
    found = LabelledPosts([], [], [])
    for part in parts:
        _take(part, found, given, need=need)
        notes += part.table.notes
    if given:
        notes += given.mismatches(found.skipped)
    if not found.posts:
        where = ", ".join(part.table.name for part in parts[:5])
        causes = Counter(row.failure for row in found.skipped).most_common(1)
        raise InputError(f"{where}: found no {'labelled ' * need}post. {causes[0][0] if causes else ''}".strip())
    roles = {role: column for part in reversed(parts) for role, column in part.roles.items()}
    cells = _role_cells(parts, "event")
    if given:
        roles |= given.roles
        cells = given.events if "event" in given.roles else cells
    events = merge_spellings(["" if cell.lower() in MISSING else cell for cell in cells])
    times = _times(parts, roles["time"], notes, named="time" in chosen) if "time" in roles else None
    unused = {"event"} if not any(events) else set()
    unused |= {"time"} if times is None else set()
    return LabelledPosts(
        found.posts,
        merge_spellings(found.labels),
        found.files,
        events if any(events) else None,
        times,
        _other_columns(parts, notes),
        {role: column for role, column in roles.items() if role not in unused},
        found.skipped,
        list(dict.fromkeys(notes)),
    )


def _whole(reader: PostReader, chosen: Mapping[str, str]) -> _Part:
    table = reader.table
    rows = list(table.rows)
    table.columns = list(dict.fromkeys(name for row in rows if isinstance(row, dict) for name in row))
    roles = {"text": reader.text, "title": reader.title, "id": reader.id or table.column("id", chosen)}
    roles |= {role: table.column(role, chosen) for role in ("label", "event", "time")}
    if label := roles["label"]:
        reader.keep_out(label)
        table.note_rivals("label", chosen, label, *reader.features.values())
    return _Part(reader, rows, {role: column for role, column in roles.items() if column})


def _label_by_name(tables: Sequence[PostTable], notes: list[str], *, need: bool) -> None:
    """Takes each table for one class. Where labels are not needed, only a usual class such as "fake" counts."""
    classes = _usual_classes(tables)
    if not classes and need and not any(table.label or table.fragment for table in tables):
        classes = any_classes([table.sheet or _stem(table) for table in tables])
    sources: dict[str, list[str]] = {}
    for table, label in zip(tables, classes or [table.label for table in tables], strict=True):
        table.label = label
        sources.setdefault(label, []).append(table.sheet or (table.path or Path()).name)
    if told := "; ".join(f"{label!r} for {listed(names)}" for label, names in sources.items() if label):
        notes.append(f"There is no label column, so the labels come from the names: {told}.")


def _usual_classes(tables: Sequence[PostTable]) -> list[str] | None:
    return (
        usual_classes([table.sheet for table in tables])
        or usual_classes(list(map(_stem, tables)))
        or usual_classes([table.path.absolute().parent.name if table.path else "" for table in tables])
    )


def _stem(table: PostTable) -> str:
    return Path(table.path.name.removesuffix(".gz")).stem if table.path else ""


def _with_labels(parts: list[_Part], notes: list[str]) -> list[_Part]:
    """A sheet without labels is left out where another in its workbook has them. Any other such table is refused."""
    labelled = [part for part in parts if "label" in part.roles or not part.table.columns]
    named = [part for part in parts if part.table.label and "label" not in part.roles]
    paths = {part.table.path for part in labelled}
    kept = {id(part) for part in labelled + named}
    for table in (part.table for part in parts if id(part) not in kept):
        if table.path not in paths:
            if table.platform:
                raise InputError(
                    f"{table.name} is an export from {table.platform}, with no labels. Give them with --labels FILE: "
                    "a table with the columns id and label, and a row for each thread."
                )
            remedy = (
                "Name one with --label-column, give a table of ids and labels with --labels, or give one file for "
                "each class, such as fake.csv and real.csv."
            )
            raise no_column(table.name, "label column", table.columns, remedy)
        notes.append(f"{table.name} has no label column, and was not read.")
    return [part for part in parts if id(part) in kept]


def _take(part: _Part, found: LabelledPosts, given: LabelFile | None, *, need: bool) -> None:
    table, column = part.table, part.roles.get("label", "")
    names = {number: plain_label(name) for number, name in table.label_names.get(column, {}).items()}
    names = {} if given else names
    unnamed = set()
    file = str(table.path or "")
    for row, post in zip(part.rows, part.reader.posts(_without_rounded_ids(part)), strict=True):
        if not isinstance(post, Post):
            found.skipped.append(post)
            continue
        fields = row if isinstance(row, dict) else {}
        try:
            label = plain_label(fields.get(column)) if column else table.label
            if post.text == part.reader.text and (not column or label == plain_label(column)):
                raise InputError("The row repeats the header.")
            if given:
                label = given.take(post.id, _thread_name(part, row), need=need)
            elif label in MISSING and need:
                raise InputError("The row has no label.")
        except InputError as error:
            found.skipped.append(Failure(post.id, str(error)))
            continue
        if names and label not in names and label.isdecimal():
            unnamed.add(label)
        found.posts.append(post)
        found.labels.append("" if label in MISSING else names.get(label, label))
        found.files.append(file)
        part.kept.append(fields)
        if post.replies and not isinstance(row, ThreadRow):
            part.in_posts.add(part.reader.replies)
        if post.author and account_object(fields.get(part.reader.author or "")):
            part.in_posts.add(part.reader.author)
    if unnamed:
        table.notes.append(f"These labels have no name, and stay numbers: {listed(sorted(unnamed))}.")


def _thread_name(part: _Part, row: Entry) -> str:
    """Another id under which a file of labels may know a thread."""
    if not isinstance(row, ThreadRow):
        return ""
    if row.thread.rooted:
        return row.thread.source.id
    return _text(row.get(part.table.thread_column)) or row.thread.lost or ""


def _without_rounded_ids(part: _Part) -> list[Entry]:
    """A post is worth learning from even if a spreadsheet has spoilt its id."""
    column = part.roles.get("id", "")
    rounded = [at for at, row in enumerate(part.rows) if isinstance(row, dict) and is_rounded(row.get(column))]
    rows: list[Any] = list(part.rows)
    for at in rounded:
        rows[at] = copy.copy(rows[at])
        rows[at][column] = None
    if rounded:
        part.table.notes.append(
            f"Ids in {part.table.name} were stored as numbers and have lost their last digits, so those rows go by "
            "their number. Store ids as text."
        )
    return rows


def _role_cells(parts: Sequence[_Part], role: str) -> list[str]:
    return [cell for part in parts for cell in part.cells(part.roles.get(role))]


def _times(
    parts: Sequence[_Part], column: str, notes: list[str], *, named: bool
) -> list[datetime.datetime | None] | None:
    try:
        times = read_times(_role_cells(parts, "time"))
        if not any(times):
            raise InputError("It is empty.")
    except InputError as error:
        problem = f"The column {column!r} cannot be read as times. {error}"
        if named:
            raise InputError(problem) from None
        notes.append(problem)
        return None
    return times


def _other_columns(parts: Sequence[_Part], notes: list[str]) -> dict[str, list[str]]:
    """Columns whose names differ from file to file only in case or punctuation are one."""
    spellings: dict[str, str] = {}
    sources: dict[str, dict[int, str]] = {}  # for each name, the column of each part that has it
    for at, part in enumerate(parts):
        used = {part.roles.get(role) for role in ("text", "title", "label")} | part.in_posts
        for column in part.table.columns:
            if column not in used:
                name = spellings.setdefault(
                    "" if column == part.roles.get("id") else plain_name(column) or column, column
                )
                sources.setdefault(column if at in sources.get(name, ()) else name, {})[at] = column
    if len(sources) > _MANY_COLUMNS:
        filled = Counter(column for part in parts for row in part.kept for column in row)
        least = _RARELY * sum(len(part.kept) for part in parts)
        if rare := [name for name in sources if sum(filled[column] for column in {*sources[name].values()}) < least]:
            notes.append(f"Fields that few rows have were left out: {listed(rare)}.")
            for name in rare:
                del sources[name]
    return {
        name: [cell for at, part in enumerate(parts) for cell in part.cells(columns.get(at))]
        for name, columns in sources.items()
    }


def _text(value: Any) -> str:
    """A broken character beside the post does not cost its row."""
    try:
        return cell_string(value)
    except InputError:
        return str(value).encode(errors="replace").decode().strip()
