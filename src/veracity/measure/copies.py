"""Families of near-identical texts, by MinHash over their words and pairs of words."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from veracity.measure.scores import Codes
from veracity.text.tokens import SIGN, Hashes, Tokens, mix, tidy

Signatures = NDArray[np.uint8]  # [text, draw]; two texts agree in about the share of shingles that they have in common

_DRAWS = 96
_ALIKE = 0.62  # changing one word of twelve leaves 0.77
_KIN = 0.5  # a copy of a copy joins a family only while it is this like the first text
_BATCH_CHARACTERS = 200_000
_BATCH_PAIRS = 50_000
_SHUFFLES = mix(mix(np.arange(1, _DRAWS + 1, dtype=np.uint64))) | np.uint64(1)
_NOISE = re.compile(
    r"^RT\b|(?:https?://|www\.|pic\.twitter\.com/)[!-~]*|@(?<![a-z0-9]@)(?:[a-z0-9_.@-]+|\w{1,30})|['’]", re.IGNORECASE
)


def near_copies(texts: Iterable[str]) -> Codes:
    """For each text, the position of the first text of its family; its own if it copies none."""
    stored = bytearray()
    for batch in _batches(texts):
        stored += _sign(batch).tobytes()
    signatures = np.frombuffer(stored, np.uint8).reshape(-1, _DRAWS)
    twins = first_equal(signatures.view(np.uint64) @ _SHUFFLES[: _DRAWS // 8])
    families = _earliest_alike(signatures, np.flatnonzero(twins == np.arange(len(twins))))
    # In order, so that the family of the copied text is settled by the time its copy is reached.
    for text in np.flatnonzero(families[families] != families):
        first = families[families[text]]
        kin = np.count_nonzero(signatures[text] == signatures[first]) >= _KIN * _DRAWS
        families[text] = first if kin else text
    return families[twins]


def first_equal(keys: NDArray[np.integer]) -> Codes:
    """For each key, the position where it first stands."""
    distinct, members = np.unique(keys, return_inverse=True)
    firsts = np.full(len(distinct), len(keys))
    np.minimum.at(firsts, members, np.arange(len(keys)))
    return firsts[members]


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(tidy(text))
        size += len(text) + 16
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _sign(texts: list[str]) -> Signatures:
    shingles, starts = _shingles(texts)
    least = np.stack([np.minimum.reduceat(shingles * shuffle, starts) for shuffle in _SHUFFLES], axis=1)
    return (mix(least) >> np.uint64(56)).astype(np.uint8)


def _shingles(texts: list[str]) -> tuple[Hashes, Codes]:
    """The words and pairs of words of all the texts, and where those of each text start."""
    tokens = Tokens([_NOISE.sub("", text) for text in texts])
    words, owners = tokens.hashes[tokens.kinds != SIGN], tokens.owners[tokens.kinds != SIGN]
    # A text of links, emoji or mentions alone is one word, so that it meets only its exact repeats.
    bare = np.flatnonzero(np.bincount(owners, minlength=len(texts)) == 0)
    wholes = b"".join(blake2b(texts[text].encode(), digest_size=8).digest() for text in bare)
    places = np.searchsorted(owners, bare)
    words, owners = np.insert(words, places, np.frombuffer(wholes, "<u8")), np.insert(owners, places, bare)
    pairs = np.where(np.diff(owners, append=-1) == 0, mix(mix(words.copy()) + np.roll(words, -1)), words)
    return np.stack([words, pairs], axis=1).ravel(), 2 * np.searchsorted(owners, np.arange(len(texts)))


def _earliest_alike(signatures: Signatures, distinct: Codes) -> Codes:
    """Texts that agree in a band of four draws are compared with the first of them alone, which keeps time linear."""
    earliest = np.arange(len(signatures))
    for band in signatures.view(np.uint32).T:
        firsts = distinct[first_equal(band[distinct])]
        earlier = np.flatnonzero(firsts < earliest[distinct])
        for start in range(0, len(earlier), _BATCH_PAIRS):
            some = earlier[start : start + _BATCH_PAIRS]
            texts, others = distinct[some], firsts[some]
            alike = np.count_nonzero(signatures[texts] == signatures[others], axis=1) >= _ALIKE * _DRAWS
            earliest[texts[alike]] = others[alike]
    return earliest
