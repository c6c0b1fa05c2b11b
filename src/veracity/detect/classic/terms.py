"""Vocabularies of token hashes, and TF-IDF over words and pairs of words."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array, vstack

from veracity.detect.classic.pulls import Spans, token_pulls
from veracity.measure.scores import Codes, Floats
from veracity.text.tokens import Hashes, Places, Tokens, mix

_BLOCK = 4096  # texts tokenized at once
_FILE = "terms.safetensors"


def in_blocks(texts: Sequence[str]) -> Iterator[Tokens]:
    for start in range(0, max(len(texts), 1), _BLOCK):
        yield Tokens(texts[start : start + _BLOCK])


def commonest(hashes: Hashes, most: int, least_count: int = 1) -> tuple[Hashes, Codes]:
    """A sorted vocabulary, and how often each entry occurs."""
    found, counts = np.unique(hashes, return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, int((counts >= least_count).sum()))])
    return found[kept], counts[kept]


def look_up(vocabulary: Hashes, hashes: Hashes) -> Places:
    """Numbers from 1; 0 for an unknown hash."""
    after = np.searchsorted(vocabulary, hashes, "right")
    return np.where(vocabulary[after - 1] == hashes, after, 0) if len(vocabulary) else after


class _Terms(NamedTuple):
    hashes: Hashes
    firsts: Places  # the tokens at which each begins and ends
    lasts: Places

    @classmethod
    def of(cls, tokens: Tokens, paired: bool = True) -> "_Terms":
        singles, pairs = np.arange(len(tokens)), np.flatnonzero(tokens.owners[:-1] == tokens.owners[1:])
        pairs = pairs if paired else pairs[:0]
        hashes = np.concatenate([tokens.hashes, mix(mix(tokens.hashes[pairs]) + tokens.hashes[pairs + 1])])
        return cls(hashes, np.concatenate([singles, pairs]), np.concatenate([singles, pairs + 1]))


class Tfidf:
    """Logarithmic counts, smoothed rarity and rows of unit length. Column 0, for unknown terms, stays empty."""

    def __init__(self, vocabulary: Hashes, rarity: Floats) -> None:
        self._vocabulary = vocabulary
        self._rarity = rarity
        self.width = len(rarity)

    @classmethod
    def learn(cls, texts: Sequence[str], most: int, pairs: bool = True) -> Self:
        once_a_text = []
        for tokens in in_blocks(texts):
            terms = _Terms.of(tokens, pairs)
            tagged = terms.hashes + tokens.owners[terms.firsts].astype(np.uint64)
            once_a_text.append(terms.hashes[np.unique(tagged, return_index=True)[1]])
        vocabulary, counts = commonest(np.concatenate(once_a_text), most)
        return cls(vocabulary, np.concatenate([[0], 1 + np.log((1 + len(texts)) / (1 + counts))]))

    def matrix(self, texts: Sequence[str]) -> csr_array:
        return vstack([self._weigh(self._count(tokens)[0]) for tokens in in_blocks(texts)], "csr")

    def token_pulls(self, shown: Tokens, texts: Sequence[str], pulls: Floats) -> Floats:
        """Shares out `pulls`, a row for each entry of `matrix(texts)`, among the tokens that made the entry."""
        tokens = Tokens(texts)
        counts, terms, columns = self._count(tokens)
        entries = np.unique(tokens.owners[terms.firsts] * self.width + columns, return_inverse=True)[1]
        halves = (pulls / counts.data[:, None] / 2)[entries]
        spans = Spans(*(part[np.concatenate([terms.firsts, terms.lasts])] for part in Spans.of(tokens)))
        return token_pulls(shown, spans, np.concatenate([halves, halves]))

    def save(self, folder: Path) -> None:
        save_file({"vocabulary": self._vocabulary, "rarity": self._rarity}, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = load_file(folder / _FILE)
        return cls(saved["vocabulary"], saved["rarity"])

    def _count(self, tokens: Tokens) -> tuple[csr_array, _Terms, Places]:
        """[text, term] with sorted entries, and the known terms with their columns."""
        terms = _Terms.of(tokens)
        columns = look_up(self._vocabulary, terms.hashes)
        known = columns > 0
        terms = _Terms(terms.hashes[known], terms.firsts[known], terms.lasts[known])
        places = tokens.owners[terms.firsts], columns[known]
        counts = csr_array((np.ones(known.sum()), places), shape=(len(tokens.edges) - 1, self.width))
        counts.sum_duplicates()
        return counts, terms, columns[known]

    def _weigh(self, counts: csr_array) -> csr_array:
        counts.data = (1 + np.log(counts.data)) * self._rarity[counts.indices]
        counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
        return counts
