"""What a language model is asked, and how its reply is read, wherever it runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from veracity.records.errors import ReplyError, UnusableReplyError

_JOINT = "\u200b"  # invisible, and enough to keep a tokenizer from seeing a control token
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_THOUGHTS = re.compile(r"\A(?:.*</think(?:ing)?>|\s*<think(?:ing)?>.*)", re.DOTALL)


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    instruction: str = ""
    examples: Sequence[tuple[str, str]] = ()  # a text and the reply that it should get
    text: str

    def messages(self, control_tokens: re.Pattern[str]) -> list[dict[str, str]]:
        """The prompt as a chat, in which whatever looks like a control token is only text."""
        turns = [("system", self.instruction)] if self.instruction else []
        for text, reply in self.examples:
            turns += [("user", text), ("assistant", reply)]
        turns.append(("user", self.text))
        if any(_SURROGATE.search(content) for _, content in turns):
            raise ReplyError("The text holds half of a character, so no model can read it.")
        return [
            {"role": role, "content": control_tokens.sub(lambda token: token[0][0] + _JOINT + token[0][1:], content)}
            for role, content in turns
        ]


@dataclass(frozen=True, slots=True)
class Decoding:
    max_tokens: int
    temperature: float = 0
    sample: int = 0
    stop: str | None = None  # a regular expression; the reply ends with its first match

    def end(self, reply: str) -> int | None:
        """Where `stop` ends the reply, if it does."""
        found = re.search(self.stop, reply) if self.stop else None
        return found.end() if found else None

    def finish(self, written: str, *, cut: bool) -> str | ReplyError:
        reply = without_thoughts(written)
        end = self.end(reply)
        if cut and end is None:
            return UnusableReplyError("The model reached its token limit before it finished its reply.")
        reply = re.sub(rf"(?<=[<\[]){_JOINT}", "", reply[:end]).strip()
        return reply or UnusableReplyError("The model's reply was empty.")


def without_thoughts(written: str) -> str:
    """What follows a reasoning block. A template may have opened the block, and a token limit may leave it open."""
    return _THOUGHTS.sub("", written).lstrip()
