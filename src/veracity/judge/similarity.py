"""How close in meaning each sentence is to a statement."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from veracity.judge.selection import Sentence
from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, encoder
from veracity.text.language import is_english

_REMEMBERED = 20_000  # vectors: claims checked against one library meet the same sentences again
_vectors: OrderedDict[tuple[str, str], NDArray[np.float32]] = OrderedDict()


def similarities(
    statements: Sequence[str], sentences: Sequence[Sequence[Sentence]]
) -> list[tuple[bool, dict[Sentence, float]]]:
    """For each statement, whether it is English, and the cosine of each of its sentences."""
    english = [is_english(statement) for statement in statements]
    wanted = []
    for statement, own, plain in zip(statements, sentences, english, strict=True):
        passages = {sentence.passage.text for sentence in own}
        name = ENGLISH_ENCODER if plain and all(map(is_english, passages)) else MULTILINGUAL_ENCODER
        wanted.append([(name, text) for text in (statement, *(sentence.titled for sentence in own))] if own else [])
    vectors = _embed([key for keys in wanted for key in keys])
    return [
        (plain, {sentence: float(vectors[key] @ vectors[keys[0]]) for sentence, key in zip(own, keys[1:], strict=True)})
        for plain, own, keys in zip(english, sentences, wanted, strict=True)
    ]


def vectors(texts: Sequence[str], english: bool) -> NDArray[np.float32]:
    """A unit vector for each text."""
    keys = [(ENGLISH_ENCODER if english else MULTILINGUAL_ENCODER, text) for text in texts]
    found = _embed(keys)
    return np.array([found[key] for key in keys])


def _embed(keys: list[tuple[str, str]]) -> dict[tuple[str, str], NDArray[np.float32]]:
    found = {key: vector for key in keys if (vector := _vectors.get(key)) is not None}
    for name in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER):
        if new := [key for key in dict.fromkeys(keys) if key[0] == name and key not in found]:
            found.update(zip(new, encoder(name).encode([text for _, text in new]), strict=True))
    _vectors.update(found)
    while len(_vectors) > _REMEMBERED:
        _vectors.popitem(last=False)
    return found
