"""Many continuations of one start, read as a single sequence in which each token sees only its ancestors."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from veracity.models.local.layers import Runner

State = list[tuple[Tensor, Tensor]]  # the keys and values of each layer
ROOT = -1


def tree_reach(model: Any) -> float:
    """Up to how many tokens the model's attention depends on nothing but the mask and the positions given."""
    config = model.config.get_text_config()
    layers = transformers.DynamicCache(config=model.config).layers if model.is_backend_compatible() else []
    if not layers or {type(layer) for layer in layers} - {DynamicLayer, DynamicSlidingWindowLayer}:
        return 0
    limits = [getattr(layer, "sliding_window", math.inf) for layer in layers]
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":  # a longer sequence turns all its keys by other angles
        limits.append(rope["original_max_position_embeddings"])
    return min(limits)


class Tree:
    """Tokens are added, and then read together. The state of the start is shared, and never changed."""

    def __init__(self, runner: Runner, start: State) -> None:
        self._runner = runner
        self._start = start[0][0].shape[2] if start else 0
        self._cache = _Cache(start, runner.dtype)
        self._nodes: dict[tuple[int, int], int] = {}  # by parent and token
        self._unread: list[tuple[int, int]] = []
        self._ancestry = np.zeros((0, 0), bool)  # of the nodes last read: which nodes each sees

    def __len__(self) -> int:
        return len(self._nodes)

    @property
    def state(self) -> State:
        return [(keys, values) for keys, values, _ in self._cache]

    def add(self, tokens: Iterable[int], node: int = ROOT) -> int:
        """The node of the last token. Tokens follow the root, an unread node, or one of those last read."""
        for token in tokens:
            if (node, token) not in self._nodes:
                self._nodes[node, token] = len(self._nodes)
                self._unread.append((node, token))
            node = self._nodes[node, token]
        return node

    def read(self, nodes: Sequence[int], tokens: Sequence[int] | None = None) -> Tensor:
        """[node, token]: the logits after some of the unread nodes, for the given tokens or all."""
        first = len(self) - len(self._unread)
        sees = np.zeros((len(self._unread), len(self)), bool)
        for at, (parent, _) in enumerate(self._unread):
            if parent >= first:
                sees[at] = sees[parent - first]
            elif parent != ROOT:
                sees[at, :first] = self._ancestry[parent - first]
            sees[at, first + at] = True
        runner = self._runner
        mask = torch.zeros(len(sees), self._start + len(self), dtype=runner.dtype)
        mask[:, self._start :].masked_fill_(torch.from_numpy(~sees), torch.finfo(runner.dtype).min)
        ids = [token for _, token in self._unread]
        self._ancestry, self._unread = sees, []
        return runner.logits(
            tokens,
            input_ids=runner.tensor([ids]),
            position_ids=runner.tensor([(sees.sum(1) + self._start - 1).tolist()]),
            attention_mask=mask[None, None].to(runner.device),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=runner.tensor([node - first for node in nodes]),
            seen_by_all=self._start,
        )[0]


class _Cache(transformers.DynamicCache):
    """Keeps keys in the type of the weights, though positions are applied to them in full precision."""

    def __init__(self, state: State, dtype: torch.dtype) -> None:
        super().__init__()
        self._dtype = dtype
        for at, (keys, values) in enumerate(state):
            self.update(keys[:, :, :0], values[:, :, :0], at)
            self.layers[at].keys, self.layers[at].values = keys, values

    def update(self, keys: Tensor, values: Tensor, *args: Any, **options: Any) -> tuple[Tensor, Tensor]:
        return super().update(keys.to(self._dtype), values.to(self._dtype), *args, **options)
