"""Wording: TF-IDF over hashed words, word pairs and runs of characters. Runs keep their case, which carries style."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from veracity.detect.protocol import Lesson
from veracity.detect.signals.ridge import Ridge, Singles, by_class
from veracity.detect.signals.signal import Reading
from veracity.measure.scores import Floats
from veracity.records.posts import Post
from veracity.text.tokens import Hashes, Places, Tokens, batches, mix

_PENALTIES = (1.0, 2.0, 4.0, 8.0)
_LARGE = 100_000  # posts, from which the table has more slots, and only the last penalty is tried
_PRIME = np.uint64(0x100000001B3)


@dataclass(frozen=True, slots=True)
class _Bag:
    """A batch's distinct (post, slot) pairs, in order."""

    firsts: Places  # post n has the pairs from firsts[n] to firsts[n + 1]
    slots: NDArray[np.int32]
    counts: NDArray[np.int32]
    occurrences: Places  # the position of each n-gram in the batch's list of them, pair by pair

    @classmethod
    def of(cls, hashes: Hashes, owners: Places, posts: int, bits: int) -> "_Bag":
        # Post, slot and position in one number: sorting numbers is several times quicker than ranking them.
        low = len(hashes).bit_length()
        keys = (owners << bits | (hashes >> np.uint64(64 - bits)).view(np.int64)) << low | np.arange(len(hashes))
        keys.sort()
        pairs = keys >> low
        bounds = np.flatnonzero(np.concatenate([[True], pairs[1:] != pairs[:-1], [True]]))
        pairs = pairs[bounds[:-1]]
        firsts = np.searchsorted(pairs, np.arange(posts + 1) << bits)
        slots = (pairs & (1 << bits) - 1).astype(np.int32)
        return cls(firsts, slots, np.diff(bounds).astype(np.int32), keys & (1 << low) - 1)

    def values(self, rarity: Singles) -> Singles:
        """TF-IDF, of length 1 for each post."""
        values = (1 + np.log(self.counts, dtype=np.float32)) * rarity
        lengths = np.sqrt(np.add.reduceat(values * values, self.firsts[:-1]))
        return np.asarray(values / np.repeat(lengths, np.diff(self.firsts)))


class Ngrams:
    name = "wording"

    def __init__(self, table: Singles | None = None, biases: Singles | None = None) -> None:
        self._table = np.empty((0, 0), np.float32) if table is None else table  # for each slot: rarity, then weights
        self._biases = np.empty(0, np.float32) if biases is None else biases

    def fit(self, lesson: Lesson) -> Ridge:
        from scipy.sparse import csr_array, vstack

        texts = [post.text for post in lesson.posts]
        bits = 22 if len(texts) > _LARGE else 20

        def counted(stage: str) -> Iterator[list[_Bag]]:
            for part in batches(texts):
                lesson.progress(stage, part.start, len(texts))
                yield _bags(Tokens(texts[part]), bits)

        posts_with = np.zeros(1 << bits, np.int64)
        for bags in counted("Counting words"):
            for bag in bags:
                np.add.at(posts_with, bag.slots, 1)
        rarity = (np.log((1 + len(texts)) / (1 + posts_with)) + 1).astype(np.float32)
        # What one post alone has teaches nothing about another.
        shared = np.flatnonzero(posts_with > 1)
        pieces = []
        for bags in counted("Weighing words"):
            words, runs = (
                csr_array(
                    (bag.values(rarity[bag.slots]), bag.slots, bag.firsts.astype(np.int32)),
                    shape=(len(bag.firsts) - 1, 1 << bits),
                )
                for bag in bags
            )
            pieces.append((words + runs)[:, shared])
        lesson.progress("Learning the wording", 0, None)
        ridge = Ridge(vstack(pieces, format="csr"), lesson.labels, lesson.classes, _PENALTIES[-1], favour_telling=True)
        del pieces
        if len(texts) <= _LARGE:
            ridge = ridge.tuned(_PENALTIES, lesson.folds(0, 4))
        weights, self._biases = ridge.solve()
        self._table = np.zeros((1 << bits, 1 + weights.shape[1]), np.float32)
        self._table[:, 0], self._table[shared, 1:] = rarity, weights
        return ridge

    def read(self, posts: Sequence[Post], tokens: Tokens, explain: bool) -> Reading:
        scores, by_occurrence = self._biases, []
        for bag in _bags(tokens, len(self._table).bit_length() - 1):
            rows = self._table.take(bag.slots, 0)
            parts = rows[:, 1:] * bag.values(rows[:, 0])[:, None]
            scores = scores + np.add.reduceat(parts, bag.firsts[:-1])
            if explain:
                spread = np.empty((len(bag.occurrences), parts.shape[1]), np.float32)
                spread[bag.occurrences] = np.repeat(parts / bag.counts.astype(np.float32)[:, None], bag.counts, 0)
                by_occurrence.append(spread)
        return Reading(by_class(scores), _pulls(tokens, *by_occurrence) if explain else None)

    def save(self, stem: Path) -> None:
        seen = np.flatnonzero(self._table[:, 0] < self._table[:, 0].max()).astype(np.int32)
        blank = self._table[self._table[:, 0].argmax()]
        arrays = {"slots": seen, "rows": self._table[seen], "blank": blank, "biases": self._biases}
        save_file(arrays | {"size": np.array([len(self._table)])}, stem.with_suffix(".safetensors"))

    @classmethod
    def load(cls, stem: Path) -> Self:
        saved = load_file(stem.with_suffix(".safetensors"))
        table = np.tile(saved["blank"], (saved["size"][0], 1))
        table[saved["slots"]] = saved["rows"]
        return cls(table, saved["biases"])


def _bags(tokens: Tokens, bits: int) -> list[_Bag]:
    """Words and their pairs; then the runs of two and of four characters, counting a space at each end of a post."""
    paired, posts = _paired(tokens), len(tokens.edges) - 1
    words = np.concatenate([tokens.hashes, mix(tokens.hashes[paired] * _PRIME + tokens.hashes[paired + 1])])
    codes = tokens.codes.astype(np.uint64)
    twos = codes[:-1] * _PRIME + codes[1:]
    owners = np.repeat(np.arange(posts), np.diff(tokens.edges))
    fitting = _fitting(tokens)
    fours = ((twos[:-2] * _PRIME + np.uint64(1)) * _PRIME + twos[2:])[fitting]
    return [
        _Bag.of(words, np.concatenate([tokens.owners, tokens.owners[paired]]), posts, bits),
        _Bag.of(mix(np.concatenate([twos, fours])), np.concatenate([owners, owners[:-2][fitting]]), posts, bits),
    ]


def _paired(tokens: Tokens) -> Places:
    """The tokens that have a successor in their post."""
    return np.flatnonzero(tokens.owners[1:] == tokens.owners[:-1])


def _fitting(tokens: Tokens) -> NDArray[np.bool_]:
    """Where a run of four can start and stay within its post."""
    fitting = np.ones(len(tokens.codes), bool)
    fitting[tokens.edges[1:] - 1] = fitting[tokens.edges[1:] - 2] = False
    return fitting[:-3]


def _pulls(tokens: Tokens, words: Singles, runs: Singles) -> Floats:
    """A pair is shared by its two words. A run goes to the word that has its second character, or is before it."""
    pulls, halves, paired = words[: len(tokens)], words[len(tokens) :] / 2, _paired(tokens)
    pulls[paired] += halves
    pulls[paired + 1] += halves
    by_start = runs[: len(tokens.codes) - 1]
    by_start[:-2][_fitting(tokens)] += runs[len(by_start) :]
    return by_class(pulls + np.add.reduceat(by_start, tokens.starts - 1))
