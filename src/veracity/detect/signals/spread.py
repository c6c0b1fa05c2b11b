"""Measures of a thread, each by its rank among the labelled threads. One that is not known pulls nowhere."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from veracity.detect.protocol import Factor, Lesson
from veracity.detect.signals.ranks import knots_of, places_among
from veracity.detect.signals.ridge import Ridge, by_class
from veracity.detect.signals.signal import Reading
from veracity.detect.threads.measures import STANCE, STATEMENT, STRUCTURE, Measures
from veracity.measure.scores import Floats
from veracity.records.posts import Post
from veracity.text.tokens import Tokens

_KNOTS = 6
_PENALTIES = (10.0, 100.0, 1000.0)


class _Measured:
    measures: ClassVar[Measures]

    def __init__(self) -> None:
        # By the measure's name, so that a saved model is unmoved by measures that are added later.
        self._knots: dict[str, list[float]] = {}
        self._centres: dict[str, list[float]] = {}
        self._weights = np.empty((0, 0))

    @property
    def name(self) -> str:
        return self.measures.title

    def fit(self, lesson: Lesson) -> Ridge:
        lesson.progress(f"Measuring {self.name}", 0, None)
        values = self._values(lesson.posts)
        for name, own in values.items():
            known = own[~np.isnan(own)]
            if len(knots := knots_of(known, _KNOTS)) > 1:
                self._knots[name], self._centres[name] = knots, _shares(knots, known).mean(0).tolist()
        matrix = np.hstack([np.zeros((len(lesson.posts), 0)), *self._features(values)]).astype(np.float32)
        ridge = Ridge(matrix, lesson.labels, lesson.classes, _PENALTIES[0]).tuned(_PENALTIES, lesson.folds(0))
        self._weights = by_class(ridge.solve()[0])
        return ridge

    def read(self, posts: Sequence[Post], tokens: Tokens, explain: bool) -> Reading:
        values, phrases = self._values(posts), {each.name: each.phrase for each in self.measures.measures}
        scores, factors, start = np.zeros((len(posts), self._weights.shape[1])), [], 0
        for name, features in zip(self._knots, self._features(values), strict=True):
            pulls = features @ self._weights[start : (start := start + features.shape[1])]
            scores += pulls
            if explain:
                factors.append(Factor(self.measures.kind, list(map(phrases[name], values[name].tolist())), pulls))
        return Reading(scores, None, factors)

    def save(self, stem: Path) -> None:
        saved = [self._knots, self._centres, self._weights.tolist(), self._weights.shape]
        stem.with_suffix(".json").write_text(json.dumps(saved), "utf-8")

    @classmethod
    def load(cls, stem: Path) -> Self:
        signal = cls()
        signal._knots, signal._centres, weights, shape = json.loads(stem.with_suffix(".json").read_bytes())
        signal._weights = np.reshape(weights, shape)
        return signal

    def _values(self, posts: Sequence[Post]) -> dict[str, Floats]:
        table = np.array([self.measures.take(post) for post in posts], np.float64)
        return {each.name: column for each, column in zip(self.measures.measures, table.T, strict=True)}

    def _features(self, values: dict[str, Floats]) -> Iterator[Floats]:
        return (
            np.nan_to_num(_shares(knots, values[name]) - self._centres[name]) for name, knots in self._knots.items()
        )


class Statement(_Measured):
    measures = STATEMENT


class Stances(_Measured):
    measures = STANCE


class Structure(_Measured):
    measures = STRUCTURE


def _shares(knots: list[float], numbers: Floats) -> Floats:
    return np.asarray(np.maximum(1 - np.abs(places_among(knots, numbers)[:, None] - np.arange(len(knots))), 0))
