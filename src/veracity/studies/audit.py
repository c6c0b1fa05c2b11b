"""An audit of labelled posts for leaks."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from veracity.formats.columns import find_columns
from veracity.formats.posts import PostSource, read_labelled
from veracity.measure.leaks import Leak, find_leaks
from veracity.measure.leaks.leak import counted
from veracity.measure.leaks.readings import numbers_the_rows
from veracity.measure.leaks.search import find_splits
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts
from veracity.records.rows import Failure, Row, to_row

_FEW_ROWS = 30


@dataclass(frozen=True)
class LeakReport:
    rows: int
    labels: dict[str, int]  # the rows of each
    splits: dict[str, int]
    roles: dict[str, str]  # the column that was read as "text", "label", "id", ...
    columns: list[str]  # those that were checked against the label
    leaks: list[Leak]
    skipped: list[Failure]
    notes: list[str]
    labelled: LabelledPosts = field(repr=False)

    def summary(self) -> Row:
        """All but the posts themselves, as plain JSON values."""
        row: Row = to_row(replace(self, leaks=[replace(leak, affected={}) for leak in self.leaks], labelled=_NOTHING))
        del row["labelled"]
        for leak in row["leaks"]:
            del leak["affected"]
        return row

    def affected_rows(self) -> Iterator[Row]:
        """A row for each leak and post, with the posts of a group together. A column that leaks has a single row."""
        data, splits = self.labelled, find_splits(self.labelled)
        for leak in self.leaks:
            if leak.column is not None:
                yield {"id": None, "kind": leak.kind, "column": leak.column, "message": leak.message}
            group, last = 0, None
            for first, row in sorted((first, row) for row, first in leak.affected.items()):
                group, last = group + (first != last), first
                yield {
                    "id": data.posts[row].id,
                    "kind": leak.kind,
                    **({"message": leak.message} if leak.kind == "marker" else {"group": group}),
                    "label": data.labels[row],
                    "text": data.posts[row].text,
                    "file": data.files[row],
                    **({"split": splits[row]} if splits else {}),
                }
        for skipped in self.skipped:
            yield {"id": skipped.id, "kind": "skipped", "message": skipped.failure}


_NOTHING = LabelledPosts([], [], [])


def audit_leaks(
    source: PostSource,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    event_column: str | None = None,
    time_column: str | None = None,
    split_column: str | None = None,
    parent_column: str | None = None,
    labels: str | os.PathLike[str] | None = None,
) -> LeakReport:
    """Looks for repeats, and for whatever gives the label away, in a file, several files, or rows."""
    named = {"text": text_column, "label": label_column, "id": id_column, "event": event_column, "time": time_column}
    columns = {role: name for role, name in (named | {"parent": parent_column}).items() if name is not None}
    data = read_labelled(source, columns, need_labels=False, labels=labels)
    if not data.posts:
        raise InputError(f"There are no posts to audit. {data.skipped[0].failure if data.skipped else ''}".strip())
    if split_column is not None:
        split = find_columns(data.columns, {"split": ()}, {"split": split_column}, where="The data")
        data = replace(data, roles=data.roles | split)
    counts = Counter(filter(None, data.labels))
    counters = [name for name, cells in data.columns.items() if numbers_the_rows(cells)]
    return LeakReport(
        rows=len(data.posts),
        labels=dict(counts.most_common()),
        splits=dict(Counter(filter(None, find_splits(data) or ()))),
        roles=data.roles,
        columns=[name for name in data.columns if name not in counters and len(counts) > 1],
        leaks=find_leaks(data),
        skipped=data.skipped,
        notes=[*data.notes, *_limits(data, counts, counters)],
        labelled=data,
    )


def _limits(data: LabelledPosts, labels: Counter[str], counters: list[str]) -> Iterator[str]:
    """What the audit could not check, so that its silence is not taken for a clean bill."""
    if data.skipped:
        first = data.skipped[0]
        yield f"Left out: {counted(len(data.skipped), 'row')}. The first is {first.id}: {first.failure}"
    if len(labels) < 2:
        found = "There is only one label" if labels else "No labels were found"
        yield f"{found}, so only repeats were looked for. Name their column with --label-column, or use --labels."
        return
    if unlabelled := len(data.posts) - labels.total():
        yield f"Checked only for repeats, for want of a label: {counted(unlabelled, 'row')}."
    if labels.total() < _FEW_ROWS:
        yield f"With fewer than {_FEW_ROWS} labelled rows, a column that leaks can seldom be told from luck."
    for name in counters:
        yield f"The column {name!r} only numbers the rows, and their order is not counted as a leak."
