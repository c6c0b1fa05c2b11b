"""Posts and threads, with or without labels, from files or from Python values."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from veracity.formats.label_file import read_label_file
from veracity.formats.labelled import gather
from veracity.formats.post_sources import Opener, PostSource, find_tables
from veracity.formats.post_table import PostReader, PostTable
from veracity.formats.threads.exports import apart
from veracity.formats.threads.joining import is_linked, join
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import Failure

__all__ = ["PostSource", "read_labelled", "read_posts"]


def read_posts(
    source: PostSource,
    columns: Mapping[str, str] = {},
    features: Sequence[str] = (),
    *,
    note: Callable[[str], object] = lambda message: None,
    threads: bool = True,
) -> Iterator[Post | Failure]:
    """One item for each row or thread, in order. A bad path or a missing column raises InputError at the call.

    `source` is a path, several `Path`s, a data frame, or an iterable of texts, mappings or `Post`s. `columns` maps a
    role (text, id, label, event, time, parent, thread, author) to its column, and `features` names more columns to keep
    with each post. `note` hears, during the call, what the user should know about how the files are read.

    Messages that must be joined into threads are read whole, and all else is a stream. Without `threads`, each row of
    a table and each message of an export is a post of its own.
    """
    notes: list[str] = []
    first, *others = find_tables(source, columns, features, notes.append, texts=True)
    head = first()

    def tables() -> Iterator[PostTable]:
        return chain(head, _opened(others))

    def reader(table: PostTable) -> PostReader:
        return PostReader(table if threads else apart(table), columns, features, threads=threads)

    readers: Iterable[PostReader] = map(reader, tables())
    # The other files are closed again until their turn, so that many take no more memory than one.
    for table in tables():
        if threads and is_linked(table, columns):
            readers = [reader(joined) for joined in join(tables(), columns, notes, labelled=False)]
            notes += [message for joined in readers for message in joined.table.notes]
            break
        notes += PostReader(table, columns, features).table.notes
    for message in dict.fromkeys(notes):
        note(message)
    return chain.from_iterable(each.posts(each.table.rows) for each in readers)


def read_labelled(
    source: PostSource,
    columns: Mapping[str, str] = {},
    features: Sequence[str] = (),
    *,
    need_labels: bool = True,
    labels: str | os.PathLike[str] | None = None,
) -> LabelledPosts:
    """The posts that `read_posts` gives, under the same ids, with their labels. Strings in `source` are paths.

    `labels` is a separate table of ids, labels and perhaps events. A row with no text or no label goes to `skipped`;
    without `need_labels`, a missing label is "". Where replies have labels of their own, each is a post.
    """
    notes: list[str] = []
    given = None if labels is None else read_label_file(Path(labels), columns)
    if given:
        columns = {role: name for role, name in columns.items() if role not in given.roles}
    openers = find_tables(source, columns, features, notes.append, texts=False, without=given.path if given else None)
    tables = join(_opened(openers), columns, notes, labelled=not given)
    return gather((PostReader(table, columns, features) for table in tables), columns, notes, given, need=need_labels)


def _opened(openers: Iterable[Opener]) -> Iterator[PostTable]:
    return (table for opener in openers for table in opener())
