"""Mastodon's statuses and their contexts."""

import html
import re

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

NAME = "Mastodon"

_HOLDERS = ("ancestors", "status", "statuses", "context", "descendants")
_ROOT = "root id"  # handed down by a context
# Servers sanitise a status down to a few plain tags.
_BREAK = re.compile(r"<br\s*/?>|</(?:p|li|blockquote|pre|h\d)>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def recognises(node: Row) -> bool:
    status = first(node.get("status")) or first(node.get("statuses")) or node
    return ("content" in status and bool(inner(status, "account"))) or all(
        isinstance(node.get(key), list) for key in ("ancestors", "descendants")
    )


def unpack(node: Row) -> Parts:
    if "content" in node:
        yield _message(node)
        yield from listed(node.get("reblog"))
    elif node.keys().isdisjoint(_HOLDERS):
        raise InputError("It is not a Mastodon status.")
    root = _root(node)
    for key in _HOLDERS:
        for item in listed(node.get(key)):
            yield {**item, _ROOT: root} if isinstance(item, dict) else item


def _root(context: Row) -> object:
    """A context leaves out the status that it is about, and may stop short of the top."""
    if top := first(context.get("ancestors")):
        return None if top.get("in_reply_to_id") else top.get("id")
    return first(context.get("descendants")).get("in_reply_to_id")


def _message(status: Row) -> Message:
    original, user, time = inner(status, "reblog"), inner(status, "account"), seconds(status.get("created_at"))
    content = html.unescape(_TAG.sub("", _BREAK.sub("\n", cell_text(status["content"]))))
    return Message(
        required_id(status.get("id")),
        optional_id(original.get("id") or status.get("in_reply_to_id")),
        "" if original else f"{cell_text(status.get('spoiler_text'))}\n{content}".strip(),
        time,
        account(
            user.get("id"),
            time,
            opened=user.get("created_at"),
            followers=user.get("followers_count"),
            following=user.get("following_count"),
        ),
        optional_id(status.get(_ROOT)),
    )
