"""A vector for every token of a text, however long, from an encoder's inner layers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from veracity.models.network import Network

_WINDOW = 256  # tokens


@dataclass(frozen=True, slots=True)
class TokenVectors:
    vectors: NDArray[np.float32]  # [token, width], the texts end to end
    offsets: NDArray[np.int64]  # of each token's last character in its text; -1 for the marks around a window
    firsts: NDArray[np.int64]  # text n has the tokens from firsts[n] to firsts[n + 1]
    means: NDArray[np.float32]  # [text, width]


class TokenEncoder:
    def __init__(self, name: str, layers: Sequence[int]) -> None:
        """`layers` count from 1, and are averaged. Those above them are never run."""
        self._network, self._layers = Network(name, max(layers)), layers

    def read(self, texts: Sequence[str]) -> TokenVectors:
        tokenizer, windows, sizes = self._network.tokenizer, [], []
        for text in tokenizer.encode_batch(list(texts), add_special_tokens=False):
            if len(text) > _WINDOW:  # in equal parts, so that the last is no scrap
                text.truncate(-(-len(text) // -(-len(text) // _WINDOW)))
            own = [tokenizer.post_process(part) for part in (text, *text.overflowing)]
            windows += own
            sizes.append(sum(map(len, own)))
        vectors = self._network.layer_states(windows, self._layers)
        means = torch.segment_reduce(vectors, "mean", lengths=torch.tensor(sizes))
        offsets = np.array([end - 1 for window in windows for _, end in window.offsets])
        return TokenVectors(vectors.numpy(), offsets, np.cumsum([0, *sizes]), means.numpy())
