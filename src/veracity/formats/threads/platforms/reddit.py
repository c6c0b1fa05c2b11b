"""Reddit's API, and the dumps and APIs of Pushshift and Arctic Shift.

Submissions and comments are numbered apart, so a comment's id keeps its "t1_" and a submission's is bare.
"""

from typing import Any

from veracity.formats.threads.messages import GONE, Message, unless_gone
from veracity.formats.threads.platforms.nodes import (
    Parts,
    account,
    first,
    inner,
    listed,
    optional_id,
    required_id,
    seconds,
    unescaped,
)
from veracity.records.errors import InputError
from veracity.records.rows import Row

NAME = "Reddit"


def recognises(node: Row) -> bool:
    if any(item.get("kind") in ("Listing", "t1", "t3") and inner(item, "data") for item in (node, first(_held(node)))):
        return True
    fields = (first(node.get("data")) or node).keys()
    return fields >= {"link_id", "parent_id", "body"} or (
        fields >= {"id", "title", "selftext", "created_utc"} and not fields.isdisjoint(("subreddit", "permalink"))
    )


def _held(node: Row) -> Any:
    """What an answer or a listing wraps."""
    return node.get("data", node.get("children", inner(node, "json", "data").get("things")))


def unpack(node: Row) -> Parts:
    if "title" in node or "body" in node:
        yield _message(node)
        yield from listed(node.get("replies") or node.get("comments"))
    elif (held := _held(node)) is None:
        raise InputError("It is not a Reddit submission or comment.")
    elif node.get("kind") != "more":  # a stub for comments that were not fetched
        yield from listed(held)


def _message(thing: Row) -> Message:
    name, time, user = required_id(thing.get("id")), seconds(thing.get("created_utc")), thing.get("author")
    author = account(None if user in GONE else user, time, opened=thing.get("author_created_utc"))
    if "body" not in thing:
        name = name.removeprefix("t3_")
        return Message(
            name, None, f"{_text(thing['title'])}\n{_text(thing.get('selftext'))}".strip(), time, author, name
        )
    root, parent = _name(thing.get("link_id")), _name(thing.get("parent_id"))
    if parent and parent != root and not str(thing["parent_id"]).startswith(("t1_", "t3_")):
        parent = f"t1_{parent}"
    return Message(f"t1_{name.removeprefix('t1_')}", parent or root, _text(thing["body"]), time, author, root)


def _name(value: Any) -> str | None:
    if isinstance(value, int):  # some dumps give the number that the id spells in base 36
        from numpy import base_repr

        return base_repr(value, 36).lower()
    name = optional_id(value)
    return name and name.removeprefix("t3_")


def _text(value: Any) -> str:
    text = unescaped(value).replace("&#x200B;", "").strip()  # the editor's empty paragraph
    return unless_gone(text)
