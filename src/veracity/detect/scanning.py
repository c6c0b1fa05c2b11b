"""Scanning a stream of posts, with near-identical ones grouped if asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from veracity.detect.model import LONGEST_POST, Model
from veracity.detect.prompting.triage import Triage
from veracity.detect.repeats import comparable
from veracity.detect.threads.sketch import sketch
from veracity.measure.copies import near_copies
from veracity.records.posts import Finding, Post
from veracity.records.rows import Failure, Row

_THREADS = 256  # in a batch


@dataclass(frozen=True, slots=True)
class Member:
    """A post with its campaign, which is named after its first post."""

    post: Post
    campaign: str
    size: int

    @property
    def id(self) -> str:
        return self.post.id


class Campaigns:
    """Found in a pass of their own, since a campaign's size is known only at the end."""

    def __init__(self, posts: Iterable[Post | Failure]) -> None:
        self._firsts = near_copies(
            comparable(post) if isinstance(post, Post) and len(post.text) <= LONGEST_POST else "" for post in posts
        )
        self._sizes = np.bincount(self._firsts)
        self.posts, self.count = len(self._firsts), int((self._sizes > 1).sum())

    def members(self, posts: Iterable[Post | Failure]) -> Iterator[Member | Failure]:
        """Takes the same posts again."""
        names: dict[int, str] = {}
        for first, post in zip(map(int, self._firsts), posts, strict=True):
            if isinstance(post, Failure):
                yield post
            else:
                size = int(self._sizes[first])
                yield Member(post, names.setdefault(first, post.id) if size > 1 else post.id, size)


@dataclass(frozen=True, slots=True)
class Scanner:
    model: Model
    explain: bool
    triage: Triage | None = None

    @property
    def batch_size(self) -> int:
        if self.triage:  # about one batch of the language model's
            return (
                min(
                    _THREADS,
                    self.triage.large.detector.batch_size * -(-self.triage.posts // max(self.triage.referred, 1)),
                )
                or 1
            )
        return (
            min(self.model.detector.batch_size, _THREADS) if self.model.card.threads else self.model.detector.batch_size
        )

    def __call__(self, items: Sequence[Post | Member]) -> list[Finding | Failure]:
        found = (self.triage or self.model).findings(list(map(_post, items)), self.explain)
        for item, finding in zip(items, found, strict=True):
            if isinstance(item, Member) and isinstance(finding, Finding):
                finding.campaign, finding.campaign_size = item.campaign, item.size
        return found

    def rows(self, items: Sequence[Post | Member], keep: Sequence[str], trees: bool) -> list[Row | Failure]:
        """Findings with these columns after the text, and with a sketch of each thread that is not cleared."""
        fields = Finding.__slots__
        names = {name: f"input {name}" if name in (*fields, "failure") else name for name in keep}

        def row(post: Post, found: Finding) -> Row:
            kept: Row = {shown: (post.features or {})[name] for name, shown in names.items()}
            if trees and found.replies and found.flagged is not False:
                kept["tree"] = sketch(self.model.window.cut(post))
            return {"id": found.id, "text": found.text} | kept | {field: getattr(found, field) for field in fields}

        pairs = zip(map(_post, items), self(items), strict=True)
        return [found if isinstance(found, Failure) else row(post, found) for post, found in pairs]


def _post(item: Post | Member) -> Post:
    return item.post if isinstance(item, Member) else item
