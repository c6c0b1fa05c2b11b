"""The stance of each reply toward the post that starts its thread, from rules alone."""

import re
from enum import StrEnum
from typing import NamedTuple

from veracity.records.posts import Post


class Stance(StrEnum):
    SUPPORT = "support"
    DENY = "deny"
    QUERY = "query"
    COMMENT = "comment"
    SHARE = "share"  # no text, or a bare copy of the post


class Judged(NamedTuple):
    stance: Stance
    strength: float  # from 0 to 1, to rank the replies of one stance


_CUES = {
    Stance.DENY: re.compile(r"\b(?:not true|false|fake|hoax|debunked)\b"),
    Stance.QUERY: re.compile(r"\b(?:source|really|true|confirmed)\?"),
    Stance.SUPPORT: re.compile(r"\b(?:confirmed|true)\b"),
}


def stances(post: Post) -> list[Judged]:
    """One for each of `post.replies`."""
    return [_judge(reply.text.lower(), post.text.lower()) for reply in post.replies]


def _judge(text: str, post: str) -> Judged:
    if not text.strip() or text.endswith(post):
        return Judged(Stance.SHARE, 0.0)
    found = next((stance for stance, cue in _CUES.items() if cue.search(text)), None)
    return Judged(found, 0.5) if found else Judged(Stance.COMMENT, 0.0)
