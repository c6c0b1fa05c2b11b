"""Picking the tokens of a batch of replies, and ending them."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from veracity.models.local.layers import Runner
from veracity.models.local.options import Ids
from veracity.models.local.tree import Tree
from veracity.models.prompts import Decoding, without_thoughts
from veracity.models.replies import reply_key
from veracity.records.errors import ReplyError


class Writing:
    def __init__(self, rows: Sequence[Ids], decoding: Decoding, tokenizer: Any, ends: list[int]) -> None:
        self._decoding, self._tokenizer, self._ends = decoding, tokenizer, ends
        # Each prompt draws from a generator of its own, so that its reply does not depend on its batch.
        seeds = (int.from_bytes(reply_key(list(row), decoding.sample)[:7]) for row in rows)
        self._generators = [torch.Generator().manual_seed(seed) for seed in seeds]

    def in_tree(self, tree: Tree, nodes: Sequence[int]) -> list[str | ReplyError]:
        """Goes on from the unread nodes that end the prompts. A finished reply costs nothing more."""
        written: list[list[int]] = [[] for _ in nodes]
        going = dict(enumerate(nodes))
        for _ in range(self._decoding.max_tokens):
            best = self._drawn(tree.read(list(going.values())), list(going)).argmax(1).tolist()
            for row, token in zip(going, best, strict=True):
                written[row].append(token)
            going = {
                row: tree.add(written[row][-1:], node) for row, node in going.items() if not self._over(written[row])
            }
            if not going:
                break
        return [self._reply(ids) for ids in written]

    def in_rows(self, runner: Runner, inputs: dict[str, Tensor]) -> list[str | ReplyError]:
        """By the model's own `generate`, from padded rows."""
        start = 1 if runner.model.config.is_encoder_decoder else inputs["input_ids"].shape[1]

        def over(input_ids: Tensor, scores: Tensor) -> Tensor:
            return runner.tensor([self._over(ids) for ids in input_ids[:, start:].tolist()]).bool()

        with runner.running():
            written = runner.model.generate(
                **inputs,
                max_new_tokens=self._decoding.max_tokens,
                do_sample=False,
                num_beams=1,
                repetition_penalty=1.0,  # replies copy from the prompt
                eos_token_id=self._ends,
                pad_token_id=self._ends[0],
                logits_processor=[lambda input_ids, scores: self._drawn(scores, range(len(scores)))],
                stopping_criteria=[over],
            )
        return [self._reply(ids) for ids in written[:, start:].tolist()]

    def _drawn(self, logits: Tensor, rows: Sequence[int]) -> Tensor:
        """With Gumbel noise added, the best token is a sample."""
        if not self._decoding.temperature:
            return logits
        uniform = torch.stack([torch.rand(logits.shape[1], generator=self._generators[row]) for row in rows])
        return logits / self._decoding.temperature - uniform.log().neg().log().to(logits.device)

    def _over(self, ids: list[int]) -> bool:
        if ids[-1] in self._ends:
            return True
        return bool(self._decoding.stop) and self._decoding.end(without_thoughts(self._text(ids))) is not None

    def _reply(self, ids: list[int]) -> str | ReplyError:
        return self._decoding.finish(self._text(ids), cut=ids[-1] not in self._ends)

    def _text(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=True))
