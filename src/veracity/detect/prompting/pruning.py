"""Which replies matter most, and a thread without the others."""

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from veracity.detect.threads.stance import Stance, stances
from veracity.records.posts import Post, Reply
from veracity.text.words import terms

_WORTH = {Stance.DENY: 2.0, Stance.QUERY: 1.5, Stance.SUPPORT: 1.0, Stance.COMMENT: 0.0, Stance.SHARE: 0.0}
_ADDRESS = re.compile(r"https?://\S+|@\w+|\ART\b")
_MANY_TERMS = 4  # a reply with so many of the post's terms is on its subject
_EARLY = 10  # the reply with so many before it has half the credit of the first


def by_relevance(post: Post) -> list[int]:
    """The positions of all replies, best first. Those that say nothing new come late, and shares last."""
    subject = set(terms(_ADDRESS.sub(" ", post.text)))
    written = [at for at, reply in enumerate(post.replies) if reply.text]
    if all(post.replies[at].delay is not None for at in written):
        written.sort(key=lambda at: post.replies[at].delay or 0)
    # A denial deep in an argument counts as well, so each reply is judged as if it answered the post.
    judged = stances(Post(post.id, post.text, replies=tuple(replace(reply, parent=-1) for reply in post.replies)))
    said: set[tuple[Stance, str]] = set()
    ranks = {}
    for earlier, at in enumerate(written):
        stance, strength = judged[at]
        own = terms(_ADDRESS.sub(" ", post.replies[at].text))
        saying = (stance, " ".join(own))
        stale = stance is Stance.SHARE or saying in said
        said.add(saying)
        overlap = min(1, len(subject.intersection(own)) / _MANY_TERMS)
        ranks[at] = (stale, -(_WORTH[stance] * (1 + strength) + overlap + 0.5 * _EARLY / (_EARLY + earlier)))
    return sorted(ranks, key=ranks.__getitem__) + [at for at, reply in enumerate(post.replies) if not reply.text]


def pruned(replies: Sequence[Reply], kept: Collection[int]) -> tuple[Reply, ...]:
    """The replies at these positions, in their order, each under its nearest ancestor that is kept."""
    kept = set(kept)
    left: list[Reply] = []
    places: list[int] = []  # for each reply, its new position or else that of its nearest kept ancestor
    for at, reply in enumerate(replies):
        above = places[reply.parent] if reply.parent >= 0 else -1
        places.append(len(left) if at in kept else above)
        if at in kept:
            left.append(replace(reply, parent=above))
    return tuple(left)
