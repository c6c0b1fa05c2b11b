"""Finds the words of a passage that answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import torch
from tokenizers import Encoding
from torch import Tensor

from veracity.models.hub import model_version
from veracity.models.network import Network
from veracity.models.windows import windows

READER = "distilbert/distilbert-base-cased-distilled-squad"  # English only

_LONGEST_ANSWER = 16  # tokens


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    probability: float  # among the spans of its window
    strength: float  # comparable between passages; low where none holds an answer


class Reader:
    def __init__(self, name: str) -> None:
        self._network = Network(name)
        self.version = model_version(name)

    def answer(self, pairs: Sequence[tuple[str, str]]) -> list[Span]:
        """The best span for each (context, question). A context must not be blank."""
        inputs, owners = windows(self._network.tokenizer, pairs, "context last")
        spans: list[list[Span]] = [[] for _ in pairs]
        for owner, tokens, logits in zip(owners, inputs, self._network.span_logits(inputs), strict=True):
            spans[owner].append(_best_span(tokens, logits))
        return [max(found, key=lambda span: span.strength) for found in spans]


def _best_span(tokens: Encoding, logits: Tensor) -> Span:
    outside = torch.tensor([sequence != 1 for sequence in tokens.sequence_ids])
    starts, ends = logits.masked_fill(outside[:, None], -1e4).T
    allowed = torch.ones(len(starts), len(ends), dtype=torch.bool).triu().tril(_LONGEST_ANSWER)
    scores = (starts[:, None] + ends).masked_fill(~allowed, -1e4)
    first, last = divmod(int(scores.argmax()), len(ends))
    probability = float(starts.softmax(0)[first] * ends.softmax(0)[last])
    return Span(tokens.offsets[first][0], tokens.offsets[last][1], probability, float(scores[first, last]))


@cache
def reader(name: str = READER) -> Reader:
    return Reader(name)
