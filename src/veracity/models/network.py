"""Inference for BERT, DistilBERT, RoBERTa, XLM-R, MPNet and DeBERTa-v3 encoders.

The transformers library gives the same numbers (the tests compare them), but takes seconds to import, pads every
text, and projects DeBERTa's position table again on each call.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby

import torch
from safetensors.torch import load_file
from tokenizers import Encoding, Tokenizer
from torch import Tensor
from torch.nn import functional

from veracity.models.hardware import device, float_type
from veracity.models.hub import loading, model_file
from veracity.models.linear import Linear, linear
from veracity.records.errors import ModelError

WINDOW = 512  # tokens

_COUNTED_FROM_PADDING = ("roberta", "xlm-roberta", "mpnet")  # their positions start after the padding token's number
_MPNET_NAMES = {
    "attention.LayerNorm": "attention.output.LayerNorm",
    "attn.q.": "self.query.",
    "attn.k.": "self.key.",
    "attn.v.": "self.value.",
    "attn.o.": "output.dense.",
}
_DISTILBERT_NAMES = {
    "transformer.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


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
    def __init__(self, name: str, depth: int | None = None) -> None:
        """With a `depth`, the layers above it are left out."""
        with loading(name):
            self.config = json.loads(model_file(name, "config.json").read_bytes())
            kind = self.config["model_type"]
            self.relative = kind == "deberta-v2" and self.config.get("share_att_key", False)
            if not self.relative and kind not in ("bert", "distilbert", *_COUNTED_FROM_PADDING):
                raise ModelError(f"{name} is not a BERT, DistilBERT, RoBERTa, XLM-R, MPNet or DeBERTa-v3 model.")
            self._first_position: int = self.config["pad_token_id"] + 1 if kind in _COUNTED_FROM_PADDING else 0
            self.tokenizer = Tokenizer.from_file(str(model_file(name, "tokenizer.json")))
            self.tokenizer.no_padding()
            self.tokenizer.no_truncation()
            self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
            self._weights = {_bert_name(k): v for k, v in load_file(model_file(name, "model.safetensors")).items()}
            self._heads: int = self.config.get("num_attention_heads") or self.config["n_heads"]
            self.width = len(self._weights["embeddings.LayerNorm.weight"])
            self._scale = 1 / math.sqrt(self.width / self._heads * (3 if self.relative else 1))
            self._embedding_norm = self._norm_weights("embeddings.LayerNorm")
            self._distance_bias = self._by_bucket() if kind == "mpnet" else None
            depth = depth or self.config.get("num_hidden_layers") or self.config["n_layers"]
            self._layers = [self._layer(f"encoder.layer.{n}") for n in range(depth)]

    def means(self, texts: Sequence[Encoding]) -> Tensor:
        """The mean of each text's token vectors."""
        return self._stack([tokens.mean(0) for tokens in self._states(texts)])

    @torch.inference_mode()
    def layer_states(self, texts: Sequence[Encoding], layers: Sequence[int]) -> Tensor:
        """[token, width] for the texts end to end: the mean of the outputs of these layers, counted from 1."""
        outputs = (
            torch.stack([x for number, x in enumerate(self._forward(batch), 1) if number in layers])
            for batch in _batches(texts)
        )
        return torch.cat([output.mean(0, dtype=torch.float32).cpu() for output in outputs])

    def logits(self, texts: Sequence[Encoding]) -> Tensor:
        """The output of the classification head, a row for each text."""
        firsts = self._stack([first[0] for first in self._states(texts, first_only=True)])
        pooled = functional.linear(firsts, *self._pair("pooler.dense"))
        return functional.linear(functional.gelu(pooled) if self.relative else pooled.tanh(), *self._pair("classifier"))

    def span_logits(self, texts: Sequence[Encoding]) -> list[Tensor]:
        """The output of the question-answering head: for each token, the score of starting and of ending there."""
        return [functional.linear(tokens, *self._pair("qa_outputs")) for tokens in self._states(texts)]

    def _stack(self, vectors: list[Tensor]) -> Tensor:
        return torch.stack(vectors) if vectors else torch.empty(0, self.width)

    def _states(self, texts: Sequence[Encoding], first_only: bool = False) -> Iterator[Tensor]:
        """Each text's token vectors, in float32 on the CPU. A text has at most WINDOW tokens."""
        for batch in _batches(texts):
            yield from self._run(batch, first_only)

    @torch.inference_mode()
    def _run(self, texts: list[Encoding], first_only: bool) -> Sequence[Tensor]:
        *_, x = self._forward(texts, first_only)
        return x.float().cpu().split_with_sizes([1 if first_only else len(text) for text in texts])

    def _forward(self, texts: list[Encoding], first_only: bool = False) -> Iterator[Tensor]:
        """Each layer's output. The tokens of all texts lie end to end, so that none is padding."""
        lengths = [len(text) for text in texts]
        x = self._normalise(self._embed(texts), self._embedding_norm)
        for layer in self._layers:
            mixed = self._attend(layer, layer.query_key_value(x), lengths)
            if first_only and layer is self._layers[-1]:
                firsts = [0, *accumulate(lengths[:-1])]
                x, mixed = x[firsts], mixed[firsts]
            x = self._normalise(layer.merge(mixed).add_(x), layer.merge_norm)
            x = self._normalise(layer.shrink(functional.gelu(layer.expand(x))).add_(x), layer.shrink_norm)
            yield x

    def _embed(self, texts: list[Encoding]) -> Tensor:
        def look_up(table: str, ids: Iterator[Sequence[int]]) -> Tensor:
            return self._weights[f"embeddings.{table}_embeddings.weight"][
                torch.tensor(list(chain.from_iterable(ids)))
            ].float()

        x = look_up("word", (text.ids for text in texts))
        if not self.relative:
            x += look_up("position", (range(self._first_position, self._first_position + len(text)) for text in texts))
        if "embeddings.token_type_embeddings.weight" in self._weights:
            x += look_up("token_type", (text.type_ids for text in texts))
        return x.to(device(), float_type())

    def _attend(self, layer: _Layer, projected: Tensor, lengths: list[int]) -> Tensor:
        mixed = projected.new_empty(len(projected), self._heads, self.width // self._heads)
        # Neighbours of one length share a product, except in DeBERTa, whose lookup by strides takes one text.
        runs = [(1, n) for n in lengths] if self.relative else [(len(list(same)), n) for n, same in groupby(lengths)]
        sizes = [count * length for count, length in runs]
        for run, texts, out in zip(runs, projected.split_with_sizes(sizes), mixed.split_with_sizes(sizes), strict=True):
            query, key, value = texts.view(*run, 3, self._heads, -1).permute(2, 0, 3, 1, 4).contiguous().flatten(1, 2)
            if layer.position_keys is None or layer.position_queries is None:
                scores = torch.bmm(query, key.mT).mul_(self._scale)
                if self._distance_bias is not None:
                    scores.view(run[0], self._heads, run[1], -1).add_(self._distance_bias[:, : run[1], : run[1]])
            else:
                scores = _by_distance(key, layer.position_queries).mT.contiguous()
                scores.add_(_by_distance(query, layer.position_keys)).baddbmm_(query, key.mT, alpha=self._scale)
            by_head = torch.bmm(scores.softmax(-1), value).view(run[0], self._heads, run[1], -1)
            out.view(*run, self._heads, -1).copy_(by_head.transpose(1, 2))
        return mixed.flatten(1)

    def _normalise(self, x: Tensor, norm: tuple[Tensor, Tensor]) -> Tensor:
        return functional.layer_norm(x, (self.width,), *norm, self.config.get("layer_norm_eps", 1e-12))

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

    def _by_bucket(self) -> Tensor:
        """MPNet's [head, i, j] bias. Each direction has 16 buckets: 8 exact, and 8 logarithmic up to 128 tokens."""
        distance = torch.arange(WINDOW) - torch.arange(WINDOW)[:, None]
        far = 8 + (torch.log(distance.abs().clamp_min(1) / 8) / math.log(128 / 8) * 8).long()
        bucket = torch.where(distance.abs() < 8, distance.abs(), far.clamp_max(15)) + 16 * (distance > 0)
        return self._weights["encoder.relative_attention_bias.weight"].T[:, bucket].to(device(), float_type())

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
        return table[row.clamp(0, len(table) - 1)].view(2 * WINDOW, self._heads, -1).permute(1, 2, 0).contiguous()


def _by_distance(tokens: Tensor, positions: Tensor) -> Tensor:
    """[head, i, j]: token i times the position vector for the distance j - i. Strides do the lookup, with no copy."""
    heads, length, _ = tokens.shape
    reach = -(-length // 16) * 16  # few distinct shapes, since each compiles a kernel
    scores = torch.bmm(tokens, positions[:, :, WINDOW - reach : WINDOW + reach])
    return scores.as_strided((heads, length, length), (length * 2 * reach, 2 * reach - 1, 1), reach)


def _batches(texts: Sequence[Encoding]) -> Iterator[list[Encoding]]:
    """Enough tokens to keep the processor busy, and few enough to stay in its cache."""
    budget = 768 if device().type == "cpu" else 16_384
    batch: list[Encoding] = []
    tokens = 0
    for text in texts:
        batch.append(text)
        tokens += len(text)
        if tokens >= budget:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def _bert_name(weight: str) -> str:
    weight = re.sub(r"^(?:deberta|distilbert|roberta|mpnet|bert)\.", "", weight)
    for other, original in (_DISTILBERT_NAMES if weight.startswith("transformer.") else _MPNET_NAMES).items():
        weight = weight.replace(other, original)
    return weight
