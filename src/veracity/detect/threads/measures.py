"""Numbers that describe a thread whatever it is about. None is an id or a date. NaN stands for not known."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from statistics import median
from typing import Literal, NamedTuple

from veracity.detect.threads.stance import Stance, stances
from veracity.records.posts import Author, Post

_UNKNOWN = math.nan
ADDRESSES = re.compile(r"@\w+|https?://\S+")  # they tell who and which event, not what is said
_CUES = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "hedge": r"\b(reported(ly)?|reports?|alleged(ly)?|unconfirmed|apparently|appears?|sources?|rumou?rs?|claims?|"
        r"believed|feared|possibl[ey]|may|at least|suspected)\b",
        "attribution": r"\b(says?|said|according to|tells?|told|confirm(s|ed)?|witness(es)?|officials?)\b",
        "news flash": r"\b(breaking|update|just in|developing|urgent|latest)\b",
        "figure": r"\d|\b(two|three|four|five|six|several|dozens?|hundreds|thousands)\b",
        "personal view": r"\b(i|my|me|we|our|us|you|your|should|must)\b",
        "question": r"[?？]",
        "exclamation": r"[!！]",
    }.items()
}


class Measure(NamedTuple):
    name: str  # saved models know a measure by this
    phrase: Callable[[float], str]  # for a reason


class Measures(NamedTuple):
    """Measures that are taken together."""

    title: str
    measures: tuple[Measure, ...]
    take: Callable[[Post], list[float]]
    kind: Literal["statement", "spread"] = "spread"  # of reason


def _statement(post: Post) -> list[float]:
    text = ADDRESSES.sub("", post.text)
    words = text.split()
    return [
        *(bool(cue.search(text)) for cue in _CUES.values()),
        "http" in post.text,
        _share(sum(word[0].isupper() for word in words), len(words)),
        len(words),
    ]


def _stance(post: Post) -> list[float]:
    """Shares rather than counts, so that a young thread reads like an old one."""
    counts = Counter(judged.stance for judged in stances(post))
    written = [reply.text for reply in post.replies if reply.text]
    return [
        *(_share(counts[stance], len(written)) for stance in (Stance.DENY, Stance.QUERY, Stance.SUPPORT)),
        _share(sum("?" in text or "？" in text for text in written), len(written)),
        _share(sum("http" in text for text in written), len(written)),
        _middle(map(len, written)),
    ]


def _structure(post: Post) -> list[float]:
    replies, depths = post.replies, {-1: 0}
    for at, reply in enumerate(replies):
        depths[at] = depths[reply.parent] + 1
    delays = sorted(reply.delay for reply in replies if reply.delay is not None)
    author, others = post.author or Author(), [reply.author for reply in replies if reply.author]
    names = [other.id for other in others if other.id]
    return [
        len(replies),
        max(depths.values()),
        _share(sum(reply.parent < 0 for reply in replies), len(replies)),
        _share(sum(not reply.text for reply in replies), len(replies)),
        delays[0] / 60 if delays else _UNKNOWN,
        _middle(delays) / 60,
        _share(len(set(names)), len(names)),
        _share(names.count(author.id or ""), len(names)),
        *(_middle([value]) for value in (author.followers, author.following, author.age_days, author.verified)),
        _middle(other.followers for other in others),
        _middle(other.age_days for other in others),
    ]


def _share(part: int, whole: int) -> float:
    return part / whole if whole else _UNKNOWN


def _middle(values: Iterable[float | None]) -> float:
    known = [value for value in values if value is not None]
    return float(median(known)) if known else _UNKNOWN


def _presence(name: str) -> Measure:
    return Measure(
        name, lambda present: f"the post has {'no' if not present else 'an' if name[0] in 'ae' else 'a'} {name}"
    )


STATEMENT = Measures(
    "the kind of statement",
    (
        *map(_presence, [*_CUES, "link"]),
        Measure("capitals", "{:.0%} of its words have a capital".format),
        Measure("words", "it has {:,.0f} words".format),
    ),
    _statement,
    "statement",
)
STANCE = Measures(
    "the replies' stance",
    (
        Measure("denying", "{:.0%} of replies seem to deny it".format),
        Measure("querying", "{:.0%} of replies seem to question it".format),
        Measure("supporting", "{:.0%} of replies seem to support it".format),
        Measure("asking", "{:.0%} of replies ask something".format),
        Measure("linking", "{:.0%} of replies have a link".format),
        Measure("length", "a typical reply has {:,.0f} characters".format),
    ),
    _stance,
)
STRUCTURE = Measures(
    "the tree, its tempo and its accounts",
    (
        Measure("size", "replies and shares: {:,.0f}".format),
        Measure("depth", "the tree is {:,.0f} deep".format),
        Measure("direct", "{:.0%} of reactions are to the post itself".format),
        Measure("shares", "{:.0%} of reactions have no text".format),
        Measure("first", lambda minutes: f"the first reaction came after {60 * minutes:,.0f} s"),
        Measure("tempo", "half the reactions came within {:,.0f} min".format),
        Measure("voices", "{:.1f} accounts for each reaction".format),
        Measure("own", "{:.0%} of reactions are the author's".format),
        Measure("followers", "the author has {:,.0f} followers".format),
        Measure("following", "the author follows {:,.0f} accounts".format),
        Measure("age", "the author's account is {:,.0f} days old".format),
        Measure("verified", lambda verified: f"the author is {'' if verified else 'not '}verified"),
        Measure("their followers", "a typical replier has {:,.0f} followers".format),
        Measure("their age", "a typical replier's account is {:,.0f} days old".format),
    ),
    _structure,
)
