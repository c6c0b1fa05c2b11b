"""Whether a sentence is worth checking: by its wording, and by where its meaning lies among invented examples."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, encoder
from veracity.text.language import is_english
from veracity.verify.articles import cues

# For cues.FEATURES, the lean toward fact, and a constant. benchmarks/checkworthy.py fits them.
WEIGHTS = (1.47, 0.5, 0.66, 0.42, -0.89, 0.93, 1.6, -1.48)
_PLAIN_FACT = -0.2  # the lean from which a sober sentence is checked, however little else speaks for it
_BATCH = 256
# Scripts that the multilingual encoder was not taught. What cannot be weighed is checked.
_UNTAUGHT = regex.compile(r"[\p{Tamil}\p{Kannada}\p{Telugu}\p{Malayalam}\p{Bengali}\p{Gurmukhi}\p{Oriya}\p{Sinhala}]")


class Worth(NamedTuple):
    score: float  # from 0 to 1; a sentence is checked from 0.5
    passed_over: str | None  # why


def weigh(sentences: Sequence[str]) -> list[Worth]:
    """The sentences of one text."""
    mostly_english = is_english(" ".join(sentences[:: 1 + len(sentences) // 20]))
    english = [mostly_english and is_english(sentence) for sentence in sentences]
    found: dict[int, Worth] = {}
    for at, sentence in enumerate(sentences):
        if kind := cues.never_a_claim(sentence, english[at]):
            found[at] = Worth(0.0, kind)
        elif not english[at] and _UNTAUGHT.search(sentence):
            found[at] = Worth(0.5, None)
    for in_english in (True, False):
        waiting = [at for at in range(len(sentences)) if at not in found and english[at] == in_english]
        for at, lean in zip(waiting, leans([sentences[at] for at in waiting], in_english), strict=True):
            chance = score(sentences[at], lean, in_english)
            found[at] = Worth(chance, None if chance >= 0.5 else "opinion or comment")
    return [found[at] for at in range(len(sentences))]


def score(sentence: str, lean: float, english: bool = True, weights: Sequence[float] = WEIGHTS) -> float:
    odds = float(np.dot(weights, [*cues.features(sentence), lean, 1])) if english else -np.inf
    # The weights come from debates, where a plain fact with no figure is seldom worth a fact-checker's time. In an
    # article it is, and in other languages the lean is all there is to go by.
    if cues.is_sober(sentence) or not english:
        odds = max(odds, weights[-2] * (lean - _PLAIN_FACT) + weights[0] * cues.has_figure(sentence))
    return round(float(1 / (1 + np.exp(-odds))), 3)


def leans(sentences: Sequence[str], english: bool = True) -> list[float]:
    """From about -1, like the examples that are not facts, to about 1, like those that are."""
    found: list[float] = []
    name = ENGLISH_ENCODER if english else MULTILINGUAL_ENCODER
    for at in range(0, len(sentences), _BATCH):
        direction, middle = _axis(name)
        valid = [each.encode(errors="replace").decode() for each in sentences[at : at + _BATCH]]
        found += (encoder(name).encode(valid) @ direction - middle).tolist()
    return found


@cache
def _axis(name: str) -> tuple[NDArray[np.float32], float]:
    examples = tomllib.loads((files(__package__) / "prototypes.toml").read_text(encoding="utf-8"))
    fact = encoder(name).encode(examples.pop("fact")).mean(axis=0)
    other = encoder(name).encode([each for kind in examples.values() for each in kind]).mean(axis=0)
    direction = 2 * (fact - other) / np.square(fact - other).sum()
    return direction, float(direction @ (fact + other) / 2)
