"""Posts, with or without labels, from files or from Python values."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from veracity.formats.cells import cell_id, cell_text
from veracity.formats.labels import plain_label
from veracity.formats.passages import role_fields
from veracity.formats.tables import read_roles
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import Failure, Row

PostSource = str | os.PathLike[str] | Iterable[Any]
_ROLES = {
    "text": ("text", "tweet", "content", "statement", "claim", "title"),
    "id": ("id", "tweet id"),
    "label": ("label", "claim label"),
    "event": ("event", "group"),
    "time": ("time", "date"),
}


def read_posts(
    source: PostSource, columns: Mapping[str, str] = {}, features: Sequence[str] = ()
) -> Iterator[Post | Failure]:
    return (post for _, post, _ in _rows(source, columns, features, False))


def read_labelled(
    source: PostSource, columns: Mapping[str, str] = {}, features: Sequence[str] = (), *, need_labels: bool = True
) -> LabelledPosts:
    data, events = LabelledPosts([], [], []), []
    for file, post, row in _rows(source, columns, features, True):
        label = plain_label(row.get("label"))
        if isinstance(post, Failure) or (need_labels and not label):
            data.skipped.append(post if isinstance(post, Failure) else Failure(post.id, "The row has no label."))
            continue
        data.posts.append(post)
        data.labels.append(label)
        data.files.append(file)
        events.append(cell_text(row.get("event")))
    return LabelledPosts(data.posts, data.labels, data.files, events if any(events) else None, skipped=data.skipped)


def _rows(
    source: PostSource, columns: Mapping[str, str], features: Sequence[str], paths: bool
) -> Iterator[tuple[str, Post | Failure, Row]]:
    roles = {**_ROLES, **{f"+{name}": (name,) for name in features}}
    for at, item in enumerate([Path(source)] if isinstance(source, str | os.PathLike) else source, 1):
        rows: Iterable[Row | Failure]
        if isinstance(item, Post):
            yield "", item, {}
            continue
        if isinstance(item, os.PathLike) or (paths and isinstance(item, str)):
            file, at, rows = str(item), 1, read_roles(Path(item), roles, columns, ["text"])
        else:
            file, rows = "", [{"text": item} if isinstance(item, str) else role_fields(item, roles)]
        for number, row in enumerate(rows, at):
            if isinstance(row, Failure):
                yield file, row, {}
                continue
            name, text = cell_id(row.get("id")) or str(number), cell_text(row.get("text")).strip()
            cells = {name: cell_text(row.get(f"+{name}")) for name in features} or None
            yield file, Post(name, text, cells) if text else Failure(name, "The row has no text."), row
