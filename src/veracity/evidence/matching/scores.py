"""How likely is it that a text and a passage are about the same claim? `benchmarks/matches.py` fits the constants."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from veracity.models.alignment import aligner
from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, encoder
from veracity.text.words import words

Floats = NDArray[np.float64]
Pairs = Sequence[tuple[str, str]]

_PASSAGE_ALIGNER = "sentence-transformers/all-mpnet-base-v2"
_TEXT_ALIGNER = "intfloat/e5-small-v2"
ENGLISH_MODELS = (ENGLISH_ENCODER, _PASSAGE_ALIGNER, _TEXT_ALIGNER)

QUICK_WEIGHTS = (17.037, 2.667, -1.029)
# A weight for each signal, and then a bias.
ENGLISH_WEIGHTS = (11.268, 25.721, 0.966, -29.819)
MULTILINGUAL_WEIGHTS = (10.998, -7.241)
RIVALRY = 2.102  # how much it counts against a passage that another one fits better
# By default a text has matches if its best scores MIN_BEST. Runners-up score far less, being outdone.
MIN_BEST = 0.01
MIN_SCORE = 0.0002

_RUN = 4  # characters


def quick_signals(pairs: Pairs, ranks: Sequence[int]) -> Floats:
    """A row for each (text, passage), to choose those worth reading closely. `ranks` are the search's, from 0."""
    return np.column_stack([cosines(ENGLISH_ENCODER, pairs), _shared_spelling(pairs), np.log1p(ranks)])


def english_signals(pairs: Pairs) -> Floats:
    """How much of the passage the text says, and how much of the text the passage says."""
    of_passage = aligner(_PASSAGE_ALIGNER).coverage([(passage, text) for text, passage in pairs])
    of_text = aligner(_TEXT_ALIGNER, "query: ").coverage(pairs)
    return np.column_stack([of_passage, of_text, _shared_spelling(pairs), np.ones(len(pairs))])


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


def cosines(model: str, pairs: Pairs) -> Floats:
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = dict(zip(texts, encoder(model).encode(texts), strict=True))
    return np.array([vectors[first] @ vectors[second] for first, second in pairs], np.float64)


def _shared_spelling(pairs: Pairs) -> Floats:
    """Runs of characters find a name that is misspelt, or glued to another word in a hashtag."""

    def runs(text: str) -> set[str]:
        plain = " ".join(words(text))
        return {plain[at : at + _RUN] for at in range(len(plain) - _RUN + 1)}

    return np.log1p([len(runs(text) & runs(passage)) for text, passage in pairs], dtype=np.float64)
