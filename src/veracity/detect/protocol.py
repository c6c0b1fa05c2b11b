"""What every detector does. Training, calibration, reasons and scanning are written once, against this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

from veracity.detect.settings import Settings
from veracity.measure.folds import FOLDS, Fold, event_folds, random_folds
from veracity.measure.scores import Codes, Floats
from veracity.records.errors import ReplyError
from veracity.records.posts import Post, Reason
from veracity.records.rows import Row
from veracity.text.tokens import Tokens

Progress = Callable[[str, int, int | None], None]  # takes a stage, how much of it is done, and its size if known


def silent(stage: str, done: int, total: int | None) -> None:
    """Shows no progress."""


@dataclass(frozen=True, slots=True)
class Lesson:
    """What a detector learns from. A class may have few posts here, or none."""

    posts: Sequence[Post]
    labels: Codes
    classes: int
    families: Codes  # near-copies share a number, and belong on one side of any split
    progress: Progress = silent
    events: Codes | None = None  # given when the model is meant for events that it has not seen

    def take(self, rows: Codes) -> "Lesson":
        posts = [self.posts[row] for row in rows.tolist()]
        events = None if self.events is None else self.events[rows]
        return replace(self, posts=posts, labels=self.labels[rows], families=self.families[rows], events=events)

    def folds(self, seed: int, count: int = FOLDS) -> list[Fold]:
        """The folds to tune on."""
        by_event = [] if self.events is None else event_folds(self.events, self.families, count)
        return by_event or random_folds(self.labels, self.families, seed, count)

    @property
    def class_weights(self) -> Floats:
        """Under these, every class counts as much as any other, and the mean post counts 1."""
        counts = np.bincount(self.labels, minlength=self.classes)
        return np.asarray(len(self.labels) / np.count_nonzero(counts) / np.maximum(counts, 1))


class Factor(NamedTuple):
    """Something beside the text that pulled."""

    kind: Literal["column", "statement", "spread"]
    phrases: list[str]  # for each post, when it is being explained
    pulls: Floats  # [post, class]


class Account(NamedTuple):
    """What a detector that has no pulls says of one post."""

    explanation: str
    reasons: list[Reason]
    unsure: bool


@dataclass(frozen=True, slots=True)
class Explained:
    """A pull is what something added to each class's score, in log-odds. Only differences between classes matter."""

    probabilities: Floats  # [post, class]
    tokens: Tokens  # of the posts' texts
    pulls: Floats  # [token, class]
    factors: Sequence[Factor] = ()
    accounts: Sequence[Account | ReplyError] = ()


class Detector(Protocol):
    """A post's result must not depend on the other posts in its batch. Texts are tidy and never empty."""

    settings: Settings
    most_folds: ClassVar[int] = 5  # with 1, the model that is measured on that fold is the one that is kept
    calibrated: ClassVar[bool] = False  # whether its probabilities are to be taken as they are
    most_tested: ClassVar[int | None] = None  # held-out posts, where each is costly
    gives_accounts: ClassVar[bool] = False  # and may fail on a post, whose probabilities are then NaN
    batch_size: ClassVar[int] = 256  # posts between a scan's checkpoints

    def __init__(self, settings: Settings) -> None: ...

    def fit(self, lesson: Lesson) -> None: ...

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        """[post, class]."""

    def explain(self, posts: Sequence[Post]) -> Explained: ...

    def describe(self) -> Row:
        """For the model's card: what was fitted or chosen, as a few plain values."""

    def save(self, folder: Path) -> None:
        """Writes JSON and safetensors into an empty folder."""

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self: ...

    def held_out(self, lesson: Lesson, folds: Sequence[Fold]) -> Floats:
        """After `fit`: each post's probabilities from a model that never saw it. NaN where no fold tests a post."""
        found = np.full((len(lesson.posts), lesson.classes), np.nan)
        for fold in folds[-self.most_folds :]:
            trial = type(self)(self.settings)
            trial.fit(lesson.take(fold.train))
            found[fold.test] = trial.probabilities(lesson.take(fold.test).posts)
        return found

    def forget_lesson(self) -> None:
        """Frees whatever was kept for `held_out`."""
        return
