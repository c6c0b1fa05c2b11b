"""What was known of a thread at an early moment."""

import re
from dataclasses import dataclass, replace

from veracity.records.errors import InputError
from veracity.records.posts import Post, Reply

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)")


@dataclass(frozen=True, slots=True)
class Window:
    within: float | None = None  # seconds
    first: int | None = None  # replies and shares

    @classmethod
    def of(cls, within: str | float | None = None, first: int | None = None) -> "Window":
        seconds = read_duration(within) if isinstance(within, str) else within
        if not ((seconds or 0) >= 0 and (first or 0) >= 0):
            raise InputError("--within and --first cannot be negative.")
        return cls(seconds, first)

    def __bool__(self) -> bool:
        return self.within is not None or self.first is not None

    def __str__(self) -> str:
        parts = [f"the first {self.first:,} replies"] if self.first is not None else []
        parts += [f"the first {spell_duration(self.within)}"] if self.within is not None else []
        return " of ".join(parts) or "the whole thread"

    def cut(self, post: Post) -> Post:
        """A reply with no time is left out. One whose parent is left out hangs on its nearest ancestor that is not."""
        if not (self and post.replies):
            return post
        limit = float("inf") if self.within is None else self.within
        timed = [(reply.delay, at) for at, reply in enumerate(post.replies) if reply.delay is not None]
        known = {at for delay, at in sorted(timed)[: self.first] if delay <= limit}
        kept: list[Reply] = []
        places = {-1: -1}
        for at, reply in enumerate(post.replies):
            places[at] = len(kept) if at in known else places[reply.parent]
            if at in known:
                kept.append(Reply(reply.id, places[reply.parent], reply.text, reply.delay, reply.author))
        return replace(post, replies=tuple(kept))


WHOLE = Window()


def read_duration(written: str) -> float:
    if written.strip() == "0":
        return 0
    if not (found := _DURATION.fullmatch(written.strip().lower())):
        raise InputError(f"{written!r} is not a length of time. Write it as 30s, 15m, 2h or 1d.")
    return float(found[1]) * _SECONDS[found[2][0]]


def spell_duration(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds >= _SECONDS[unit] and not seconds % _SECONDS[unit]), "s")
    return f"{seconds / _SECONDS[unit]:g}{unit}"
