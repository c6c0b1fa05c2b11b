"""Many continuations of one start, read as a single sequence in which each token sees only its ancestors."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, cast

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
        self._edges: list[tuple[int, int]] = []  # the parent and token of each node
        self._runs: list[int] = []  # of each node, the first of the ancestors that stand right before it
        self._read = 0

    def __len__(self) -> int:
        return len(self._nodes)

    @property
    def state(self) -> State:
        return [(keys, values) for keys, values, _ in self._cache]

    def add(self, tokens: Iterable[int], node: int = ROOT) -> int:
        """The node of the last token."""
        for token in tokens:
            if (node, token) not in self._nodes:
                new = self._nodes[node, token] = len(self)
                self._edges.append((node, token))
                self._runs.append(self._runs[node] if ROOT < node == new - 1 else new)
            node = self._nodes[node, token]
        return node

    def read(self, nodes: Sequence[int], tokens: Sequence[int] | None = None) -> Tensor:
        """[node, token]: the logits after some of the unread nodes, for the given tokens or all."""
        unread = range(self._read, len(self))
        size = math.ceil(len(unread) / max(1, len(unread) // self._runner.step))
        logits: dict[int, Tensor] = {}
        for at in range(0, len(unread), size):
            part = unread[at : at + size]
            kept = [node for node in nodes if node in part]
            found = self._pass(part, kept, tokens) if kept else self._pass(part, [part[-1]], [0])
            logits.update(zip(kept, found, strict=False))
        self._read = len(self)
        return torch.stack([logits[node] for node in nodes])

    def _pass(self, part: range, kept: list[int], tokens: Sequence[int] | None) -> Tensor:
        runner = self._runner
        sees = np.zeros((len(part), part.stop), bool)
        for row, last in zip(sees, part, strict=True):
            node = last
            while node != ROOT:
                row[self._runs[node] : node + 1] = True
                node, _ = self._edges[self._runs[node]]
        mask = torch.zeros(len(part), self._start + part.stop, dtype=runner.dtype, device=runner.device)
        mask[:, self._start :].masked_fill_(torch.from_numpy(~sees).to(runner.device), torch.finfo(runner.dtype).min)
        return runner.logits(
            tokens,
            input_ids=runner.tensor([[token for _, token in self._edges[part.start : part.stop]]]),
            position_ids=runner.tensor([(sees.sum(1) + self._start - 1).tolist()]),
            attention_mask=mask[None, None],
            cache=self._cache,
            use_cache=True,
            logits_to_keep=runner.tensor([node - part.start for node in kept]),
            seen_by_all=self._start,
        )[0]


class _Cache(transformers.DynamicCache):
    """Keeps keys in the type of the weights, though positions are applied to them in full precision."""

    def __init__(self, state: State, dtype: torch.dtype) -> None:
        super().__init__()
        self._dtype = dtype
        for at, (keys, values) in enumerate(state):
            self.update(keys[:, :, :0], values[:, :, :0], at)
            layer = cast(DynamicLayer, self.layers[at])
            layer.keys, layer.values = keys, values  # an update would copy them

    def update(self, key_states: Tensor, value_states: Tensor, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor]:
        return super().update(key_states.to(self._dtype), value_states.to(self._dtype), *args, **kwargs)
