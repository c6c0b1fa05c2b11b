"""A sequence-to-sequence model such as FLAN-T5. Its encoder reads both ways, so prompts can share no work."""

from collections.abc import Iterator, Sequence
from typing import Any

import transformers
from torch import Tensor

from veracity.models.local.model import LocalModel, Rows, batches
from veracity.models.local.options import Ids, Options
from veracity.models.prompts import Prompt
from veracity.records.errors import ReplyError


class SequenceToSequence(LocalModel):
    _loader = transformers.AutoModelForSeq2SeqLM

    def _is_standard(self, model: Any) -> bool:
        return model.config.model_type in {"t5", "mt5"}

    def _encode(self, prompt: Prompt) -> Ids:
        messages = prompt.messages(self._control_tokens)
        text = "".join(message["content"] + ("\n" if message["role"] == "user" else "\n\n") for message in messages)
        encoded = self._tokenizer(text.rstrip(), return_offsets_mapping=True, verbose=False)
        spans = zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
        unknown_token = self._tokenizer.unk_token_id
        unknown = [(start, end) for token, (start, end) in spans if token == unknown_token]
        # An instruction or examples that it can read must not make up for a last text that it cannot.
        for begin in (0, len(text) - len(messages[-1]["content"]) - 1):
            if sum(end - start for start, end in unknown if start >= begin) > max(4, (len(text) - begin) // 5):
                raise ReplyError(f"{self._name} cannot read the script that much of the text is written in.")
        return tuple(encoded["input_ids"])

    def _encode_reply(self, reply: str) -> Ids:
        self._encode(Prompt(text=reply))  # refuses a script that the model cannot read
        return super()._encode_reply(reply)

    def _logits_of_reply(self, rows: Rows, reply: Ids) -> Iterator[tuple[int, Tensor]]:
        before = self._runner.tensor([[self._config.decoder_start_token_id, *reply[:-1]]])
        for at, ids in rows.items():
            yield at, self._runner.logits(**self._padded([ids]), decoder_input_ids=before, use_cache=False)[0]

    def _logits(self, prompts: Sequence[Prompt], rows: Rows, options: Options) -> Iterator[tuple[list[int], Tensor]]:
        runner = self._runner
        for batch in batches(rows):
            inputs = self._padded([rows[at] for at in batch])
            with runner.running():
                read = runner.model.get_encoder()(**inputs)
            along = (
                runner.logits(
                    options.tokens,
                    encoder_outputs=read,
                    attention_mask=inputs["attention_mask"],
                    decoder_input_ids=runner.tensor([[self._config.decoder_start_token_id, *stem]] * len(batch)),
                    use_cache=False,
                )
                for stem in options.stems
            )
            yield batch, options.at_forks(along)
