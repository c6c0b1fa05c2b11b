"""Telegram Desktop's JSON export of one chat or of a whole account.

Chats number their messages apart. An id that could mean two messages becomes CHAT/ID.
"""

import re
from collections import defaultdict
from typing import Any

from veracity.formats.cells import cell_id, cell_text
from veracity.formats.threads.messages import Message
from veracity.formats.threads.platforms.nodes import Parts, account, first, inner, listed, required_id, seconds
from veracity.records.errors import InputError
from veracity.records.rows import Row

NAME = "Telegram"

_PLACE = "id and parent"  # handed down by a chat
_PEER_KIND = re.compile(r"^[a-z]+")  # "channel123" is the chat 123


def recognises(node: Row) -> bool:
    return any({"id", "type", "date"} <= first(chat.get("messages")).keys() for chat in _chats(node))


def _chats(node: Row) -> list[Row]:
    if "messages" in node:
        return [node]
    return [inner(chat) for key in ("chats", "left_chats") for chat in listed(inner(node, key).get("list"))]


def unpack(node: Row, *, alone: bool = True) -> Parts:
    """`alone` says that no other export is read with this one."""
    if _PLACE in node:
        yield _message(node)
    elif chats := _chats(node):
        yield from _placed(chats, alone)
    else:
        raise InputError("It is not a Telegram chat or message.")


def _placed(chats: list[Row], alone: bool) -> Parts:
    entries: list[tuple[str, Row]] = []
    for number, history in enumerate(chats, 1):
        for entry in listed(history.get("messages")):
            if isinstance(entry, dict):
                entries.append((cell_id(history.get("id") or history.get("name") or number), entry))
            else:
                yield entry
    services = {(chat, str(entry.get("id"))) for chat, entry in entries if entry.get("type") == "service"}
    chats_of: defaultdict[str, set[str]] = defaultdict(set)
    for chat, entry in entries:
        for where, name in filter(None, [(chat, str(entry.get("id"))), _answered(chat, entry)]):
            chats_of[name].add(where)
    # One reply into another chat should not rename a message of the only chat here.
    only = entries[0][0] if entries and len(chats) == 1 else None

    def unique(chat: str, name: str) -> str:
        return name if alone and (chat == only or len(chats_of[name]) == 1) else f"{chat}/{name}"

    for chat, entry in entries:
        if entry.get("type") != "service":
            # In a forum every message answers the service message that opened its topic.
            above = _answered(chat, entry)
            parent = unique(*above) if above and above not in services else None
            yield {**entry, _PLACE: (unique(chat, str(entry.get("id"))), parent)}


def _answered(chat: str, entry: Row) -> tuple[str, str] | None:
    if not (name := entry.get("reply_to_message_id")):
        return None
    return _PEER_KIND.sub("", str(entry.get("reply_to_peer_id") or "")) or chat, str(name)


def _message(entry: Row) -> Message:
    required_id(entry.get("id"))
    name, parent = entry[_PLACE]
    return Message(
        name,
        parent,
        _text(entry.get("text") or entry.get("text_entities") or inner(entry, "poll").get("question")),
        seconds(entry.get("date_unixtime") or entry.get("date")),  # older exports have only the local time
        account(entry.get("from_id")),
    )


def _text(value: Any) -> str:
    pieces = value if isinstance(value, list) else [value]
    return "".join(cell_text(piece.get("text") if isinstance(piece, dict) else piece) for piece in pieces).strip()
