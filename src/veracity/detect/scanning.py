"""Scanning a stream of posts, with near-identical ones grouped if asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from veracity.detect.model import LONGEST_POST, Model
from veracity.detect.prompting.triage import Triage
from veracity.detect.protocol import Progress, silent
from veracity.detect.repeats import comparable
from veracity.detect.threads.sketch import sketch
from veracity.measure.copies import near_copies
from veracity.records.errors import InputError
from veracity.records.matches import LIKELY
from veracity.records.posts import Finding, MatchedFinding, Post
from veracity.records.rows import Failure, Row

if TYPE_CHECKING:
    from veracity.evidence.matching.matcher import Matcher
    from veracity.evidence.matching.search import Where

_THREADS = 256  # in a batch
_MATCHED = 64  # posts in a batch, when any of them may be looked up
_FIELDS = [field.name for field in fields(Finding)]
_MATCHED_FIELDS = [field.name for field in fields(MatchedFinding)]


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
    matcher: "Matcher | None" = None

    @property
    def batch_size(self) -> int:
        return min(self._labelled_at_once, _MATCHED) if self.matcher else self._labelled_at_once

    @property
    def _labelled_at_once(self) -> int:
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
        return _with_matches(found, self.matcher) if self.matcher else found

    def rows(self, items: Sequence[Post | Member], keep: Sequence[str], trees: bool) -> list[Row | Failure]:
        """Findings with these columns after the text, and with a sketch of each thread that is not cleared."""
        own = _MATCHED_FIELDS if self.matcher else _FIELDS
        names = {name: f"input {name}" if name in (*own, "failure") else name for name in keep}

        def row(post: Post, found: Finding) -> Row:
            kept: Row = {shown: (post.features or {})[name] for name, shown in names.items()}
            if trees and found.replies and found.flagged is not False:
                kept["tree"] = sketch(self.model.window.cut(post))
            return {"id": found.id, "text": found.text} | kept | {field: getattr(found, field) for field in own}

        pairs = zip(map(_post, items), self(items), strict=True)
        return [found if isinstance(found, Failure) else row(post, found) for post, found in pairs]


def scan_matcher(
    evidence: "Where", min_score: float | None, files: Iterable[Path], progress: Progress = silent
) -> "Matcher | None":
    """Most posts of a feed were never fact-checked, so a scan leaves out the mere leads unless they are asked for."""
    if not evidence:
        if min_score is not None:
            raise InputError("--min-score is for --evidence.")
        return None
    from veracity.evidence.matching.matcher import Matcher

    return Matcher(evidence, LIKELY if min_score is None else min_score, files, progress)


def _with_matches(found: list[Finding | Failure], matcher: "Matcher") -> list[Finding | Failure]:
    """Looks up the flagged posts, or all of them when no label means risk."""
    widened = [
        each if isinstance(each, Failure) else MatchedFinding(*(getattr(each, name) for name in _FIELDS))
        for each in found
    ]
    wanted = [each for each in widened if isinstance(each, MatchedFinding) and each.flagged is not False]
    for finding, result in zip(wanted, matcher([Post(each.id, each.text) for each in wanted]), strict=True):
        if isinstance(result, Failure):  # the label still stands
            finding.best_match = result.failure
        else:
            finding.best_match, finding.matches, finding.versions = result.best_match, result.matches, result.versions
    return list(widened)


def _post(item: Post | Member) -> Post:
    return item.post if isinstance(item, Member) else item
