"""Language models, on this machine or on a server, behind one interface."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from typing import Protocol, TypeVar, runtime_checkable

from veracity.models.prompts import Decoding, Prompt
from veracity.models.replies import ReplyCache, prompt_keys, reply_key
from veracity.records.errors import ModelError, ReplyError, UnusableReplyError

__all__ = ["LanguageModel", "NoLikelihoodError", "Prompt", "language_model"]

Q = TypeVar("Q")
T = TypeVar("T")


class NoLikelihoodError(ModelError):
    """Chat completions give no likelihood of a given text."""


class LanguageModel(Protocol):
    """A prompt that fails gives a ReplyError in its place; ModelError is raised when no prompt can succeed."""

    @property
    def version(self) -> str: ...

    @property
    def context(self) -> int | None:
        """The tokens that a prompt and its reply may take, or None if a server does not tell."""

    @property
    def calls(self) -> int:
        """The prompts that the model has really replied to for this object, rather than the cache."""

    def size(self, prompt: Prompt) -> int:
        """The prompt's tokens: exact for a local model, a cautious estimate for a server."""

    def complete(
        self,
        prompts: Sequence[Prompt],
        *,
        max_tokens: int,
        temperature: float = 0,
        sample: int = 0,
        stop: str | None = None,
    ) -> list[str | ReplyError]:
        """A reply to each prompt. It ends with the first match of the regular expression `stop`, if there is one.

        Each value of `sample` is another draw. A reply that `max_tokens` cuts short is a ReplyError.
        """

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[list[float] | ReplyError]:
        """For each prompt, which must itself ask for one of the options, their probabilities, which add up to 1."""

    def likelihoods(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[float | ReplyError]:
        """For each prompt, the log-probability that the model's reply begins with the given one.

        A model on a server raises NoLikelihoodError.
        """


class _Backend(Protocol):
    """Gives each reply, with the position of its prompt, as soon as it is there."""

    @property
    def version(self) -> str: ...

    @property
    def context(self) -> int | None: ...

    def size(self, prompt: Prompt) -> int: ...

    def complete(self, prompts: Sequence[Prompt], decoding: Decoding) -> Iterable[tuple[int, str | ReplyError]]: ...

    def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str]
    ) -> Iterable[tuple[int, list[float] | ReplyError]]: ...


@runtime_checkable
class _Scorer(Protocol):
    def likelihoods(self, exchanges: Sequence[tuple[Prompt, str]]) -> Iterable[tuple[int, float | ReplyError]]: ...


def language_model(name: str, url: str | None = None) -> LanguageModel:
    """The model `name` on the OpenAI-compatible server at `url`, or else the Hugging Face model of that name."""
    if url is not None:
        from veracity.models.server_language import ServerModel

        return _Cached(ServerModel(name, url))
    from veracity.models.local_language import local_model

    return _Cached(local_model(name))


class _Cached:
    def __init__(self, backend: _Backend) -> None:
        self._backend = backend
        self.version = backend.version
        self.calls = 0

    @property
    def context(self) -> int | None:
        return self._backend.context

    def size(self, prompt: Prompt) -> int:
        return self._backend.size(prompt)

    def complete(
        self,
        prompts: Sequence[Prompt],
        *,
        max_tokens: int,
        temperature: float = 0,
        sample: int = 0,
        stop: str | None = None,
    ) -> list[str | ReplyError]:
        decoding = Decoding(max_tokens, float(temperature), sample, stop)
        keys = prompt_keys(prompts, self.version, ["complete", astuple(decoding)])
        return self._ask(prompts, keys, lambda new: self._backend.complete(new, decoding))

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[list[float] | ReplyError]:
        distinct = {option.strip().casefold() for option in options} - {""}
        if not options or len(distinct) < len(options):
            raise ValueError("The options must be distinct and not empty.")
        keys = prompt_keys(prompts, self.version, ["choose", list(options)])
        return self._ask(prompts, keys, lambda new: self._backend.choose(new, options))

    def likelihoods(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[float | ReplyError]:
        if not isinstance(self._backend, _Scorer):
            raise NoLikelihoodError(f"{self.version} gives no likelihood of a given text.")
        asked = zip(prompt_keys(prompts, self.version, "likelihood"), replies, strict=True)
        keys = [reply_key(key.hex(), reply) for key, reply in asked]
        return self._ask(list(zip(prompts, replies, strict=True)), keys, self._backend.likelihoods)

    def _ask(
        self,
        prompts: Sequence[Q],
        keys: list[bytes],
        ask: Callable[[list[Q]], Iterable[tuple[int, T | ReplyError]]],
    ) -> list[T | ReplyError]:
        with ReplyCache() as cache:
            replies = cache.find(keys)
            new = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in replies}
            new_keys = list(new)
            for at, reply in ask(list(new.values())) if new else ():
                replies[new_keys[at]] = reply
                if isinstance(reply, UnusableReplyError) or not isinstance(reply, ReplyError):
                    self.calls += 1
                    cache.keep(new_keys[at], reply)
        return [replies[key] for key in keys]
