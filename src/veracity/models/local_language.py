"""A Hugging Face language model on this machine: a chat model, or a sequence-to-sequence one such as FLAN-T5."""

import copy
import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import torch
import transformers
from jinja2 import TemplateError
from torch import Tensor

from veracity.models.hardware import device, generator_type
from veracity.models.hub import from_pretrained, model_version
from veracity.models.prompts import Decoding, Prompt, without_thoughts
from veracity.models.replies import reply_key
from veracity.records.errors import ModelError, ReplyError

BATCH_ROWS = 16
BATCH_TOKENS = 16_384
_WORTH_SHARING = 32  # tokens at the start of all prompts

Ids = list[int]


@functools.cache
def local_model(name: str) -> "LocalModel":
    config = from_pretrained(transformers.AutoConfig, name)
    return (_SequenceToSequence if config.is_encoder_decoder else _Chat)(name, config)


class LocalModel(ABC):
    _loader: Any

    def __init__(self, name: str, config: Any) -> None:
        self._name, self._config = name, config
        self._tokenizer = from_pretrained(transformers.AutoTokenizer, name)
        self._check()
        self._dtype = generator_type()
        self.version = f"{model_version(name)} {str(generator_type()).removeprefix('torch.')}"
        if Path(name).is_dir():  # it has no commit, and may be trained again
            self.version += f" {max(file.stat().st_mtime_ns for file in Path(name).iterdir())}"
        positions = getattr(config.get_text_config(), "max_position_embeddings", None)
        self.context: int = positions or self._tokenizer.model_max_length
        added = self._tokenizer.added_tokens_decoder.values()
        controls = [token.content for token in added if token.special or token.content.startswith("<")]
        self._control_tokens = re.compile("|".join(map(re.escape, controls)) or "(?!)")

    @functools.cached_property
    def _model(self) -> Any:
        return from_pretrained(self._loader, self._name, dtype=self._dtype, use_safetensors=True).to(device())

    @functools.cached_property
    def _ends(self) -> Ids:
        ends = self._model.generation_config.eos_token_id
        ends = [self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        return [end for end in ends if end is not None]

    def size(self, prompt: Prompt) -> int:
        return len(self._encode(prompt.messages(self._control_tokens)))

    def complete(self, prompts: Sequence[Prompt], decoding: Decoding) -> Iterator[tuple[int, str | ReplyError]]:
        rows, failures = self._encode_all(prompts, decoding.max_tokens)
        yield from failures.items()
        for batch in _batches(rows):
            yield from zip(batch, self._generate([rows[at] for at in batch], decoding), strict=True)

    def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str]
    ) -> Iterator[tuple[int, list[float] | ReplyError]]:
        if not prompts:
            return
        spellings = self._spellings(options)
        rows, failures = self._encode_all(prompts, max(len(ids) for option in spellings for ids in option))
        yield from failures.items()
        for batch in _batches(rows):
            yield from zip(batch, self._score([rows[at] for at in batch], spellings), strict=True)

    def _encode_all(self, prompts: Sequence[Prompt], reply: int) -> tuple[dict[int, Ids], dict[int, ReplyError]]:
        rows, failures = {}, {}
        room = self.context - (0 if self._config.is_encoder_decoder else reply)
        for at, prompt in enumerate(prompts):
            try:
                ids = self._encode(prompt.messages(self._control_tokens))
                if len(ids) > room:
                    raise ReplyError(f"The prompt has {len(ids)} tokens; {self._name} has context for {max(room, 0)}.")
                rows[at] = ids
            except ReplyError as error:
                failures[at] = error
        return rows, failures

    @torch.inference_mode()
    def _generate(self, rows: list[Ids], decoding: Decoding) -> list[str | ReplyError]:
        inputs = self._inputs(rows)
        start = 1 if self._model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        # Each prompt draws from a generator of its own, so that its reply does not depend on its batch.
        seeds = (int.from_bytes(reply_key(row, decoding.sample)[:7]) for row in rows)
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]

        def draw(input_ids: Tensor, scores: Tensor) -> Tensor:
            """With Gumbel noise added, the best token is a sample."""
            uniform = torch.stack([torch.rand(scores.shape[1], generator=generator) for generator in generators])
            return scores / decoding.temperature - uniform.log().neg().log().to(scores.device)

        def texts(ids: Tensor) -> list[str]:
            return list(self._tokenizer.batch_decode(ids[:, start:], skip_special_tokens=True))

        def stopped(input_ids: Tensor, scores: Tensor) -> Tensor:
            ends = [decoding.end(without_thoughts(text)) is not None for text in texts(input_ids)]
            return torch.tensor(ends, device=input_ids.device)

        written = self._model.generate(
            **inputs,
            max_new_tokens=decoding.max_tokens,
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,  # replies copy from the prompt
            eos_token_id=self._ends,
            pad_token_id=self._ends[0],
            logits_processor=[draw] if decoding.temperature else [],
            stopping_criteria=[stopped] if decoding.stop else [],
        )
        lasts = written[:, -1].tolist()
        return [
            decoding.finish(text, cut=last not in self._ends) for text, last in zip(texts(written), lasts, strict=True)
        ]

    def _spellings(self, options: Sequence[str]) -> list[list[tuple[int, ...]]]:
        """The tokens of each option, as given and with a capital. One that begins another must end the reply."""
        spellings = [
            {tuple(self._tokenizer.encode(text, add_special_tokens=False)) for text in (option, option.capitalize())}
            for option in options
        ]
        starts = _starts(ids for option in spellings for ids in option)
        return [[(*ids, self._ends[0]) if ids in starts else ids for ids in sorted(option)] for option in spellings]

    @torch.inference_mode()
    def _score(self, rows: list[Ids], spellings: list[list[tuple[int, ...]]]) -> list[list[float]]:
        scores: dict[tuple[int, ...], Tensor] = {}
        every = [ids for option in spellings for ids in option]
        stems = sorted({ids[:-1] for ids in every} - _starts(ids[:-1] for ids in every))
        for stem, logits in zip(stems, self._logits_along(rows, stems), strict=True):
            log_probabilities = logits.float().log_softmax(-1)
            for ids in every:
                if ids[:-1] == stem[: len(ids) - 1]:
                    scores[ids] = log_probabilities[:, list(range(len(ids))), list(ids)].sum(1)
        totals = [torch.stack([scores[ids] for ids in option]).logsumexp(0) for option in spellings]
        return torch.stack(totals, 1).cpu().double().softmax(1).tolist()

    def _padded(self, rows: Iterable[tuple[Ids, Ids]]) -> dict[str, Any]:
        """Rows of one length, with the padding between the two parts of each."""
        parts = list(rows)
        width = max(len(head) + len(tail) for head, tail in parts)
        ids, mask = [], []
        for head, tail in parts:
            gap = [0] * (width - len(head) - len(tail))
            ids.append(head + gap + tail)
            mask.append([1] * len(head) + gap + [1] * len(tail))
        return {"input_ids": torch.tensor(ids, device=device()), "attention_mask": torch.tensor(mask, device=device())}

    def _check(self) -> None:  # noqa: B027
        """Raises ModelError, before the weights are fetched, if the model is of no use."""

    @abstractmethod
    def _encode(self, messages: list[dict[str, str]]) -> Ids: ...

    @abstractmethod
    def _inputs(self, rows: list[Ids]) -> dict[str, Any]: ...

    @abstractmethod
    def _logits_along(self, rows: list[Ids], stems: list[tuple[int, ...]]) -> Iterator[Tensor]:
        """For each start of a reply, [row, position, token]: the logits before each of its tokens and after all."""


class _SequenceToSequence(LocalModel):
    _loader = transformers.AutoModelForSeq2SeqLM

    def _encode(self, messages: list[dict[str, str]]) -> Ids:
        text = "".join(message["content"] + ("\n" if message["role"] == "user" else "\n\n") for message in messages)
        text = text.rstrip()
        encoded = self._tokenizer(text, return_offsets_mapping=True, verbose=False)
        spans = zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
        unknown = sum(end - start for token, (start, end) in spans if token == self._tokenizer.unk_token_id)
        if unknown > max(4, len(messages[-1]["content"]) // 5):
            raise ReplyError(f"{self._name} cannot read the script that much of the text is written in.")
        return list(encoded["input_ids"])

    def _inputs(self, rows: list[Ids]) -> dict[str, Any]:
        return self._padded((row, []) for row in rows)

    def _logits_along(self, rows: list[Ids], stems: list[tuple[int, ...]]) -> Iterator[Tensor]:
        inputs = self._inputs(rows)
        read = self._model.get_encoder()(**inputs)
        for stem in stems:
            reply = torch.tensor([[self._model.config.decoder_start_token_id, *stem]] * len(rows), device=device())
            yield self._model(
                encoder_outputs=read, attention_mask=inputs["attention_mask"], decoder_input_ids=reply
            ).logits


class _Chat(LocalModel):
    _loader = transformers.AutoModelForCausalLM
    _remembered: tuple[Ids, Any] = ([], None)  # the start of the last prompts, and the model's state after it

    def _check(self) -> None:
        if not self._tokenizer.chat_template:
            raise ModelError(f"{self._name} is not a chat model. Name an instruction-tuned one.")

    def _encode(self, messages: list[dict[str, str]]) -> Ids:
        try:
            text = self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except TemplateError as error:
            if messages[0]["role"] != "system":
                raise ModelError(f"The chat template of {self._name} cannot be used ({error}).") from error
            system, first, *rest = messages  # some templates have no system role
            return self._encode([{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest])
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _inputs(self, rows: list[Ids]) -> dict[str, Any]:
        """The instruction and examples that the rows share are read once, and remembered for the next batch."""
        shared = _common_start([row[:-1] for row in rows])
        empty = transformers.DynamicCache(config=self._model.config)
        # Other kinds of layer cannot be rewound, or would count the padding that follows the shared part.
        if len(shared) < _WORTH_SHARING or any(type(layer) is not transformers.DynamicLayer for layer in empty.layers):
            return self._padded(([], row) for row in rows)
        remembered, state = self._remembered
        known = len(_common_start([remembered, shared]))
        state = copy.deepcopy(state) if known else empty
        if 0 < known < len(remembered):
            state.crop(known - len(remembered))
        if known < len(shared):
            self._model(torch.tensor([shared[known:]], device=device()), cache=state, logits_to_keep=1)
            self._remembered = shared, copy.deepcopy(state)
        state.batch_repeat_interleave(len(rows))
        return self._padded((shared, row[len(shared) :]) for row in rows) | {"cache": state}

    def _logits_along(self, rows: list[Ids], stems: list[tuple[int, ...]]) -> Iterator[Tensor]:
        for stem in stems:
            inputs = self._inputs(rows)
            mask, state = inputs["attention_mask"], inputs.get("cache")
            reply = torch.tensor([stem] * len(rows), dtype=torch.long, device=device())
            mask = torch.cat([mask, torch.ones_like(reply)], 1)
            known = state.get_seq_length() if state else 0
            yield self._model(
                torch.cat([inputs["input_ids"], reply], 1)[:, known:],
                attention_mask=mask,
                position_ids=(mask.cumsum(1) - 1).clamp_min(0)[:, known:],
                cache=state,
                logits_to_keep=len(stem) + 1,
            ).logits


def _common_start(rows: list[Ids]) -> Ids:
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False))]


def _starts(sequences: Iterable[tuple[int, ...]]) -> set[tuple[int, ...]]:
    return {ids[:length] for ids in sequences for length in range(len(ids))}


def _batches(rows: dict[int, Ids]) -> Iterator[list[int]]:
    """Rows of like length, so that little is padding."""
    waiting = sorted(rows, key=lambda at: -len(rows[at]))
    done = 0
    while done < len(waiting):
        size = min(BATCH_ROWS, max(1, BATCH_TOKENS // len(rows[waiting[done]])))
        yield waiting[done : done + size]
        done += size
