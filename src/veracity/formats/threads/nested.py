"""A row that holds its own replies, as a list of texts or of objects, which may hold theirs in turn."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from veracity.formats.cells import cell_id, cell_string, cell_text, cell_value
from veracity.formats.columns import Roles, find_columns, listed
from veracity.formats.threads.assembly import arrange
from veracity.formats.threads.delays import DELAYS, read_delay
from veracity.formats.threads.fields import AUTHORS, PARENTS, read_author
from veracity.formats.threads.messages import Message, unless_gone
from veracity.formats.times import exact_times
from veracity.records.errors import InputError
from veracity.records.posts import Reply

REPLIES = ("replies",)


def nested_replies(post_id: str, value: Any, posted: Any, roles: Roles) -> tuple[Reply, ...]:
    """`posted` is the post's time, for replies that have a time and no delay. A count of replies gives none."""
    names = (tuple(roles["id"]), tuple(roles["text"]), tuple(roles["time"]))
    messages: list[Message] = []
    clocks: dict[int, str] = {}
    shape: tuple[Any, ...] | None = None
    unread = [(post_id, _items(value))]
    while unread:
        above, items = unread[-1]
        for item in items:
            if not isinstance(item, dict):
                if item is not None:
                    messages.append(
                        Message(f"{post_id}/{len(messages) + 1}", above, unless_gone(cell_text(item).strip()))
                    )
                continue
            if shape != (shape := tuple(item)):
                id_, text, time, parent, delay, author, replies = _fields(shape, *names)
            get = item.get
            message = Message(
                cell_id(get(id_, "")) or f"{post_id}/{len(messages) + 1}",
                cell_id(get(parent, "")) or above,
                unless_gone(cell_text(get(text, "")).strip()),
                read_delay(get(delay), delay) if delay else None,
                read_author(get(author)),
            )
            if time and message.time is None:
                clocks[len(messages)] = cell_string(get(time))
            messages.append(message)
            if replies:
                unread.append((message.id, _items(get(replies))))
                break
        else:
            unread.pop()
    if clocks:
        start, *times = exact_times([cell_string(posted), *clocks.values()])
        for at, moment in zip(clocks, times, strict=True):
            if start is not None and moment is not None:
                was = messages[at]
                messages[at] = Message(was.id, was.parent, was.text, round(moment - start, 6), was.author)
    return arrange(post_id, 0.0, messages)


def _items(value: Any) -> Iterator[Any]:
    value = cell_value(value.tolist() if hasattr(value, "tolist") else value)  # pandas holds lists as arrays
    if isinstance(value, Mapping):  # a count, or a wrapper around the list
        value = [item for part in value.values() if isinstance(part, list) for item in part]
    return iter(value if isinstance(value, list | tuple) else ())


@lru_cache(maxsize=256)
def _fields(
    shape: tuple[Any, ...], ids: tuple[str, ...], texts: tuple[str, ...], times: tuple[str, ...]
) -> list[str | None]:
    roles = {"id": (*ids, "reply id", "comment id"), "text": (*texts, "reply", "reply text"), "time": times}
    roles |= {"parent": PARENTS, "delay": DELAYS, "author": ("author", *AUTHORS), "replies": (*REPLIES, "children")}
    names = [name for name in shape if isinstance(name, str)]
    found = find_columns(names, roles)
    if names and not found:
        raise InputError(f"A reply has no field named 'text' or 'id'. Its fields are: {listed(names)}.")
    return [found.get(role) for role in roles]
