"""A feed-forward network on TF-IDF."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from veracity.detect.classic.cleaning import texts_of
from veracity.detect.classic.storage import load_facts, load_weights, save_network
from veracity.detect.classic.terms import Tfidf
from veracity.detect.classic.training import Clock, Recipe, chances, seeded, train
from veracity.detect.protocol import Detector, Explained, Lesson
from veracity.detect.settings import Settings
from veracity.measure.scores import Floats
from veracity.models.hardware import device
from veracity.records.posts import Post
from veracity.records.rows import Row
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
        self.first = nn.EmbeddingBag(terms, _WIDTH, mode="sum", include_last_offset=True)  # a sparse linear layer
        nn.init.normal_(self.first.weight, std=0.01)
        self.rest = nn.Sequential(
            nn.ReLU(), nn.Dropout(0.5), nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, classes)
        )
        self.to(device()).eval()

    def forward(self, matrix: csr_array, values: Tensor | None = None) -> Tensor:
        columns, bounds = (torch.tensor(part, device=device()).long() for part in (matrix.indices, matrix.indptr))
        values = self.dropout(_values(matrix) if values is None else values)
        scores: Tensor = self.rest(self.first(columns, bounds, values))
        return scores


class Dense(Detector):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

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
        self._facts: Row = {"terms": self._tfidf.width - 1, "classes": lesson.classes} | report

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        with torch.no_grad():
            return chances(self._network(self._tfidf.matrix(texts_of(posts, self.settings.clean))))

    def explain(self, posts: Sequence[Post]) -> Explained:
        """Gradient times input."""
        texts, tokens = texts_of(posts, self.settings.clean), Tokens(texts_of(posts))
        matrix = self._tfidf.matrix(texts)
        values = _values(matrix).requires_grad_()
        with torch.enable_grad():
            scores = self._network(matrix, values)
            slopes = [torch.autograd.grad(total, values, retain_graph=True)[0] for total in scores.sum(0)]
        pulls = matrix.data[:, None] * torch.stack(slopes, 1).cpu().numpy()
        return Explained(chances(scores), tokens, self._tfidf.token_pulls(tokens, texts, pulls))

    def describe(self) -> Row:
        return self._facts

    def save(self, folder: Path) -> None:
        self._tfidf.save(folder)
        save_network(folder, self._network, self._facts)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector = cls(settings)
        detector._tfidf, detector._facts = Tfidf.load(folder), load_facts(folder)
        with seeded(settings.seed):
            detector._network = _Network(detector._tfidf.width, detector._facts["classes"])
        load_weights(folder, detector._network)
        return detector


def _values(matrix: csr_array) -> Tensor:
    return torch.tensor(matrix.data, dtype=torch.float32, device=device())
