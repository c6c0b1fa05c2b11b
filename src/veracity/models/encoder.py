"""Sentence embeddings."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from veracity.models.hub import model_version
from veracity.models.network import WINDOW, Network

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Encoder:
    def __init__(self, name: str) -> None:
        self._network = Network(name)
        self._network.tokenizer.enable_truncation(WINDOW)
        self.version = model_version(name)
        self.width = self._network.width

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for the first 512 tokens of each text."""
        encoded = self._network.tokenizer.encode_batch(list(texts))
        return functional.normalize(self._network.means(encoded)).numpy()


@cache
def encoder(name: str = ENGLISH_ENCODER) -> Encoder:
    return Encoder(name)
