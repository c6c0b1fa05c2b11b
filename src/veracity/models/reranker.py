"""How well does a passage answer to a query? A cross-encoder reads the two together."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from veracity.models.hub import model_version
from veracity.models.network import WINDOW, Network

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


class Reranker:
    def __init__(self, name: str) -> None:
        self._network = Network(name)
        self._network.tokenizer.enable_truncation(WINDOW)
        self.version = model_version(name)

    def read(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """The log-odds of relevance for each (query, passage), from the 512 tokens that the two may have together."""
        return self._network.logits(self._network.tokenizer.encode_batch(list(pairs)))[:, 0].numpy()


@cache
def reranker(name: str = RERANKER) -> Reranker:
    return Reranker(name)
