"""Posts, with or without labels, from files or from Python values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from veracity.formats.labelled import gather
from veracity.formats.post_sources import Opener, PostSource, find_tables
from veracity.formats.post_table import PostReader
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import Failure

__all__ = ["PostSource", "read_labelled", "read_posts"]


def read_posts(
    source: PostSource,
    columns: Mapping[str, str] = {},
    features: Sequence[str] = (),
    *,
    note: Callable[[str], object] = lambda message: None,
) -> Iterator[Post | Failure]:
    """One item for each row, in order, as a stream. A bad path or a missing column raises InputError at the call.

    `source` is a path, several `Path`s, a data frame, or an iterable of texts, mappings or `Post`s. `columns` maps a
    role (text, id, label, event, time) to its column, and `features` names more columns to keep with each post.
    `note` hears, during the call, what the user should know about how the files are read.
    """
    notes: list[str] = []

    def checked(opener: Opener) -> list[PostReader]:
        readers = _readers(opener, columns, features)
        notes.extend(message for reader in readers for message in reader.table.notes)
        return readers

    first, *others = find_tables(source, columns, notes.append, texts=True)
    for opener in others:  # closed again until their turn, so that many files take no more memory than one
        checked(opener)
    readers = chain(checked(first), chain.from_iterable(_readers(opener, columns, features) for opener in others))
    for message in dict.fromkeys(notes):
        note(message)
    return chain.from_iterable(reader.posts(reader.table.rows) for reader in readers)


def read_labelled(
    source: PostSource, columns: Mapping[str, str] = {}, features: Sequence[str] = (), *, need_labels: bool = True
) -> LabelledPosts:
    """The posts that `read_posts` gives, under the same ids, with their labels. Strings in `source` are paths.

    A row with no text or no label goes to `skipped`; without `need_labels`, a missing label is "".
    """
    notes: list[str] = []
    openers = find_tables(source, columns, notes.append, texts=False)
    readers = (reader for opener in openers for reader in _readers(opener, columns, features))
    return gather(readers, columns, notes, need=need_labels)


def _readers(opener: Opener, columns: Mapping[str, str], features: Sequence[str]) -> list[PostReader]:
    return [PostReader(table, columns, features) for table in opener()]
