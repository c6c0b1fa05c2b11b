"""`majority` and `random`: what a detector has to beat."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from veracity.detect.protocol import Detector, Explained, Lesson
from veracity.detect.settings import Settings
from veracity.measure.scores import Floats
from veracity.records.posts import Post
from veracity.records.rows import Row
from veracity.text.tokens import Tokens


class Majority(Detector):
    """Gives every post the shares of the labels."""

    calibrated: ClassVar[bool] = True

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._shares = np.empty(0)

    def fit(self, lesson: Lesson) -> None:
        self._shares = np.bincount(lesson.labels, minlength=lesson.classes) / len(lesson.labels)

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        return np.tile(self._shares, (len(posts), 1))

    def explain(self, posts: Sequence[Post]) -> Explained:
        tokens = Tokens([post.text for post in posts])
        return Explained(self.probabilities(posts), tokens, np.zeros((len(tokens), len(self._shares))))

    def describe(self) -> Row:
        return {}

    def save(self, folder: Path) -> None:
        (folder / "shares.json").write_text(json.dumps(self._shares.tolist()), "utf-8")

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector = cls(settings)
        detector._shares = np.array(json.loads((folder / "shares.json").read_bytes()))
        return detector


class Random(Majority):
    """Picks any label as often as any other, and the same one for the same text and seed."""

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        classes = len(self._shares)
        draws = [int.from_bytes(sha256(f"{self.settings.seed} {post.text}".encode()).digest()) for post in posts]
        return (1 + np.eye(classes)[[draw % classes for draw in draws]] / 100) / (classes + 1 / 100)
