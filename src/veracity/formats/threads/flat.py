"""Tables with a message in each row, and a column that names its parent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from msgspec.structs import replace as changed

from veracity.formats.cells import cell_string
from veracity.formats.columns import find_columns, first_named, plain_name
from veracity.formats.labels import MISSING
from veracity.formats.post_table import POST_ROLES, Entry, PostReader, PostTable, account_object
from veracity.formats.threads.delays import DELAYS, read_delay
from veracity.formats.threads.fields import STANDING, account, id_key, is_spoilt, read_author
from veracity.formats.threads.messages import Message, unless_gone
from veracity.formats.times import exact_times
from veracity.records.errors import InputError
from veracity.records.rows import Row

APART = "\0"  # what follows it tells apart messages that have the same id, and is not shown

# In a table of comments, "post id" is the thread.
_IDS = ("id str", "id", "comment id", "reply id", "message id", *POST_ROLES["id"])
_NO_PARENT = frozenset({"none", "root", "-", "0", "-1"})


@dataclass(slots=True)
class Held:
    """A table read whole, with the message in each row that has one."""

    table: PostTable
    rows: list[Entry]
    messages: Sequence[Message | None] = ()


def parent_column(table: PostTable, chosen: Mapping[str, str]) -> str | None:
    return _column(table, "parent", chosen)


def _column(table: PostTable, role: str, chosen: Mapping[str, str]) -> str | None:
    """Posts and replies may be in different files, so one need not have all that the user named."""
    if role in chosen and not first_named(table.columns, [chosen[role]]):
        return None
    return table.column(role, chosen)


def linked_messages(tables: Sequence[Held], chosen: Mapping[str, str], notes: list[str]) -> list[Held]:
    """The tables that hold threads: those with a parent column, and those with the posts that they answer."""
    flat = [_Links(held, chosen, notes) for held in tables if parent_column(held.table, chosen)]
    if "parent" in chosen and not flat and tables:
        tables[0].table.column("parent", chosen)  # raises
    flat = [links for links in flat if any(links.parents) or any(links.threads)]
    names = {name for links in flat for name in links.ids}
    parents = [parent for links in flat for parent in links.parents if parent]
    wanted = {*(set(parents) - names), *(thread for links in flat for thread in links.threads)} - {""}
    plain = [_Links(held, chosen, notes) for held in tables if wanted and not parent_column(held.table, chosen)]
    plain = [links for links in plain if not wanted.isdisjoint(links.ids)]
    names.update(name for links in plain for name in links.ids)
    # A column such as "parent" or "reply to" may hold something else than ids.
    sure = "parent" in chosen or any("id" in plain_name(links.parent or "") for links in flat)
    known = sum(parent in names for parent in parents)
    # Comments saved without their posts, unlike a collection of posts of which a few happen to be replies.
    siblings = 2 * sum(count for count in Counter(parents).values() if count > 1) > sum(len(each.ids) for each in flat)
    linked = (known or siblings) if sure else (known and 2 * known >= len(parents))
    if not (flat and (plain or "parent" in chosen or linked)):
        if parents and sure:
            notes.append(f"No id in the column {flat[0].parent!r} is that of a row, so each row is a post.")
        return []
    _resolve([*plain, *flat])
    for links in flat:
        links.held.table.notes.append(f"Rows are joined into threads by the column {links.parent!r}.")
    return [links.held for links in (*plain, *flat)]


class _Links:
    """What the rows of one table say of their place, each list with an entry for each row."""

    def __init__(self, held: Held, chosen: Mapping[str, str], notes: list[str]) -> None:
        self.held, self.chosen, self.notes = held, chosen, notes
        self.rows: list[Row] = [row if isinstance(row, dict) else {} for row in held.rows]
        self.parent = parent_column(held.table, chosen)
        self.table = replace(held.table, roles={**held.table.roles, "id": _IDS}) if self.parent else held.table
        self.id = self.table.column("id", chosen, required=bool(self.parent) and "parent" in chosen)
        self.thread = _column(self.table, "thread", chosen)
        if self.thread == self.id:
            self.thread = None
        self.ids, self.parents, self.threads = map(self._references, (self.id, self.parent, self.thread))
        # 0 means no parent, unless it is the id of a row that does not itself use it so.
        real = {name for name, parent in zip(self.ids, self.parents, strict=True) if name != parent}
        self.parents = ["" if name.lower() in _NO_PARENT and name not in real else name for name in self.parents]

    def _references(self, column: str | None) -> list[str]:
        cells = [row.get(column or "") for row in self.rows]
        spoilt = list(map(is_spoilt, cells))
        if any(spoilt):
            self.notes.append(
                f"In {self.table.name}, {sum(spoilt):,} ids in the column {column!r} were stored as numbers and have "
                "lost their last digits, so they link no reply to its post. Store ids as text."
            )
        names = ("" if lost else id_key(_text(cell)) for cell, lost in zip(cells, spoilt, strict=True))
        return ["" if name.lower() in MISSING else name for name in names]

    def messages(self) -> list[Message | None]:
        """Not yet linked. A row that cannot be read becomes its cause."""
        table = self.held.table = self.table
        table.thread_column = self.thread or ""
        reader = PostReader(table, self.chosen, ())
        author = _column(table, "author", self.chosen)
        standing = find_columns(table.columns, STANDING) | ({"id": author} if author else {})
        messages: list[Message | None] = []
        for at, (row, name, time) in enumerate(zip(self.rows, self.ids, self._times(), strict=True)):
            message = None
            if row and (row.get(self.id or ""), row.get(reader.text or "")) != (self.id, reader.text):
                try:
                    text, described = reader.text_of(row), account_object(row.get(reader.author or ""))
                    message = Message(
                        cell_string(row.get(self.id or "")) if name else f"{table.prefix}{at + 1}",
                        text=unless_gone(text),
                        time=time,
                        author=read_author(described) if described else account(row, standing),
                    )
                except InputError:
                    pass  # the row goes on alone, and fails with its cause
            messages.append(message)
        return messages

    def _times(self) -> list[float | None]:
        table = self.table
        if "time" not in self.chosen and (column := first_named(table.columns, DELAYS)):
            return self._delays(column)
        if column := _column(table, "time", self.chosen):
            try:
                times = exact_times([_text(row.get(column)) for row in self.rows])
            except InputError as error:
                problem = f"The column {column!r} of {table.name} cannot be read as times. {error}"
                if "time" in self.chosen:
                    raise InputError(problem) from None
                self.notes.append(f"{problem} Replies have no time.")
            else:
                if any(time is not None for time in times):
                    return times
                self.notes.append(f"The column {column!r} of {table.name} has no time of day, so replies have no time.")
        return [None] * len(self.rows)

    def _delays(self, column: str) -> list[float | None]:
        delays, unread = [], []
        begun = set(self.ids)  # the threads whose post is accounted for
        for row, name, parent, thread in zip(self.rows, self.ids, self.parents, self.threads, strict=True):
            cell = _text(row.get(column))
            delay, empty = read_delay(cell, column), cell.lower() in MISSING
            if not parent and (thread in ("", name) or thread not in begun):
                begun.add(thread)
                delay = 0.0 if empty else delay
            if delay is None and not empty:
                unread.append(cell)
            delays.append(delay)
        if unread:
            self.notes.append(
                f"Delays in {self.table.name} that cannot be read, and are unknown: {len(unread):,}, such as "
                f"{unread[0][:60]!r}. Write them like 90s, 5 min or 01:30:00."
            )
        return delays


class _Copies:
    """Files may overlap, but the same id proves nothing where each numbers its rows: the post above must match too."""

    def __init__(self) -> None:
        self._seen: dict[tuple[tuple[str, ...], str | None], Message] = {}  # by position and opening
        self._first: dict[tuple[str, ...], Message] = {}

    def key(self, message: Message, position: tuple[str, ...], opening: str | None) -> str:
        """The id of an earlier copy of the message, or else its own."""
        same_post = self._seen.get((position, opening)) if opening else None
        other = same_post or (self._seen.get((position, None)) if opening else self._first.get(position))
        if other and (other.time == message.time or None in (other.time, message.time)):
            deleted_since = same_post and not (other.text and message.text)
            if other.text == message.text or deleted_since:
                return other.id
        self._seen.setdefault((position, opening), message)
        self._first.setdefault(position, message)
        return message.id


def _openings(links: _Links, messages: Sequence[Message | None], place: int) -> list[str | None]:
    """For each row, the text of the post above it; None if the table lacks that. A post with no text matches none."""
    rows = {(thread, name): at for at, (thread, name) in enumerate(zip(links.threads, links.ids, strict=True))}
    found: dict[int | None, str | None] = {None: None}
    for start in range(len(messages)):
        at: int | None = start
        line = []
        while at is not None and at not in found:
            message, parent = messages[at], links.parents[at]
            if parent in ("", links.ids[at]):
                found[at] = (message and message.text) or f"{APART}{place}"
            else:
                found[at] = None  # which ends a cycle
                line.append(at)
                at = rows.get((links.threads[at], parent), rows.get(("", parent)))
        found |= dict.fromkeys(line, found[at])
    return [found[at] for at in range(len(messages))]


def _resolve(tables: Sequence[_Links]) -> None:
    """Files and threads may each number their messages from 1, so an id means the nearest message that has it."""
    keys: dict[tuple[int | None, str | None, str], str] = {}  # by table, thread and id; None stands for any
    copies = _Copies()
    of_posts = {name for links in tables if not links.parent for name in links.ids if name}
    heads: dict[tuple[int | None, str], str] = {}  # by table and thread
    loose = [links.messages() for links in tables]
    for place, (links, messages) in enumerate(zip(tables, loose, strict=True)):
        openings = _openings(links, messages, place) if len(tables) > 1 else []
        for at, (message, name, thread) in enumerate(zip(messages, links.ids, links.threads, strict=True)):
            if not message:
                continue
            key = f"{message.id}{APART}{place}/{at}"
            if name:
                if openings and (place, thread, name) not in keys:
                    key = copies.key(changed(message, id=key), (name, thread, links.parents[at]), openings[at])
                key = keys.setdefault((place, thread, name), key)
                keys.setdefault((place, None, name), key)
                keys.setdefault((None, None, name), key)
            messages[at] = changed(message, id=key)
            if name and (thread == name or not (thread or links.parents[at])):
                heads.setdefault((place, name), key)
                heads.setdefault((None, name), key)
    for place, (links, messages) in enumerate(zip(tables, loose, strict=True)):
        above: list[str | None] = []
        for message, parent, thread in zip(messages, links.parents, links.threads, strict=True):
            known = keys.get((place, thread, parent)) or (parent == thread and heads.get((None, thread)))
            known = known or keys.get((place, None, parent)) or keys.get((None, None, parent))
            above.append(known or (f"{parent}{APART}" if parent else None))
            if message and not above[-1]:
                heads.setdefault((place, f"{APART}{thread}"), message.id)
        linked: list[Message | None] = []
        comments = not of_posts.isdisjoint(links.threads)  # then a row with no parent is still not a post
        for message, parent_key, thread in zip(messages, above, links.threads, strict=True):
            root = None
            if thread:
                posts = heads.get((None, thread)) if len(tables) > 1 and not tables[0].parent else None
                root = posts or heads.get((place, thread))
                root = root or (None if comments else heads.get((place, f"{APART}{thread}")))
                root = root or heads.get((None, thread)) or f"{thread}{APART}"
            linked.append(message and changed(message, parent=parent_key, root=root))
        links.held.messages = linked


def _text(cell: object) -> str:
    try:
        return cell_string(cell)
    except InputError:
        return ""
