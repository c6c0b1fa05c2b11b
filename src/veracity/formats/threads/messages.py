"""A message as an export gives it, before it has a place in a thread."""

from msgspec import Struct

from veracity.records.posts import Author

GONE = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]", "[ Removed by moderator ]")


class Message(Struct, frozen=True, gc=False):
    id: str
    parent: str | None = None  # the message that it answers or shares; None if it starts a thread
    text: str = ""  # empty for a share, and for a message that was deleted
    time: float | None = None  # seconds, on one clock for the whole thread
    author: Author | None = None
    root: str | None = None  # the first message of its thread, where the export says so


def unless_gone(text: str) -> str:
    """A platform's mark for a deleted message is not its text."""
    return "" if text in GONE else text
