"""Messages to threads, however dirty, with no recursion and in linear time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import astuple

from veracity.formats.threads.messages import Message
from veracity.records.posts import Reply

NO_TEXT = "[no text]"  # stands for a post that was deleted or is only an image, but whose replies can be judged
_CLOCK_NOISE = 60  # seconds by which a reply may seem to come before its post


@dataclass(frozen=True, slots=True)
class Thread:
    source: Message
    replies: tuple[Reply, ...] = ()
    lost: str | None = None  # the id of its real source, if that is missing and a reply stands in
    rooted: bool = False  # `lost` is known to head the thread, which then goes by that id


def assemble(messages: Iterable[Message]) -> Iterator[Thread]:
    """Each message in exactly one thread, and the threads in the order of their first messages."""
    found = distinct(messages)

    def seniority(message: Message) -> tuple[bool, bool, float]:
        return not message.text, message.parent in found, math.inf if message.time is None else message.time

    for top, members in _groups(found).items():
        source = found.get(top)
        if source is None or _above(source):  # missing, or part of a cycle
            source = min(members, key=seniority)
        lost = None if top in found else top
        rooted = bool(lost) and (
            any(member.root == lost for member in members) or sum(member.parent == lost for member in members) > 1
        )
        yield Thread(source, arrange(source.id, source.time, members), lost, rooted)


def _above(message: Message) -> str | None:
    """A known root comes first, because it holds where a parent is missing."""
    if message.root and message.root != message.id:
        return message.root
    return message.parent if message.parent != message.id else None


def _groups(found: dict[str, Message]) -> dict[str, list[Message]]:
    """The messages under each id that has nothing above it, or at which a cycle closes."""
    # A reply may tell the thread of its missing parent, which helps its siblings.
    above = {message.parent: message.root for message in found.values() if message.parent and message.root}
    links = {**above, **{name: _above(message) for name, message in found.items()}}
    tops: dict[str, str] = {}
    groups: dict[str, list[Message]] = {}
    for name, message in found.items():
        line: set[str] = set()
        while name not in tops and name not in line:
            line.add(name)
            name = links.get(name) or name
        top = tops.get(name, name)
        tops.update(dict.fromkeys(line, top))
        groups.setdefault(top, []).append(message)
    return groups


def distinct(messages: Iterable[Message]) -> dict[str, Message]:
    """One message for each id, in order of first sight, with all that its copies say."""
    found: dict[str, Message] = {}
    for message in messages:
        first = found.setdefault(message.id, message)
        if first is not message:
            fuller, other = (message, first) if len(message.text) > len(first.text) else (first, message)
            found[message.id] = Message(
                *(spare if part is None else part for part, spare in zip(astuple(fuller), astuple(other), strict=True))
            )
    return found


def arrange(post_id: str, start: float | None, messages: Iterable[Message]) -> tuple[Reply, ...]:
    """The replies to a post, parents first. One whose parent is missing, or that closes a cycle, answers the post."""
    waiting = distinct(messages)
    places: dict[str | None, int] = {post_id: -1}
    replies: list[Reply] = []
    for message in waiting.values():
        line = []
        above: Message | None = message
        while above is not None and above.id not in places:
            places[above.id] = -1
            line.append(above)
            above = waiting.get(above.parent or "")
        while line:
            reply = line.pop()
            delay = None if reply.time is None or start is None else reply.time - start
            if delay is not None and delay < 0:
                delay = 0.0 if delay >= -_CLOCK_NOISE else None
            replies.append(Reply(reply.id, places.get(reply.parent, -1), reply.text, delay, reply.author))
            places[reply.id] = len(replies) - 1
    return tuple(replies)


def stand_in(replies: Iterable[Reply]) -> str:
    """The text of a post that has none: "" if its replies have none either."""
    return NO_TEXT if any(reply.text for reply in replies) else ""
