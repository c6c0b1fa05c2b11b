"""Inference for BERT and DeBERTa-v3 encoders.

The transformers library gives the same numbers (the tests compare them), but takes seconds to import, pads every
text, and projects DeBERTa's position table again on each call.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Literal

import torch
from safetensors import safe_open
from tokenizers import Encoding, Tokenizer
from torch import Tensor
from torch.nn import functional

from veracity.models.hardware import device, float_type
from veracity.models.hub import loading, model_file
from veracity.models.linear import Linear, linear
from veracity.records.errors import ModelError

WINDOW = 512  # tokens


@dataclass
class _Layer:
    query_key_value: Linear
    merge: Linear
    merge_norm: tuple[Tensor, Tensor]
    expand: Linear
    shrink: Linear
    shrink_norm: tuple[Tensor, Tensor]
    # DeBERTa only; [heads, head size, 2 * WINDOW], a column for each distance from -WINDOW up
    position_keys: Tensor | None
    position_queries: Tensor | None


class Network:
    def __init__(self, name: str) -> None:
        with loading(name):
            self.config = json.loads(model_file(name, "config.json").read_bytes())
            self.relative = self.config["model_type"] == "deberta-v2"
            if not (self.config.get("share_att_key") if self.relative else self.config["model_type"] == "bert"):
                raise ModelError(f"{name} is neither a BERT nor a DeBERTa-v3 model.")
            self.tokenizer = Tokenizer.from_file(str(model_file(name, "tokenizer.json")))
            self.tokenizer.no_padding()
            self.tokenizer.no_truncation()
            self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
            self.heads: int = self.config["num_attention_heads"]
            self.width: int = self.config["hidden_size"]
            with safe_open(model_file(name, "model.safetensors"), "pt") as file:
                self._weights = {
                    key.removeprefix("deberta.").removeprefix("bert."): file.get_tensor(key) for key in file.keys()
                }  # noqa: SIM118
            self._embedding_norm = self._norm_weights("embeddings.LayerNorm")
            self._layers = [self._layer(f"encoder.layer.{n}") for n in range(self.config["num_hidden_layers"])]

    @torch.inference_mode()
    def pooled(self, texts: Sequence[Encoding], pooling: Literal["first", "mean"]) -> Tensor:
        """One vector for each text of at most WINDOW tokens, in float32 on the CPU."""
        vectors = torch.empty(len(texts), self.width)
        for batch in _batches([len(text) for text in texts]):
            vectors[batch] = self._run([texts[at] for at in batch], pooling).float().cpu()
        return vectors

    def logits(self, texts: Sequence[Encoding]) -> Tensor:
        """The output of the classification head."""
        pooled = functional.linear(self.pooled(texts, "first"), *self._pair("pooler.dense"))
        return functional.linear(functional.gelu(pooled) if self.relative else pooled.tanh(), *self._pair("classifier"))

    def _run(self, texts: list[Encoding], pooling: str) -> Tensor:
        """Tokens of all texts lie end to end, so that none is padding."""
        lengths = [len(text) for text in texts]
        x = self._normalise(self._embed(texts), self._embedding_norm)
        for layer in self._layers:
            mixed = self._attend(layer, layer.query_key_value(x), lengths)
            if pooling == "first" and layer is self._layers[-1]:
                firsts = [0, *accumulate(lengths[:-1])]
                x, mixed = x[firsts], mixed[firsts]
            x = self._normalise(layer.merge(mixed).add_(x), layer.merge_norm)
            x = self._normalise(layer.shrink(functional.gelu(layer.expand(x))).add_(x), layer.shrink_norm)
        return x if pooling == "first" else torch.stack([part.mean(0) for part in x.float().split(lengths)])

    def _embed(self, texts: list[Encoding]) -> Tensor:
        def look_up(table: str, ids: Iterator[Sequence[int]]) -> Tensor:
            return self._weights[f"embeddings.{table}_embeddings.weight"][
                torch.tensor(list(chain.from_iterable(ids)))
            ].float()

        x = look_up("word", (text.ids for text in texts))
        if not self.relative:
            x += look_up("position", (range(len(text)) for text in texts))
            x += look_up("token_type", (text.type_ids for text in texts))
        return x.to(device(), float_type())

    def _attend(self, layer: _Layer, projected: Tensor, lengths: list[int]) -> Tensor:
        mixed = projected.new_empty(len(projected), self.heads, self.width // self.heads)
        by_head = projected.view(len(projected), 3, self.heads, -1).permute(1, 2, 0, 3)
        for text, out in zip(by_head.split(lengths, 2), mixed.split(lengths), strict=True):
            query, key, value = text
            bias = None
            if layer.position_keys is not None and layer.position_queries is not None:
                bias = (_by_distance(query, layer.position_keys) + _by_distance(key, layer.position_queries).mT)[None]
            seen = functional.scaled_dot_product_attention(query[None], key[None], value[None], bias, scale=self._scale)
            out.copy_(seen[0].transpose(0, 1))
        return mixed.flatten(1)

    @property
    def _scale(self) -> float:
        return 1 / math.sqrt(self.width / self.heads * (3 if self.relative else 1))

    def _normalise(self, x: Tensor, norm: tuple[Tensor, Tensor]) -> Tensor:
        return functional.layer_norm(x, (self.width,), *norm, self.config["layer_norm_eps"])

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"].float(), self._weights[f"{name}.bias"].float()

    def _norm_weights(self, name: str) -> tuple[Tensor, Tensor]:
        weight, bias = self._pair(name)
        return weight.to(device(), float_type()), bias.to(device(), float_type())

    def _layer(self, name: str) -> _Layer:
        suffix = "_proj" if self.relative else ""
        query, key, value = (self._pair(f"{name}.attention.self.{part}{suffix}") for part in ("query", "key", "value"))
        return _Layer(
            query_key_value=linear(*(torch.cat(parts) for parts in zip(query, key, value, strict=True))),
            merge=linear(*self._pair(f"{name}.attention.output.dense")),
            merge_norm=self._norm_weights(f"{name}.attention.output.LayerNorm"),
            expand=linear(*self._pair(f"{name}.intermediate.dense")),
            # A few huge activations here would leave no 8-bit levels for the rest.
            shrink=linear(*self._pair(f"{name}.output.dense"), exact=True),
            shrink_norm=self._norm_weights(f"{name}.output.LayerNorm"),
            position_keys=self._positions(key, -1) if self.relative else None,
            position_queries=self._positions(query, 1) if self.relative else None,
        )

    def _positions(self, projection: tuple[Tensor, Tensor], direction: int) -> Tensor:
        """DeBERTa's position table, projected and laid out by distance."""
        table = self._weights["encoder.rel_embeddings.weight"].to(device(), float_type())
        table = self._normalise(table, self._norm_weights("encoder.LayerNorm"))
        table = functional.linear(table, *(part.to(table) for part in projection)) * self._scale
        # Distances beyond a quarter of the table share rows, on a logarithmic scale.
        middle, near = len(table) // 2, len(table) // 4
        distance = direction * torch.arange(-WINDOW, WINDOW)
        far = torch.ceil(torch.log(distance.abs() / near) / math.log((WINDOW - 1) / near) * (near - 1)) + near
        row = torch.where(distance.abs() <= near, distance, far * distance.sign()).long() + middle
        return table[row.clamp(0, len(table) - 1)].view(2 * WINDOW, self.heads, -1).permute(1, 2, 0).contiguous()


def _by_distance(tokens: Tensor, positions: Tensor) -> Tensor:
    """[head, i, j]: token i times the position vector for the distance j - i. Strides do the lookup, with no copy."""
    heads, length, _ = tokens.shape
    reach = -(-length // 16) * 16  # few distinct shapes, since each compiles a kernel
    scores = torch.bmm(tokens, positions[:, :, WINDOW - reach : WINDOW + reach])
    return scores.as_strided((heads, length, length), (length * 2 * reach, 2 * reach - 1, 1), reach)


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Enough tokens to keep the processor busy, and few enough to stay in its cache."""
    budget = 768 if device().type == "cpu" else 16_384
    batch: list[int] = []
    tokens = 0
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        batch.append(at)
        tokens += lengths[at]
        if tokens >= budget:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
