"""The tokens of a prompt in a model's chat template. An instruction and its examples are tokenised once."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from jinja2 import TemplateError

from veracity.models.local.options import Ids
from veracity.models.prompts import Prompt
from veracity.records.errors import ModelError

_ANY_TEXT = "\ue000"  # a character for private use, which no template holds


@dataclass(frozen=True, slots=True)
class _Opening:
    ids: Ids  # all before the last text
    head: str = ""  # up to the end of a special token, across which no token reaches
    special: str = ""
    before_special: Ids = ()


class ChatTemplate:
    def __init__(self, name: str, tokenizer: Any, control_tokens: re.Pattern[str]) -> None:
        if not tokenizer.chat_template:
            raise ModelError(f"{name} is not a chat model. Name an instruction-tuned one.")
        self._name, self._tokenizer, self._control_tokens = name, tokenizer, control_tokens
        self._opening = lru_cache(256)(self._find_opening)

    def encode(self, prompt: Prompt) -> Ids:
        text = self._render(prompt.messages(self._control_tokens))
        opening = self._opening_of(prompt)
        if text.startswith(opening.head):
            return opening.before_special + self._ids(opening.special + text[len(opening.head) :])
        return self._ids(text)

    def opening(self, prompt: Prompt) -> Ids:
        """The tokens before the prompt's last text. The last of them may merge with that text."""
        return self._opening_of(prompt).ids

    def _opening_of(self, prompt: Prompt) -> _Opening:
        return self._opening(prompt.instruction, tuple((text, reply) for text, reply in prompt.examples))

    def _find_opening(self, instruction: str, examples: tuple[tuple[str, str], ...]) -> _Opening:
        prompt = Prompt(instruction=instruction, examples=examples, text=_ANY_TEXT)
        text = self._render(prompt.messages(self._control_tokens)).rpartition(_ANY_TEXT)[0]
        ids = self._ids(text)
        if specials := list(self._control_tokens.finditer(text)):
            last = specials[-1]
            rest = self._ids(text[last.start() :])
            if rest[0] == self._tokenizer.convert_tokens_to_ids(last[0]) and ids[-len(rest) :] == rest:
                return _Opening(ids, text[: last.end()], last[0], ids[: -len(rest)])
        return _Opening(ids)

    def _render(self, messages: list[dict[str, str]]) -> str:
        try:
            return str(
                self._tokenizer.apply_chat_template(
                    messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
                )
            )
        except TemplateError as error:
            if messages[0]["role"] != "system":
                raise ModelError(f"The chat template of {self._name} cannot be used ({error}).") from error
            system, first, *rest = messages  # some templates have no system role
            return self._render([{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest])

    def _ids(self, text: str) -> Ids:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))
