"""Posts, with and without labels, and what a scan says of one."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import Struct

from veracity.records.rows import Failure


@dataclass(frozen=True, slots=True)
class Post:
    id: str
    text: str
    features: Mapping[str, str] | None = None  # the cells of the other columns that the user named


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
    """A word or a column that pulled toward `label`, or a labelled example that the post resembles."""

    kind: Literal["word", "column", "example"]
    text: str
    label: str
    weight: float  # the pull in log-odds; for an example, the likeness from 0 to 1
    id: str | None = None  # of the example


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
    campaign: str | None = None  # the id of the first near-identical post
    campaign_size: int | None = None
