"""A Hugging Face encoder and its tokenizer, as the body of a `Reader`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex
import torch
from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from veracity.detect.classic.pulls import Spans
from veracity.detect.classic.reading import Frame, Pieces
from veracity.models.hardware import device, float_type
from veracity.models.hub import from_pretrained
from veracity.models.network import WINDOW
from veracity.records.errors import ModelError

_BLOCK = 256  # texts tokenized at once
_KEPT = regex.compile(r"[^ ]| (?=[^ ])(?<=[^ ] +)")  # of a run of spaces, as cleaning leaves, only the last is read


class Pretrained(nn.Module):
    def __init__(self, model: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.model = model
        self.width: int = model.config.hidden_size
        self._tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True

    @classmethod
    def named(cls, name: str) -> Self:
        model = _model(name)
        tokenizer = getattr(from_pretrained(AutoTokenizer, name), "backend_tokenizer", None)
        # Where the files are missing, transformers makes up a tokenizer that knows only its marks.
        if tokenizer is None or tokenizer.get_vocab_size() < model.config.vocab_size / 2:
            raise ModelError(f"{name} has no tokenizer that fits it: it needs its tokenizer.json.")
        _break_marks(tokenizer)
        return cls(model, tokenizer)

    @classmethod
    def load(cls, folder: Path) -> Self:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return cls(_model(str(folder)), tokenizer)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    @property
    def frame(self) -> Frame:
        config = self.model.config
        sample = self._tokenizer.encode("a")
        own = [place for place, sequence in enumerate(sample.sequence_ids) if sequence is not None]
        # RoBERTa's positions start at 2.
        size = min(WINDOW, getattr(config, "max_position_embeddings", WINDOW) - 2)
        load = 2048 if device().type == "cpu" else 8192
        return Frame(size, load, sample.ids[: own[0]], sample.ids[own[-1] + 1 :], config.pad_token_id or 0)

    def forward(self, pieces: Tensor, mask: Tensor, gains: Tensor | None) -> Tensor:
        given = {"input_ids": pieces}
        if gains is not None:
            given = {"inputs_embeds": self.model.get_input_embeddings()(pieces) * gains}
        # In use, 16 bits would make a post's result depend on its batch.
        with torch.autocast(device().type, torch.bfloat16, enabled=self.training and _has_bf16()):
            vectors: Tensor = self.model(**given, attention_mask=mask.long()).last_hidden_state
        return vectors

    def pieces(self, texts: Sequence[str]) -> list[Pieces]:
        return [np.array(encoding.ids, np.int32) for encoding in self._encode(texts)]

    def spans(self, texts: Sequence[str]) -> Spans:
        """Where each piece lies."""
        found = [np.empty((0, 3), np.int64)]
        for owner, (text, encoding) in enumerate(zip(texts, self._encode(texts), strict=True)):
            places = np.array([*(kept.start() for kept in _KEPT.finditer(text)), len(text)])
            starts, ends = np.array(encoding.offsets, np.int64).reshape(-1, 2).T
            found.append(np.column_stack([np.full(len(starts), owner), places[starts], places[ends.clip(1) - 1] + 1]))
        return Spans(*np.concatenate(found).T)

    def _encode(self, texts: Sequence[str]) -> Iterator[Encoding]:
        for start in range(0, len(texts), _BLOCK):
            block = ["".join(_KEPT.findall(text)) for text in texts[start : start + _BLOCK]]
            yield from self._tokenizer.encode_batch(block, add_special_tokens=False)


def _model(name: str) -> Any:
    with _quiet():
        model, report = from_pretrained(
            AutoModel, name, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
    if model.config.is_encoder_decoder or model.main_input_name != "input_ids":
        raise ModelError(f"{name} is not a text encoder such as BERT, RoBERTa or DeBERTa.")
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise ModelError(f"{name} lacks some of its weights, such as {missing[0]}.")
    return model


@contextmanager
def _quiet() -> Iterator[None]:
    """A discarded head is no cause for a warning."""
    level = logging.get_verbosity()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        logging.set_verbosity(level)


def _break_marks(tokenizer: Tokenizer) -> None:
    """SentencePiece vocabularies hold "<s>" and "[SEP]" as pieces, so a user's text is split inside those."""
    marks = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
    if pattern := "|".join(f"{re.escape(mark[0])}(?={re.escape(mark[1:])})" for mark in marks):
        steps = [tokenizer.pre_tokenizer, pre_tokenizers.Split(Regex(pattern), "merged_with_previous")]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step is not None])


def _has_bf16() -> bool:
    if device().type == "cuda" and float_type() != torch.float32:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return float_type() == torch.bfloat16
