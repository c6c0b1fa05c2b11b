"""What chat models and sequence-to-sequence models have in common."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import transformers
from torch import Tensor

from veracity.models.hardware import device, generator_type
from veracity.models.hub import from_pretrained, model_version
from veracity.models.local.layers import Runner
from veracity.models.local.options import Ids, Options
from veracity.models.local.writing import Writing
from veracity.models.prompts import Decoding, Prompt
from veracity.records.errors import ReplyError

BATCH_ROWS = 16
BATCH_TOKENS = 16_384
_SCORING = 2  # in the version, so that cached replies end when scores change their meaning

Rows = dict[int, Ids]  # by the position of the prompt


class LocalModel(ABC):
    """The weights are loaded when a prompt is first run."""

    _loader: Any

    def __init__(self, name: str, config: Any) -> None:
        self._name, self._config, self._dtype = name, config, generator_type()
        self._tokenizer = from_pretrained(transformers.AutoTokenizer, name)
        self.version = f"{model_version(name)} {str(self._dtype).removeprefix('torch.')} v{_SCORING}"
        if Path(name).is_dir():  # it has no commit, and may be trained again
            self.version += f" {max(file.stat().st_mtime_ns for file in Path(name).iterdir())}"
        positions = getattr(config.get_text_config(), "max_position_embeddings", None)
        self.context: int = positions or self._tokenizer.model_max_length
        added = self._tokenizer.added_tokens_decoder.values()
        controls = [token.content for token in added if token.special or token.content.startswith("<")]
        self._control_tokens = re.compile("|".join(map(re.escape, controls)) or "(?!)")

    def size(self, prompt: Prompt) -> int:
        return len(self._encode(prompt))

    def complete(self, prompts: Sequence[Prompt], decoding: Decoding) -> Iterator[tuple[int, str | ReplyError]]:
        rows, failures = self._encode_all(prompts, decoding.max_tokens)
        yield from failures.items()
        if rows:
            yield from self._write(prompts, rows, decoding)

    def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str]
    ) -> Iterator[tuple[int, list[float] | ReplyError]]:
        if not prompts:
            return
        choice = Options(options, self._tokenizer, self._ends)
        rows, failures = self._encode_all(prompts, max(map(len, choice.forks)))
        yield from failures.items()
        for batch, logits in self._logits(prompts, rows, choice):
            yield from zip(batch, choice.probabilities(logits), strict=True)

    def likelihoods(self, exchanges: Sequence[tuple[Prompt, str]]) -> Iterator[tuple[int, float | ReplyError]]:
        by_reply: defaultdict[str, dict[int, Prompt]] = defaultdict(dict)
        for at, (prompt, reply) in enumerate(exchanges):
            by_reply[reply][at] = prompt
        for reply, prompts in by_reply.items():
            try:
                ids = self._encode_reply(reply)
            except ReplyError as error:
                yield from dict.fromkeys(prompts, error).items()
                continue
            places = list(prompts)
            rows, failures = self._encode_all(list(prompts.values()), len(ids))
            yield from ((places[at], failure) for at, failure in failures.items())
            for at, logits in self._logits_of_reply(rows, ids) if rows else ():
                yield places[at], float(logits.log_softmax(-1)[range(len(ids)), list(ids)].sum())

    def _encode_reply(self, reply: str) -> Ids:
        text = Prompt(text=reply).messages(self._control_tokens)[0]["content"]
        ids = tuple(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))
        if not 0 < len(ids) <= self.context:
            raise ReplyError(f"The reply has {len(ids)} tokens; {self._name} can score 1 to {self.context}.")
        return ids

    @cached_property
    def _runner(self) -> Runner:
        model = from_pretrained(self._loader, self._name, dtype=self._dtype, use_safetensors=True).to(device())
        return Runner(model, standard=self._is_standard(model))

    @cached_property
    def _ends(self) -> list[int]:
        ends = self._runner.model.generation_config.eos_token_id
        ends = [self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        return [end for end in ends if end is not None]

    def _encode_all(self, prompts: Sequence[Prompt], reply: int) -> tuple[Rows, dict[int, ReplyError]]:
        rows, failures = {}, {}
        room = self.context - (0 if self._config.is_encoder_decoder else reply)
        for at, prompt in enumerate(prompts):
            try:
                ids = self._encode(prompt)
                if len(ids) > room:
                    raise ReplyError(f"The prompt has {len(ids)} tokens; {self._name} has context for {max(room, 0)}.")
                rows[at] = ids
            except ReplyError as error:
                failures[at] = error
        return rows, failures

    def _write(
        self, prompts: Sequence[Prompt], rows: Rows, decoding: Decoding
    ) -> Iterator[tuple[int, str | ReplyError]]:
        for batch in batches(rows):
            ids = [rows[at] for at in batch]
            writing = Writing(ids, decoding, self._tokenizer, self._ends)
            yield from zip(batch, writing.in_rows(self._runner, self._padded(ids)), strict=True)

    def _padded(self, rows: list[Ids]) -> dict[str, Tensor]:
        width = max(map(len, rows))

        def padded(row: Ids) -> Ids:
            gap = (0,) * (width - len(row))
            return row + gap if self._config.is_encoder_decoder else gap + row

        return {
            "input_ids": self._runner.tensor([padded(row) for row in rows]),
            "attention_mask": self._runner.tensor([padded((1,) * len(row)) for row in rows]),
        }

    @abstractmethod
    def _is_standard(self, model: Any) -> bool:
        """Whether the model is built in a way that is known to take faster parts."""

    @abstractmethod
    def _encode(self, prompt: Prompt) -> Ids: ...

    @abstractmethod
    def _logits(self, prompts: Sequence[Prompt], rows: Rows, options: Options) -> Iterator[tuple[list[int], Tensor]]:
        """Some of the rows at a time, with their logits [row, fork, token]."""

    @abstractmethod
    def _logits_of_reply(self, rows: Rows, reply: Ids) -> Iterator[tuple[int, Tensor]]:
        """Each row, with the logits [position, token] before each token of the reply."""


def batches(rows: Rows, tokens: int = BATCH_TOKENS) -> Iterator[list[int]]:
    """Rows of like length, so that little is padding."""
    waiting = sorted(rows, key=lambda at: -len(rows[at]))
    done = 0
    while done < len(waiting):
        size = min(BATCH_ROWS, max(1, tokens // len(rows[waiting[done]])))
        yield waiting[done : done + size]
        done += size
