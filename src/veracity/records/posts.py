"""Posts, with and without labels, and what a scan says of one."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import Struct

from veracity.records.matches import Match
from veracity.records.rows import Failure


class Author(Struct, frozen=True, gc=False):
    """An account as it stood when it posted. What an export does not say is None."""

    id: str | None = None
    followers: int | None = None
    following: int | None = None
    verified: bool | None = None
    age_days: float | None = None


class Reply(Struct, frozen=True, gc=False):
    id: str
    parent: int  # the position of an earlier reply in the thread, or -1 for the post itself
    text: str = ""  # empty for a share, and for a reply that was deleted
    delay: float | None = None  # seconds after the post, never negative
    author: Author | None = None


@dataclass(frozen=True, slots=True)
class Post:
    """A post is a thread with no replies."""

    id: str
    text: str
    features: Mapping[str, str] | None = None  # the cells of the other columns that the user named
    author: Author | None = None
    replies: tuple[Reply, ...] = ()


@dataclass(frozen=True, slots=True)
class LabelledPosts:
    """Each list has an entry for each post."""

    posts: list[Post]
    labels: list[str]
    files: list[str]  # where each post was read; "" for rows given from Python
    events: list[str] | None = None  # "" where a post has none
    times: list[datetime.datetime | None] | None = None  # in UTC
    columns: dict[str, list[str]] = field(default_factory=dict)  # all but the text and label, for the leak checks
    roles: dict[str, str] = field(default_factory=dict)  # the column that was read as "text", "label", "id", ...
    skipped: list[Failure] = field(default_factory=list)  # rows with no text or no label
    notes: list[str] = field(default_factory=list)  # what the user should know about how the files were read

    def take(self, rows: Sequence[int]) -> "LabelledPosts":
        return replace(
            self,
            posts=[self.posts[row] for row in rows],
            labels=[self.labels[row] for row in rows],
            files=[self.files[row] for row in rows],
            events=self.events and [self.events[row] for row in rows],
            times=self.times and [self.times[row] for row in rows],
            columns={name: [cells[row] for row in rows] for name, cells in self.columns.items()},
        )


class Reason(Struct, gc=False):  # a scan makes millions, on which the garbage collector would spend a third of its time
    """A word, column or measure that pulled toward `label`, or a labelled example that the post resembles.

    In a thread, `statement` is a measure of the post, and `spread` one of its replies, shape or accounts. A `reply` has
    its stance for a label. `reasoning` is what a language model wrote before it gave `label`.
    """

    kind: Literal["word", "column", "statement", "spread", "reply", "example", "reasoning"]
    text: str
    label: str
    weight: float  # the pull in log-odds; for an example, the likeness from 0 to 1; for reasoning, the probability
    id: str | None = None  # of the example or reply


@dataclass(slots=True)
class Finding:
    id: str
    text: str
    label: str
    confidence: float  # the probability of `label`
    risk: float | None  # the probability of the flagged labels; None when there are none
    flagged: bool | None
    unsure: bool
    explanation: str
    nearest_example: str | None  # its label and text
    probabilities: dict[str, float]
    reasons: list[Reason]
    model: str
    replies: int | None = None  # how many, with shares, a model of threads was given
    campaign: str | None = None  # the id of the first near-identical post
    campaign_size: int | None = None


@dataclass(slots=True)
class MatchedFinding(Finding):
    """What a scan with evidence says. A post that was not looked up has no `matches`."""

    best_match: str | None = None  # in one line, for a table; or why the post could not be looked up
    matches: tuple[Match, ...] | None = None
    versions: dict[str, str] | None = None  # of the evidence, and of the models that matched it
