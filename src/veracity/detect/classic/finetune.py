"""A pretrained encoder under a linear head: trained as a whole, or with the encoder left as it is."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from veracity.detect.classic.cleaning import texts_of
from veracity.detect.classic.pretrained import Pretrained
from veracity.detect.classic.pulls import token_pulls
from veracity.detect.classic.reading import Head, Pieces, Reader
from veracity.detect.classic.storage import load_facts, load_weights, save_network
from veracity.detect.classic.training import Clock, Recipe, chances, seeded, train
from veracity.detect.language import mostly_english
from veracity.detect.protocol import Detector, Explained, Lesson
from veracity.detect.settings import Settings
from veracity.measure.folds import Fold
from veracity.measure.scores import Codes, Floats
from veracity.models.hardware import device
from veracity.models.hub import model_version
from veracity.records.posts import Post
from veracity.records.rows import Row
from veracity.text.tokens import Tokens

ENGLISH = "FacebookAI/roberta-base"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"

_WHOLE = Recipe(epochs=4, least_steps=60, batch=16)
_HEAD_ONLY = Recipe(epochs=30, least_steps=300, batch=64)
_BLOCK = 256  # posts encoded between looks at the clock


class _Encoded(Detector):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._facts: Row = {}

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        with torch.no_grad():
            return chances(self._reader(self._pieces(posts)))

    def explain(self, posts: Sequence[Post]) -> Explained:
        texts, tokens = texts_of(posts, self.settings.clean), Tokens(texts_of(posts))
        scores, pulls = self._reader.explain(self._encoder.pieces(texts), traced=isinstance(self, Finetuned))
        return Explained(chances(scores), tokens, token_pulls(tokens, self._encoder.spans(texts), pulls))

    def describe(self) -> Row:
        return self._facts

    def save(self, folder: Path) -> None:
        self._encoder.save(folder)
        save_network(folder, self._reader.head, self._facts)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector = cls(settings)
        detector._facts = load_facts(folder)
        detector._build(Pretrained.load(folder), detector._facts["classes"])
        load_weights(folder, detector._reader.head)
        return detector

    def _begin(self, lesson: Lesson) -> None:
        self._name = self.settings.encoder or (ENGLISH if mostly_english(texts_of(lesson.posts)) else MULTILINGUAL)
        lesson.progress("Loading the encoder", 0, None)
        self._build(Pretrained.named(self._name), lesson.classes)
        self._facts = {"encoder": model_version(self._name), "classes": lesson.classes}

    def _build(self, encoder: Pretrained, classes: int) -> None:
        self._encoder = encoder
        self._reader = Reader(encoder, encoder.frame, encoder.width, classes)

    def _pieces(self, posts: Sequence[Post]) -> list[Pieces]:
        return self._encoder.pieces(texts_of(posts, self.settings.clean))


class Finetuned(_Encoded, Detector):
    most_folds = 1

    def fit(self, lesson: Lesson) -> None:
        clock = Clock.share(self)
        with seeded(self.settings.seed):
            self._begin(lesson)
            texts = self._pieces(lesson.posts)
            # Most of a multilingual model's weights are here, and a lesson touches few of them.
            self._encoder.model.get_input_embeddings().requires_grad_(False)
            # The usual 3e-5 for a base model; narrower ones need more, and wider ones less.
            rate = min(1e-3, 3e-5 * (768 / self._encoder.width) ** 1.5)
            self._facts |= train(
                self._reader,
                [(self._encoder, rate), (self._reader.head, 1e-3)],
                lambda rows: self._reader([texts[row] for row in rows]),
                lesson,
                _WHOLE,
                clock,
                self.settings.epochs,
                np.array([len(text) for text in texts]),
            )

    def held_out(self, lesson: Lesson, folds: Sequence[Fold]) -> Floats:
        """With the same encoder, though a fold by itself might call for another."""
        return Detector.held_out(Finetuned(replace(self.settings, encoder=self._name)), lesson, folds)


class Frozen(_Encoded, Detector):
    """If the budget ends before every post is encoded, it learns from, and is measured on, those that are."""

    def fit(self, lesson: Lesson) -> None:
        clock = Clock.of(self, 0.8)
        with seeded(self.settings.seed):
            self._begin(lesson)
        self._vectors: dict[str, Tensor] = {}
        order = _classes_in_turn(lesson.labels, self.settings.seed)
        for start in range(0, len(order), _BLOCK):
            self._encode(lesson.take(order[start : start + _BLOCK]).posts)
            lesson.progress("Encoding", min(start + _BLOCK, len(order)), len(order))
            if not clock.left:
                break
        self._unread = {post.text for post in lesson.posts} - self._vectors.keys()
        read = self._read(lesson, np.arange(len(order)))
        self._reader.head, report = self._fit_head(lesson.take(read))
        self._facts |= report | {"posts_read": len(read)}

    def held_out(self, lesson: Lesson, folds: Sequence[Fold]) -> Floats:
        found = np.full((len(lesson.posts), lesson.classes), np.nan)
        for fold in folds[-self.most_folds :]:
            learned, tested = self._read(lesson, fold.train), self._read(lesson, fold.test)
            if len(learned) and len(tested):
                head, _ = self._fit_head(lesson.take(learned))
                found[tested] = chances(head(self._encode(lesson.take(tested).posts)))
        return found

    def _read(self, lesson: Lesson, rows: Codes) -> Codes:
        return rows[[lesson.posts[row].text not in self._unread for row in rows]]

    @torch.no_grad()
    def _encode(self, posts: Sequence[Post]) -> Tensor:
        new = {post.text: post for post in posts if post.text not in self._vectors}
        self._vectors.update(zip(new, self._reader.means(self._pieces(list(new.values()))), strict=True))
        return torch.stack([self._vectors[post.text] for post in posts])

    def _fit_head(self, lesson: Lesson) -> tuple[Head, Row]:
        vectors = self._encode(lesson.posts)
        head = Head(self._encoder.width, lesson.classes).to(device())
        head.centre.copy_(vectors.mean(0))
        head.spread.copy_(vectors.std(0, correction=0).clamp(min=1e-2))
        clock = Clock.of(self, 0.2 / (1 + self.most_folds))
        with seeded(self.settings.seed):
            rates = [(head, 1 / self._encoder.width)]
            report = train(
                head, rates, lambda rows: head(vectors[rows]), lesson, _HEAD_ONLY, clock, self.settings.epochs
            )
        return head, report


def _classes_in_turn(labels: Codes, seed: int) -> Codes:
    """A random order of the rows, any beginning of which is as balanced as it can be."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    ranks = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return order[np.argsort(ranks, kind="stable")]
