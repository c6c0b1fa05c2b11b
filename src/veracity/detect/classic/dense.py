"""A feed-forward network on TF-IDF."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from veracity.detect.classic.cleaning import texts_of
from veracity.detect.classic.sparse import OnTerms, SparseLinear, entries, entry_pulls
from veracity.detect.classic.terms import Tfidf
from veracity.detect.classic.training import Clock, Recipe, chances, seeded, train
from veracity.detect.protocol import Explained, Lesson
from veracity.measure.scores import Floats
from veracity.models.hardware import device
from veracity.records.posts import Post
from veracity.text.tokens import Tokens

_MOST_TERMS = 50_000
_WIDTH = 64
_RATE = 1e-2
# With the usual epsilon, a stray term moves as fast as a telling one and drowns a rare class.
_RECIPE = Recipe(epochs=12, least_steps=120, batch=64, epsilon=1e-3)
_MOST_STEPS = 500  # in an epoch: each step updates every term's weights, so a large lesson takes larger batches


class _Network(nn.Module):
    def __init__(self, terms: int, classes: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.5)  # of terms, or a rare class is learned by heart
        self.first = SparseLinear(terms, _WIDTH)
        self.rest = nn.Sequential(
            nn.ReLU(), nn.Dropout(0.5), nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, classes)
        )
        self.to(device()).eval()

    def forward(self, matrix: csr_array, values: Tensor | None = None) -> Tensor:
        values = self.dropout(entries(matrix) if values is None else values)
        scores: Tensor = self.rest(self.first(matrix, values))
        return scores


class Dense(OnTerms[_Network]):
    _build = _Network

    def fit(self, lesson: Lesson) -> None:
        clock = Clock.share(self)
        texts = texts_of(lesson.posts, self.settings.clean)
        self._tfidf = Tfidf.learn(texts, _MOST_TERMS)
        matrix = self._tfidf.matrix(texts)
        recipe = replace(_RECIPE, batch=max(_RECIPE.batch, len(texts) // _MOST_STEPS))
        with seeded(self.settings.seed):
            self._network = network = _Network(self._tfidf.width, lesson.classes)
            report = train(
                network,
                [(network, _RATE)],
                lambda rows: network(matrix[rows]),
                lesson,
                recipe,
                clock,
                self.settings.epochs,
            )
        self._facts = {"terms": self._tfidf.width - 1, "classes": lesson.classes} | report

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        with torch.no_grad():
            return chances(self._network(self._tfidf.matrix(texts_of(posts, self.settings.clean))))

    def explain(self, posts: Sequence[Post]) -> Explained:
        """Gradient times input."""
        texts, tokens = texts_of(posts, self.settings.clean), Tokens(texts_of(posts))
        matrix = self._tfidf.matrix(texts)
        probabilities, pulls = entry_pulls(matrix, partial(self._network, matrix))
        return Explained(probabilities, tokens, self._tfidf.token_pulls(tokens, texts, pulls))
