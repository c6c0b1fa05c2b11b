"""What every signal does."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from veracity.detect.protocol import Factor, Lesson
from veracity.detect.signals.ridge import Ridge
from veracity.measure.scores import Floats
from veracity.records.posts import Post
from veracity.text.tokens import Tokens


@dataclass(frozen=True, slots=True)
class Reading:
    scores: Floats  # [post, class]
    pulls: Floats | None = None  # [token, class]
    factors: Sequence[Factor] = ()


class Signal(Protocol):
    @property
    def name(self) -> str:
        """For the card."""

    def fit(self, lesson: Lesson) -> Ridge:
        """Returns the problem that it solved, so that folds can be scored without reading the posts again."""

    def read(self, posts: Sequence[Post], tokens: Tokens, explain: bool) -> Reading: ...

    def save(self, stem: Path) -> None: ...

    @classmethod
    def load(cls, stem: Path) -> Self: ...
