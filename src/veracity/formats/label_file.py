"""Labels that are kept apart from their posts, by id."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from veracity.formats.cells import cell_string
from veracity.formats.columns import first_named, listed, no_column
from veracity.formats.files import ending, text_lines
from veracity.formats.grids import csv_rows
from veracity.formats.labels import MISSING, label_key, plain_label
from veracity.formats.post_table import POST_ROLES, Entry, PostTable
from veracity.formats.tables import plain_rows
from veracity.formats.threads.fields import THREADS, id_key, is_spoilt
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row

_IDS = (*POST_ROLES["id"], *THREADS)
_LABEL_AND_ID = re.compile(r"\s*([^:,;\t]+):\s*(\w+)\s*")  # as in Twitter15's label.txt
_PADDED = re.compile(r"\d{15}0+")  # how a spreadsheet shows a long number in full
_REMEDY = "Take the ids from the original again, and store them as text."
_SHOWN = 5


@dataclass(slots=True)
class LabelFile:
    path: Path
    roles: dict[str, str]  # its columns of labels and events
    rows: dict[str, tuple[str, str]] = field(default_factory=dict)  # the label and the event of each id
    spoilt: list[str] = field(default_factory=list)
    events: list[str] = field(default_factory=list)  # of each post that was taken
    used: set[str] = field(default_factory=set)
    unlabelled: list[str] = field(default_factory=list)

    def take(self, name: str, other_name: str, *, need: bool) -> str:
        """The label of the next post, or "" if it has none and needs none."""
        key = id_key(name) if id_key(name) in self.rows else id_key(other_name)
        label, event = self.rows.get(key, ("", ""))
        if label:
            self.used.add(key)
        else:
            self.unlabelled.append(name)
            if need:
                raise InputError(f"It has no label in {self.path}.")
        self.events.append(event)
        return label

    def mismatches(self, skipped: Sequence[Failure]) -> list[str]:
        """Notes on what did not match, once all posts are taken. It is an InputError if nothing did."""
        known = self.used | {id_key(row.id) for row in skipped}
        spare = [name for name in self.rows if name not in known]
        spoilt = [*self.spoilt, *filter(_PADDED.fullmatch, spare)]
        problems = [
            f"{what}: {len(names):,}, such as {listed(names[:_SHOWN])}.{advice}"
            for what, names, advice in (
                (f"Labels in {self.path} that match no post or thread", spare, ""),
                (f"Ids in {self.path} whose last digits a spreadsheet seems to have dropped", spoilt, f" {_REMEDY}"),
                (f"Posts or threads with no label in {self.path}", self.unlabelled, ""),
            )
            if names
        ]
        if not self.used:
            raise InputError(" ".join([f"No label in {self.path} matches the id of a post.", *problems]))
        return problems


def read_label_file(path: Path, chosen: Mapping[str, str] = {}) -> LabelFile:
    """A chosen label column must be in it. A chosen id or event column may be the posts' instead."""
    table = PostTable(str(path), _rows(path, [chosen["label"]] if "label" in chosen else POST_ROLES["label"]))
    if not table.peek():
        raise InputError(f"{path} has no rows.")
    own = {role: name for role, name in chosen.items() if role == "label" or first_named(table.columns, [name])}
    label, event = table.column("label", own, required=True) or "", table.column("event", own)
    if not (id_column := first_named(table.columns, [own.get("id", "id"), *_IDS, own.get("thread", "id")])):
        raise no_column(path, "id column", table.columns, "Call the column with the ids of the posts 'id'.")
    found = LabelFile(path, {"label": label} | ({"event": event} if event else {}))
    for number, row in enumerate(table.rows, 1):
        try:
            if not isinstance(row, dict):
                raise InputError(str(row))
            name, value = id_key(cell_string(row.get(id_column))), plain_label(row.get(label))
            if value in MISSING or name == id_column:
                continue
            if is_spoilt(row.get(id_column)):
                found.spoilt.append(name)
                continue
            if not name:
                raise InputError("It has a label but no id.")
            earlier, _ = found.rows.setdefault(name, (value, cell_string(row.get(event or ""))))
            if label_key(earlier) != label_key(value):
                cause = f"A spreadsheet may have rounded it. {_REMEDY}" if _PADDED.fullmatch(name) else "Keep one."
                raise InputError(f"The id {name[:60]!r} has two labels, {listed([earlier, value])}. {cause}")
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    if not (found.rows or found.spoilt):
        raise InputError(f"The column {label!r} of {path} is empty.")
    return found


def labels_and_ids(path: Path) -> list[Row] | None:
    """The rows of a file whose lines are a label, a colon and an id; None for any other file."""
    top = list(islice(text_lines(path), 5)) if ending(path) == ".txt" else []
    if 2 * sum(bool(_LABEL_AND_ID.fullmatch(line)) for line in top) <= len(top):
        return None
    rows: list[Row] = []
    for line in text_lines(path):
        if not (found := _LABEL_AND_ID.fullmatch(line)):
            raise InputError(f"{path} has a line that is not a label, a colon and an id: {line[:60]!r}.")
        rows.append({"label": found[1], "id": found[2]})
    return rows


def _rows(path: Path, expected: Sequence[str]) -> Iterator[Entry]:
    if rows := labels_and_ids(path):
        return iter(rows)
    return csv_rows(path, expected) if ending(path) == ".txt" else plain_rows(path, expected)
