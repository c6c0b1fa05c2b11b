"""The labelled posts that a model keeps, and finding those whose words are most like a new post's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from veracity.detect.protocol import Lesson
from veracity.measure.scores import Codes, Floats
from veracity.text.tokens import SIGN, Hashes, Tokens, batches, mix

NEAREST = 2
_MOST_POSTS, _MOST_CHARACTERS = 100_000, 20_000_000
_BITS = 22
_PER_WORD = 16  # the examples that a word leads to, so that a search costs the same however many there are
_TRIED = 4  # of those, how many are compared in full


@dataclass(frozen=True)
class Examples:
    ids: list[str]
    texts: list[str]
    labels: list[int]

    @classmethod
    def of(cls, lesson: Lesson) -> "Examples":
        """One post of each family and label. If there are too many, those of rare labels stay first."""
        rows = np.unique(lesson.families * lesson.classes + lesson.labels, return_index=True)[1]
        luck = np.random.default_rng(0).random(len(rows)) / lesson.class_weights[lesson.labels[rows]]
        rows = rows[np.argsort(luck)[:_MOST_POSTS]]
        fitting = np.cumsum([len(post.text) for post in lesson.take(rows).posts]) <= _MOST_CHARACTERS
        kept = lesson.take(np.sort(rows[fitting]))
        return cls([post.id for post in kept.posts], [post.text for post in kept.posts], kept.labels.tolist())

    def familiarity(self, tokens: Tokens) -> Floats:
        """The share of each post's words that some example has."""
        worded, posts = tokens.kinds != SIGN, len(tokens.edges) - 1
        owners = tokens.owners[worded]
        known = np.bincount(owners, self._known.take(_slots(tokens.hashes[worded])), posts)
        return np.asarray(known / np.maximum(np.bincount(owners, minlength=posts), 1))

    def nearest(self, tokens: Tokens) -> tuple[Codes, Floats]:
        """[post, rank]: examples, and their TF-IDF cosines. A cosine of 0 marks an empty place."""
        rarity, vectors, leads = self._index
        asked = _weighted(_presence(tokens), rarity)
        found = _best(asked @ leads, _TRIED)
        posts = np.repeat(np.arange(len(found)), _TRIED)
        cosines = (asked[posts] * vectors[found.ravel()]).sum(1).reshape(found.shape) * (found >= 0)
        order = np.argsort(-cosines, 1, kind="stable")[:, :NEAREST]
        return np.take_along_axis(found, order, 1), np.take_along_axis(cosines, order, 1)

    @cached_property
    def _present(self) -> Any:
        from scipy.sparse import vstack

        return vstack([_presence(Tokens(self.texts[part])) for part in batches(self.texts)], format="csr")

    @cached_property
    def _known(self) -> Any:
        return np.bincount(self._present.indices, minlength=1 << _BITS) > 0

    @cached_property
    def _index(self) -> tuple[Any, Any, Any]:
        counts = np.bincount(self._present.indices, minlength=1 << _BITS)
        rarity = (np.log((1 + len(self.texts)) / (1 + counts)) + 1).astype(np.float32)
        vectors = _weighted(self._present, rarity)
        leads = vectors.T.tocsr()
        words = np.repeat(np.arange(1 << _BITS), counts)
        order = np.lexsort((-leads.data, words))  # for each word, the examples in which it weighs most
        leads.data[order[np.arange(len(order)) - leads.indptr[words] >= _PER_WORD]] = 0
        leads.eliminate_zeros()
        return rarity, vectors, leads


def _slots(hashes: Hashes) -> Codes:
    return (hashes >> np.uint64(64 - _BITS)).view(np.int64)


def _presence(tokens: Tokens) -> Any:
    """[post, slot] for words and pairs of words. Pairs lead to a reworded post even if each of its words is common."""
    from scipy.sparse import csr_array

    worded = tokens.kinds != SIGN
    owners, words = tokens.owners[worded], tokens.hashes[worded]
    paired = np.flatnonzero(owners[1:] == owners[:-1])
    slots = _slots(np.concatenate([words, mix(words[paired] * np.uint64(3) + words[paired + 1])]))
    pairs = np.sort(np.concatenate([owners, owners[paired]]) << _BITS | slots)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    firsts = np.searchsorted(pairs, np.arange(len(tokens.edges)) << _BITS).astype(np.int32)
    parts = (np.ones(len(pairs), np.float32), (pairs & (1 << _BITS) - 1).astype(np.int32), firsts)
    return csr_array(parts, shape=(len(firsts) - 1, 1 << _BITS))


def _weighted(presence: Any, rarity: Any) -> Any:
    vectors = presence.copy()
    vectors.data = rarity.take(vectors.indices)
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(1)), np.diff(vectors.indptr))
    return vectors


def _best(matrix: Any, count: int) -> Codes:
    """The columns of each row's largest entries, and -1 where it has no more."""
    found = np.full((matrix.shape[0], count), -1)
    rows = np.flatnonzero(sizes := np.diff(matrix.indptr))
    # Positive floats order like their bits, so value and column fit in one number.
    keys = matrix.data.view(np.int32).astype(np.int64) << 32 | matrix.indices
    for rank in range(count if len(rows) else 0):
        best = np.maximum.reduceat(keys, matrix.indptr[rows])
        found[rows, rank] = np.where(best > 0, best & 0xFFFFFFFF, -1)
        keys[keys == np.repeat(best, sizes[rows])] = 0
    return found
