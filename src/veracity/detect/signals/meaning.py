"""Meaning and style: kernel ridge regression on the mean token vector of a frozen encoder."""

import json
import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from veracity.detect.protocol import Lesson
from veracity.detect.signals.ridge import Ridge, Singles, by_class
from veracity.detect.signals.signal import Reading
from veracity.models.hub import pinned
from veracity.records.posts import Post
from veracity.text.tokens import Tokens, batches

if TYPE_CHECKING:
    from veracity.models.token_vectors import TokenEncoder, TokenVectors

_SHARPNESS, _PENALTY = 3.0, 0.2
_BROAD, _BROAD_PENALTIES = 1.0, (1.0, 4.0, 16.0, 64.0)  # for unseen events, which have no close neighbours
_LANDMARKS = 4096  # posts that others are compared with (Nyström's method), which keeps memory linear
_BATCH = 16_000  # characters


class OutOfTime(Exception):
    """The machine is slower than was planned for."""


class Meaning:
    def __init__(
        self, encoder: str, layers: Sequence[int], deadline: float = float("inf"), sharpness: float = _SHARPNESS
    ) -> None:
        self._sharpness = sharpness
        self.name, self._source, self._layers, self._deadline = encoder.partition("@")[0], encoder, layers, deadline
        self._arrays: dict[str, Singles] = {}

    def fit(self, lesson: Lesson) -> Ridge:
        from scipy.linalg import cholesky, solve_triangular

        self._check_time()
        self._source, self._sharpness = pinned(self._source), _SHARPNESS if lesson.events is None else _BROAD
        texts = [post.text for post in lesson.posts]
        order = np.argsort([len(text) for text in texts], kind="stable")  # texts of one length run together
        pooled = []
        for part, found in self._encode([texts[at] for at in order]):
            lesson.progress(f"Reading with {self.name.rpartition('/')[2]}", part.start, len(texts))
            pooled.append(found.means)
            self._check_time()
        lesson.progress("Learning the meaning", 0, None)
        means = np.concatenate(pooled)[np.argsort(order)]
        # With few posts, a dimension may by chance hardly vary.
        self._arrays = {"centre": means.mean(0), "spread": means.std(0) + means.std(0).mean() / 10 + np.float32(1e-6)}
        directions, _ = self._directions(means)
        # A fixed shuffle, since files are often sorted, in which very rare classes come early.
        luck = np.random.default_rng(0).random(len(texts)) / np.maximum(lesson.class_weights[lesson.labels] / 10, 1)
        landmarks = directions[np.argsort(luck)[:_LANDMARKS]].astype(np.float16).astype(np.float32)
        among = self._kernel(landmarks @ landmarks.T)
        among[np.diag_indices_from(among)] += 0.01  # repeated posts would make it singular
        root = cholesky(among, lower=True, overwrite_a=True, check_finite=False)
        features = solve_triangular(
            root, self._kernel(directions @ landmarks.T).T, lower=True, overwrite_b=True, check_finite=False
        ).T
        # What the landmarks cannot express of a post acts as noise in its label.
        missed = 1 - float(np.einsum("ij,ij->i", features, features).mean())
        ridge = Ridge(features, lesson.labels, lesson.classes, _PENALTY + 2 * missed)
        if lesson.events is not None:
            ridge = ridge.tuned(_BROAD_PENALTIES, lesson.folds(0))
        weights, biases = ridge.solve()
        votes = np.ascontiguousarray(solve_triangular(root, weights, lower=True, trans="T"))
        self._arrays |= {"landmarks": landmarks, "votes": votes, "biases": biases}
        return ridge

    def read(self, posts: Sequence[Post], tokens: Tokens, explain: bool) -> Reading:
        landmarks, votes = self._arrays["landmarks"], self._arrays["votes"]
        scores = np.empty((len(posts), votes.shape[1]), np.float32)
        pulls = np.zeros((len(tokens), votes.shape[1]), np.float32)
        order = np.argsort(np.diff(tokens.firsts), kind="stable")
        for part, found in self._encode([posts[at].text for at in order]):
            directions, lengths = self._directions(found.means)
            cosines = directions @ landmarks.T
            if explain:
                # The kernel is a constant + slope * cosine, and a cosine is a sum over tokens, so this split is exact.
                safe = np.where(np.abs(cosines) < 1e-6, np.float32(1e-6), cosines)
                slopes = np.expm1(self._sharpness * safe) / safe * np.float32(np.exp(-self._sharpness))
                toward = np.stack([(slopes * vote) @ landmarks for vote in votes.T], 2)
                toward /= self._arrays["spread"][:, None] * (lengths * np.diff(found.firsts)[:, None])[:, :, None]
                for post, (first, end), axis in zip(order[part], pairwise(found.firsts), toward, strict=True):
                    offsets = found.offsets[first:end]
                    shares = (found.vectors[first:end] - self._arrays["centre"]) @ axis
                    written = offsets >= 0
                    np.add.at(pulls, tokens.at(post, offsets[written]), shares[written])
            scores[order[part]] = self._kernel(cosines) @ votes + self._arrays["biases"]
        return Reading(by_class(scores), by_class(pulls) if explain else None)

    def save(self, stem: Path) -> None:
        saved = {"encoder": self._source, "layers": self._layers, "sharpness": self._sharpness}
        stem.with_suffix(".json").write_text(json.dumps(saved), "utf-8")
        halved = self._arrays["landmarks"].astype(np.float16)
        save_file({**self._arrays, "landmarks": halved}, stem.with_suffix(".safetensors"))

    @classmethod
    def load(cls, stem: Path) -> Self:
        signal = cls(**json.loads(stem.with_suffix(".json").read_bytes()))
        saved = load_file(stem.with_suffix(".safetensors"))
        signal._arrays = {name: array.astype(np.float32) for name, array in saved.items()}
        return signal

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def _encode(self, texts: list[str]) -> Iterator[tuple[slice, "TokenVectors"]]:
        encoder = _encoder(self._source, tuple(self._layers))
        return ((part, encoder.read(texts[part])) for part in batches(texts, _BATCH))

    def _directions(self, means: Singles) -> tuple[Singles, Singles]:
        standard = (means - self._arrays["centre"]) / self._arrays["spread"]
        lengths = np.maximum(np.linalg.norm(standard, axis=1, keepdims=True), 1e-6)
        return standard / lengths, lengths

    def _kernel(self, cosines: Singles) -> Singles:
        """In place, for the matrix is large."""
        cosines -= 1
        cosines *= self._sharpness
        return np.exp(cosines, out=cosines)


@cache
def _encoder(name: str, layers: tuple[int, ...]) -> "TokenEncoder":
    from veracity.models.token_vectors import TokenEncoder  # torch takes a second to import

    return TokenEncoder(name, layers)
