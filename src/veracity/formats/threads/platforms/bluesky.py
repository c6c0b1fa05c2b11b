"""Bluesky's threads, and its lists of posts."""

from veracity.formats.cells import cell_text
from veracity.formats.threads.messages import Message
from veracity.formats.threads.platforms.nodes import (
    Parts,
    account,
    first,
    inner,
    listed,
    optional_id,
    required_id,
    seconds,
)
from veracity.records.errors import InputError
from veracity.records.rows import Row

NAME = "Bluesky"

_HOLDERS = ("thread", "posts", "feed")
_ABOVE = "parent uri"  # handed down to a reply, since one that is gone names no parent


def recognises(node: Row) -> bool:
    view = next((first(node[key]) for key in _HOLDERS if key in node), node)
    post = inner(view, "post") or view
    uri = post.get("uri")
    return isinstance(uri, str) and uri.startswith("at://") and (bool(inner(post, "record")) or _is_gone(post))


def _is_gone(view: Row) -> bool:
    return bool(view.get("notFound") or view.get("blocked"))


def unpack(node: Row) -> Parts:
    post = inner(node, "post") or node
    if "uri" in post:
        message = _message(post, node)
        yield message
        if (parent := inner(node, "parent")) and not _is_gone(parent):
            yield parent
        for reply in listed(node.get("replies")):
            yield {**reply, _ABOVE: message.id} if isinstance(reply, dict) else reply
    elif holders := [key for key in _HOLDERS if key in node]:
        yield from listed(node[holders[0]])
    else:
        raise InputError("It is not a Bluesky post.")


def _message(post: Row, view: Row) -> Message:
    record, user = inner(post, "record"), inner(post, "author")
    above = inner(record, "reply", "parent") or inner(view, "parent", "post") or inner(view, "parent")
    time = seconds(record.get("createdAt")) or seconds(post.get("indexedAt"))
    status = inner(user, "verification").get("verifiedStatus")
    return Message(
        required_id(post["uri"]),
        optional_id(above.get("uri") or view.get(_ABOVE)),
        cell_text(record.get("text")).strip(),
        time,
        account(
            user.get("did"),
            time,
            opened=user.get("createdAt"),
            followers=user.get("followersCount"),
            following=user.get("followsCount"),
            verified=status and status == "valid",
        ),
        optional_id(inner(record, "reply", "root").get("uri")),
    )
