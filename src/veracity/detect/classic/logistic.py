"""Logistic regression on TF-IDF."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from veracity.detect.classic.cleaning import texts_of
from veracity.detect.classic.terms import Tfidf
from veracity.detect.protocol import Detector, Explained, Lesson
from veracity.detect.settings import Settings
from veracity.measure.blending import softmax
from veracity.measure.scores import Floats
from veracity.records.posts import Post
from veracity.records.rows import Row
from veracity.text.tokens import Tokens

_MOST_TERMS = 500_000
_FREEDOM = 10.0  # the inverse of the penalty on the weights
_NEVER_SEEN = -20.0  # the score of a class with no posts
_FILE = "logistic.safetensors"


class Logistic(Detector):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def fit(self, lesson: Lesson) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        lesson.progress("Training", 0, None)
        texts = texts_of(lesson.posts, self.settings.clean)
        self._tfidf = Tfidf.learn(texts, _MOST_TERMS)
        seen = np.unique(lesson.labels)
        self._weights = np.zeros((self._tfidf.width, lesson.classes))
        self._bias = np.full(lesson.classes, _NEVER_SEEN)
        self._bias[seen] = 0
        if len(seen) == 1:
            return
        model = LogisticRegression(C=_FREEDOM, max_iter=300)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(self._tfidf.matrix(texts), lesson.labels, lesson.class_weights[lesson.labels])
        scored = seen[-len(model.coef_) :]  # of two classes, only the second has weights
        self._weights[:, scored], self._bias[scored] = model.coef_.T, model.intercept_

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        return self._chances(self._tfidf.matrix(texts_of(posts, self.settings.clean)))

    def explain(self, posts: Sequence[Post]) -> Explained:
        texts, tokens = texts_of(posts, self.settings.clean), Tokens(texts_of(posts))
        matrix = self._tfidf.matrix(texts)
        pulls = matrix.data[:, None] * self._weights[matrix.indices]
        return Explained(self._chances(matrix), tokens, self._tfidf.token_pulls(tokens, texts, pulls))

    def describe(self) -> Row:
        return {"terms": self._tfidf.width - 1}

    def save(self, folder: Path) -> None:
        self._tfidf.save(folder)
        save_file({"weights": self._weights, "bias": self._bias}, folder / _FILE)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector, saved = cls(settings), load_file(folder / _FILE)
        detector._tfidf, detector._weights, detector._bias = Tfidf.load(folder), saved["weights"], saved["bias"]
        return detector

    def _chances(self, matrix: csr_array) -> Floats:
        return softmax(matrix @ self._weights + self._bias)
