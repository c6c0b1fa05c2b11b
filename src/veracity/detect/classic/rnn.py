"""Word embeddings and a bidirectional LSTM, learned from the lesson alone."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor, nn

from veracity.detect.classic.cleaning import texts_of
from veracity.detect.classic.pulls import Spans, token_pulls
from veracity.detect.classic.reading import Frame, Pieces, Reader
from veracity.detect.classic.storage import load_facts, load_weights, save_network
from veracity.detect.classic.terms import commonest, in_blocks, look_up
from veracity.detect.classic.training import Clock, Recipe, chances, seeded, train
from veracity.detect.protocol import Detector, Explained, Lesson
from veracity.detect.settings import Settings
from veracity.measure.scores import Floats
from veracity.records.posts import Post
from veracity.records.rows import Row
from veracity.text.tokens import Tokens

_MOST_WORDS = 30_000
_WIDTH = 64
_RATE = 5e-3
_WORD_DROPOUT = 0.2
_RECIPE = Recipe(epochs=10, least_steps=100, batch=32)
_FRAME = Frame(size=256, load=32_768)
_FILE = "words.safetensors"


class _Recurrent(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(words + 1, _WIDTH)
        nn.init.normal_(self.embeddings.weight, std=0.1)
        # One for each direction, with the padding last in both: several times faster than packed sequences.
        self.onward = nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        self.backward = nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        self.dropout = nn.Dropout(0.3)

    def forward(self, words: Tensor, mask: Tensor, gains: Tensor | None) -> Tensor:
        if self.training:  # this also teaches it what to make of an unknown word
            words = words * (torch.rand(words.shape, device=words.device) > _WORD_DROPOUT)
        vectors = self.dropout(self.embeddings(words)) * (1 if gains is None else gains)
        mirror = (mask.sum(1, keepdim=True) - mask.cumsum(1))[:, :, None].expand_as(vectors)
        return torch.cat([self.onward(vectors)[0], self.backward(vectors.gather(1, mirror))[0].gather(1, mirror)], 2)


class Rnn(Detector):
    most_folds = 1

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def fit(self, lesson: Lesson) -> None:
        clock = Clock.share(self)
        texts = texts_of(lesson.posts, self.settings.clean)
        self._vocabulary, _ = commonest(np.concatenate([tokens.hashes for tokens in in_blocks(texts)]), _MOST_WORDS)
        pieces = self._pieces(texts)
        with seeded(self.settings.seed):
            self._build(lesson.classes)
            report = train(
                self._reader,
                [(self._reader, _RATE)],
                lambda rows: self._reader([pieces[row] for row in rows]),
                lesson,
                _RECIPE,
                clock,
                self.settings.epochs,
                np.array([len(text) for text in pieces]),
            )
        self._facts: Row = {"words": len(self._vocabulary), "classes": lesson.classes} | report

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        with torch.no_grad():
            return chances(self._reader(self._pieces(texts_of(posts, self.settings.clean))))

    def explain(self, posts: Sequence[Post]) -> Explained:
        texts, tokens = texts_of(posts, self.settings.clean), Tokens(texts_of(posts))
        scores, pulls = self._reader.explain(self._pieces(texts), traced=True)
        return Explained(chances(scores), tokens, token_pulls(tokens, Spans.of(Tokens(texts)), pulls))

    def describe(self) -> Row:
        return self._facts

    def save(self, folder: Path) -> None:
        save_file({"vocabulary": self._vocabulary}, folder / _FILE)
        save_network(folder, self._reader, self._facts)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector = cls(settings)
        detector._vocabulary, detector._facts = load_file(folder / _FILE)["vocabulary"], load_facts(folder)
        with seeded(settings.seed):
            detector._build(detector._facts["classes"])
        load_weights(folder, detector._reader)
        return detector

    def _build(self, classes: int) -> None:
        self._reader = Reader(_Recurrent(len(self._vocabulary)), _FRAME, 2 * _WIDTH, classes)

    def _pieces(self, texts: Sequence[str]) -> list[Pieces]:
        found = []
        for tokens in in_blocks(texts):
            words = look_up(self._vocabulary, tokens.hashes).astype(np.int32)
            found += [words[start:end] for start, end in pairwise(tokens.firsts)]
        return found
