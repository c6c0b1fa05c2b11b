"""How likely is it that a text and a passage are about the same claim? `benchmarks/matches.py` fits the constants."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, encoder
from veracity.models.reranker import RERANKER, reranker
from veracity.text.words import terms

Floats = NDArray[np.float64]
Pairs = Sequence[tuple[str, str]]

_SECOND_ENCODER = "intfloat/e5-small-v2"
ENGLISH_MODELS = (ENGLISH_ENCODER, _SECOND_ENCODER, RERANKER)

# A weight for each signal, and then a bias.
ENGLISH_WEIGHTS = (5.251, 34.095, 0.163, 1.141, -34.147)
MULTILINGUAL_WEIGHTS = (12.498, -8.008)
RIVALRY = 1.807  # how much it counts against a passage that another one fits better
MIN_SCORE = 0.015


def english_signals(pairs: Pairs) -> Floats:
    """A row for each (text, passage)."""
    shared = [len(set(terms(text)) & set(terms(passage))) for text, passage in pairs]
    by_meaning = cosines(ENGLISH_ENCODER, pairs), cosines(_SECOND_ENCODER, pairs, prefix="query: ")
    return np.column_stack([*by_meaning, reranker().read(pairs), np.log1p(shared), np.ones(len(pairs))])


def multilingual_signals(pairs: Pairs) -> Floats:
    return np.column_stack([cosines(MULTILINGUAL_ENCODER, pairs), np.ones(len(pairs))])


def fits(pairs: Pairs, english: Sequence[bool]) -> Floats:
    """The log-odds of each pair, if no other passage fits its text better."""
    found = np.empty(len(pairs))
    for kind, signals, weights in (
        (True, english_signals, ENGLISH_WEIGHTS),
        (False, multilingual_signals, MULTILINGUAL_WEIGHTS),
    ):
        if chosen := [at for at, own in enumerate(english) if own == kind]:
            found[chosen] = signals([pairs[at] for at in chosen]) @ weights
    return found


def log_odds(rivals: Floats, rivalry: float = RIVALRY) -> Floats:
    """From the fits of one text's passages, along the last axis."""
    return np.asarray(rivals - rivalry * (rivals.max(-1, keepdims=True) - rivals))


def cosines(model: str, pairs: Pairs, prefix: str = "") -> Floats:
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = dict(zip(texts, encoder(model).encode([prefix + text for text in texts]), strict=True))
    return np.array([vectors[first] @ vectors[second] for first, second in pairs], np.float64)
