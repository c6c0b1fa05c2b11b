"""How much of one text does another say? Each token is set beside the nearest one of the other text."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from veracity.models.network import WINDOW, Network

_AT_ONCE = 256  # pairs whose token vectors are held
# BERT's vocabulary has single characters from about here, and then words from the commonest to the rarest. So the
# logarithm of a token's number says how much it tells, with no collection to count in.
_FIRST_TOKEN = 900


class Aligner:
    def __init__(self, name: str, prefix: str) -> None:
        """The model has BERT's English vocabulary, and was trained with `prefix` before each text."""
        self._network, self._prefix = Network(name), prefix
        self._network.tokenizer.enable_truncation(WINDOW)
        self._own = slice(len(self._network.tokenizer.encode(prefix)) - 1, -1)  # without the prefix and the marks

    def coverage(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        """For the tokens of each first text, the mean cosine of the nearest in the second. Rare ones weigh more."""
        found = []
        for at in range(0, len(pairs), _AT_ONCE):
            batch = pairs[at : at + _AT_ONCE]
            texts = list(dict.fromkeys(text for pair in batch for text in pair))
            tokens = dict(zip(texts, self._tokens(texts), strict=True))
            for first, second in batch:
                (vectors, weights), (others, _) = tokens[first], tokens[second]
                found.append((vectors @ others.T).max(1, initial=0) @ weights / (weights.sum() or 1))
        return np.array(found, np.float64)

    def _tokens(self, texts: list[str]) -> list[tuple[NDArray[np.float32], NDArray[np.float64]]]:
        """Unit vectors, and weights."""
        encoded = self._network.tokenizer.encode_batch([self._prefix + text for text in texts])
        states = self._network.layer_states(encoded, [self._network.config["num_hidden_layers"]])
        sizes = list(map(len, encoded))
        return [
            (own[self._own].numpy(), np.log(np.array(text.ids[self._own]).clip(_FIRST_TOKEN) / _FIRST_TOKEN))
            for text, own in zip(encoded, functional.normalize(states).split_with_sizes(sizes), strict=True)
        ]


@cache
def aligner(name: str, prefix: str = "") -> Aligner:
    return Aligner(name, prefix)
