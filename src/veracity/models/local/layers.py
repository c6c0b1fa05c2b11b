"""Faster parts for a model of the transformers library."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from veracity.models.linear import Linear, can_prepack, float_linear

_ATTENTION = "veracity_sdpa"


class Runner:
    """A model, changed in place. In bfloat16 on a CPU, only its matrix products keep that type."""

    def __init__(self, model: Any, *, standard: bool) -> None:
        """Of a model that is not `standard`, nothing is assumed but that it runs."""
        self.model, self.dtype, self.device = model, model.dtype, model.device
        self.step = 256 if self.device.type == "cpu" else 2048  # tokens that one pass reads best
        self._head = None
        self._mixed = standard and can_prepack(model.get_input_embeddings().weight)
        if self._mixed:
            _mix_precision(model)
        if standard and type(model.get_output_embeddings()) is nn.Linear:
            head = model.get_output_embeddings()
            self._head = head.forward = _Head(head)

    @contextmanager
    def running(self) -> Iterator[None]:
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=self._mixed):
            yield

    def logits(self, tokens: Sequence[int] | None = None, /, **inputs: Any) -> Tensor:
        """[row, position, token], for the given tokens or all."""
        with self.running():
            if self._head:
                self._head.tokens = tokens
            try:
                logits: Tensor = self.model(**inputs).logits
            finally:
                if self._head:
                    self._head.tokens = None
        return (logits if self._head or tokens is None else logits[..., list(tokens)]).float()

    def tensor(self, values: Sequence[Any]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)


class _Head:
    """The logits of a few tokens cost nothing, even in full precision. The model still scales or caps them."""

    tokens: Sequence[int] | None = None

    def __init__(self, layer: nn.Linear) -> None:
        self._layer = layer

    @cached_property
    def _whole(self) -> Linear:
        return _prepacked(self._layer)

    def __call__(self, states: Tensor) -> Tensor:
        if self.tokens is None:
            return self._whole(states)
        tokens, bias = list(self.tokens), self._layer.bias
        with torch.autocast("cpu", enabled=False):
            logits = states.float() @ self._layer.weight[tokens].float().T
        return logits if bias is None else logits + bias[tokens]


def _prepacked(layer: nn.Linear) -> Linear:
    dtype = layer.weight.dtype
    product = float_linear(layer.weight.detach(), None if layer.bias is None else layer.bias.detach().to(dtype))
    return lambda x: product(x.to(dtype))


def _mix_precision(model: Any) -> None:
    """Rounding the sum that runs through the layers is what costs bfloat16 most of its accuracy."""
    for module in model.modules():
        if type(module) is nn.Linear:
            if module is not model.get_output_embeddings():
                module.forward = _prepacked(module)  # type: ignore[assignment]
        elif isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda module, inputs, output: output.float())
        elif "Norm" in type(module).__name__:
            module.float()
    if model.config._attn_implementation == "sdpa" and not model.config.is_encoder_decoder:
        transformers.AttentionInterface.register(_ATTENTION, _attention)
        transformers.AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
        model.set_attn_implementation(_ATTENTION)


def _attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    seen_by_all: int | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    """On a CPU, plain products in bfloat16 are three times as fast as the fused kernel.

    They serve a single row in which the mask hides none of the first `seen_by_all` keys.
    """
    if seen_by_all is None or attention_mask is None or options.get("position_bias") is not None:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    _, heads, length, width = query.shape
    groups = key.shape[1]
    queries = (query * (options.get("scaling") or width**-0.5)).to(key.dtype).reshape(groups, -1, width)
    mask = attention_mask[0, 0, :, seen_by_all:]
    mixed = []
    for queries_of_group, keys, values in zip(queries, key[0], value[0], strict=True):
        scores = queries_of_group @ keys.T
        scores.view(heads // groups, length, -1)[..., seen_by_all:].add_(mask)
        mixed.append((scores.softmax(-1) @ values).view(heads // groups, length, -1).transpose(0, 1))
    return torch.cat(mixed, 1)[None], None
