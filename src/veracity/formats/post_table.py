"""One table of posts: which of its columns play which role, and its rows as posts."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from veracity.formats.cells import cell_id, cell_string, cell_text, cell_value
from veracity.formats.columns import Roles, find_columns, first_named, listed, no_column, plain_name
from veracity.formats.tables import PEEK
from veracity.formats.threads.assembly import Thread, stand_in
from veracity.formats.threads.fields import AUTHORS, PARENTS, THREADS, read_author
from veracity.formats.threads.messages import unless_gone
from veracity.formats.threads.nested import REPLIES, nested_replies
from veracity.records.errors import InputError
from veracity.records.posts import Post, Reply
from veracity.records.rows import Failure, Row

Entry = Row | Post | Failure | str  # a string says what is wrong with the row

_NO_TEXT = "The row has no text."
_BODIES = ("text", "content", "body", "selftext", "article text", "article")
_TITLES = ("title", "headline")
SURE_LABELS = (
    *("label", "labels", "claim label", "gold label", "true label", "ground truth", "verdict", "veracity", "is fake"),
    *("is misinfo", "is rumor", "is rumour", "etiqueta", "etiket", "标签"),
)
POST_ROLES: Roles = {
    "text": (
        *("full text", "text", "tweet text", "post text", "message text", "claim text", "content", "tweet"),
        *("statement", "claim", "body", "selftext", "message", "post", "article text", "article", *_TITLES),
        *("sentence", "caption", "comment", "tweets", "texto", "texte", "metin", "文本", "内容"),
    ),
    "id": ("id str", "id", "tweet id", "post id", "status id", "message id", "claim id", "statement id", "uid"),
    "label": (*SURE_LABELS, "class", "target", "rating"),
    "event": ("event", "event id", "event name", "group", "story", "story id", "topic"),
    "time": (
        *("created at", "created utc", "timestamp", "datetime", "posted at", "published at", "date", "created"),
        *("published", "publish date", "time"),
    ),
    "parent": PARENTS,
    "thread": THREADS,
    "author": AUTHORS,
}


class ThreadRow(Row):
    """The cells of a post whose thread is already put together."""

    __slots__ = ("thread",)

    def __init__(self, cells: Row, thread: Thread) -> None:
        super().__init__(cells)
        self.thread = thread


@dataclass(slots=True)
class PostTable:
    name: str  # as messages call it
    rows: Iterator[Entry]
    path: Path | None = None
    sheet: str = ""  # where a workbook has several with posts
    prefix: str = ""  # before the number of a row that has no id
    columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What is known of a published data set:
    roles: Roles = field(default_factory=lambda: POST_ROLES)
    label_names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by label column, then by number
    label: str = ""  # of every row
    fixed: Collection[str] = ()  # roles whose column was made here, from the one that the user chose
    platform: str = ""  # of an export, which has a ThreadRow for each message
    offered: Sequence[str] = ()  # the fields of an export that become columns only when they are named
    thread_column: str = ""  # of a flat table whose rows were joined into threads
    fragment: bool = False  # it may hold only a part of its threads, so its name need not be a class

    def peek(self) -> list[Entry]:
        """The first rows, which stay in `rows`. Their fields become `columns`."""
        top = list(islice(self.rows, PEEK))
        self.rows = chain(top, self.rows)
        self.columns = list({name: None for row in top if isinstance(row, dict) for name in row})
        return top

    def column(self, role: str, chosen: Mapping[str, str], *, required: bool = False) -> str | None:
        """The column of a role. One that the user gave another role is not taken for its name."""
        taken = {plain_name(name) for other, name in chosen.items() if other != role}
        roles = {role: [name for name in self.roles[role] if plain_name(name) not in taken]}
        choice = {role: chosen[role]} if role in chosen and role not in self.fixed else {}
        column = find_columns(self.columns, roles, choice, [role] * required, self.name).get(role)
        if column and any(other.startswith(f"{column} (column ") for other in self.columns):
            raise InputError(f"{self.name} has two columns named {column!r}. Rename one.")
        return column

    def note_rivals(self, role: str, chosen: Mapping[str, str], column: str, *used: str | None) -> None:
        names = set(map(plain_name, self.roles[role]))
        rivals = [other for other in self.columns if plain_name(other) in names and other not in (column, *used)]
        if rivals and role not in chosen:
            self.notes.append(
                f"The {role} is read from the column {column!r}, not {listed(rivals)}. Choose with --{role}-column."
            )


class PostReader:
    """Finds the columns that make a table's posts, or raises InputError."""

    def __init__(
        self, table: PostTable, chosen: Mapping[str, str], features: Sequence[str], *, threads: bool = True
    ) -> None:
        self.table = table
        self._threads = threads
        self.text = self.title = self.id = None
        self.replies: str | None = None
        self.author: str | None = None
        self._time: str | None = None
        self._chosen_time = [chosen["time"]] if "time" in chosen else table.roles["time"]
        self.features: dict[str, str] = {}
        self._first_columns = frozenset(table.columns)
        if not table.columns:  # only texts or Post records, from Python
            self.features = {name: name for name in features}
            return
        self.text = table.column("text", chosen, required=True) or ""
        self.id = table.column("id", chosen)
        self._find_thread(table.columns)
        for name in features:
            if (column := first_named(table.columns, [name])) is None:
                remedy = "A column that is a feature, or is kept with --keep, must be in every file."
                raise no_column(table.name, f"column named {name!r}", [*table.columns, *table.offered], remedy)
            self.features[name] = column
        if "text" not in chosen and first_named([self.text], _BODIES):
            named = {*self.features.values(), *(first_named(table.columns, [name]) for name in chosen.values())}
            self.title = first_named([column for column in table.columns if column not in named], _TITLES)
        if self.title:
            table.notes.append(
                f"A post is its {self.title!r} and then its {self.text!r}. Use one alone with --text-column."
            )
        table.note_rivals("text", chosen, self.text, self.title)
        # A name such as "rating" may be an honest feature in a file that has no labels.
        for name in [chosen["label"]] if "label" in chosen else SURE_LABELS:
            self.keep_out(first_named(table.columns, [name]))
        for column in table.label_names:
            self.keep_out(column)

    def _find_thread(self, columns: Sequence[str]) -> None:
        self.replies = self.replies or first_named(columns, REPLIES if self._threads else ())
        self.author = self.author or first_named(columns, ("author", "user"))
        self._time = self._time or first_named(columns, self._chosen_time)

    def keep_out(self, label_column: str | None) -> None:
        if label_column is not None and label_column in (self.text, *self.features.values()):
            use = "the text" if label_column == self.text else "a feature"
            raise InputError(f"The column {label_column!r} of {self.table.name} holds labels, so it cannot be {use}.")

    def posts(self, rows: Iterable[Entry]) -> Iterator[Post | Failure]:
        """One item for each row."""
        features = self.features.items()
        prefix, seen = self.table.prefix, self._first_columns
        for number, row in enumerate(rows, 1):
            if not isinstance(row, dict):
                yield Failure(f"{prefix}{number}", row) if isinstance(row, str) else self._checked(row)
                continue
            if not seen.issuperset(row):  # a field may first appear late in a JSON file
                self.id = self.id or first_named(list(row), self.table.roles["id"])
                self._find_thread(list(row))
                seen = self._first_columns.union(row)
            name = None
            try:
                name = self.id and cell_id(row.get(self.id))
                if type(row) is ThreadRow:
                    source, replies = row.thread.source, row.thread.replies
                    name = row.thread.lost if row.thread.rooted else name
                    name, text, author = name or source.id, source.text, source.author
                else:
                    name, text, author = name or f"{prefix}{number}", self.text_of(row), None
                    replies = self._replies(name, row) if self.replies else ()
                    text = unless_gone(text) if replies else text
                if not (text := text or stand_in(replies)):
                    raise InputError(_NO_TEXT)
                if self.author and (described := read_author(account_object(row.get(self.author)))):
                    author, row = described, row | {self.author: described.id}
                cells = {feature: cell_string(row.get(column)) for feature, column in features} if features else None
            except InputError as error:
                yield Failure(name or f"{prefix}{number}", str(error))
            else:
                yield Post(name, text, cells, author, replies)

    def text_of(self, row: Row) -> str:
        text = cell_text(row.get(self.text or "text")).strip()
        if self.title and not text.startswith(title := cell_text(row.get(self.title)).strip()):
            return f"{title}\n{text}".strip()
        return text

    def _replies(self, name: str, row: Row) -> tuple[Reply, ...]:
        return nested_replies(name, row.get(self.replies or ""), row.get(self._time or ""), POST_ROLES)

    def _checked(self, post: Post | Failure) -> Post | Failure:
        if isinstance(post, Failure):
            return post
        try:
            if not cell_text(post.text).strip():
                raise InputError(_NO_TEXT)
            if missing := [name for name in self.features if name not in (post.features or ())]:
                raise InputError(f"The post has no value for the features {listed(missing)}.")
        except InputError as error:
            return Failure(post.id, str(error))
        return post


def account_object(cell: Any) -> Row | None:
    """A name alone in an ordinary table is a column like any other, even if it starts with a brace."""
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(InputError):
            cell = cell_value(cell)
    return cell if isinstance(cell, dict) else None
