"""Messages to threads, however dirty, with no recursion and in linear time."""

from collections.abc import Iterable

from msgspec.structs import astuple

from veracity.formats.threads.messages import Message
from veracity.records.posts import Reply

NO_TEXT = "[no text]"  # stands for a post that was deleted or is only an image, but whose replies can be judged
_CLOCK_NOISE = 60  # seconds by which a reply may seem to come before its post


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
