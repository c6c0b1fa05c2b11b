"""A language model on any server that speaks OpenAI's chat completions."""

import contextlib
import functools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from veracity.models.chat_formats import Reply, for_ollama, read_completion, read_ollama
from veracity.models.concurrency import Turns, concurrency, concurrently
from veracity.models.options import answer_format, denies, read_choice, refuses
from veracity.models.prompts import Decoding, Prompt, without_thoughts
from veracity.models.replies import ReplyCache, reply_key
from veracity.models.server_connection import Connection, RefusedParameterError
from veracity.records.errors import ModelError, ReplyError, UnusableReplyError

THINKING_TOKENS = 8192  # added to the limit once the model turns out to reason before it replies
_JSON_TOKENS = 64  # a small model spells the JSON around its answer letter by letter
_PATIENCE = 3  # constrained replies that are not JSON, before the server is taken to ignore constraints
_CROWDED = "Context size has been exceeded"  # llama.cpp, when prompts that would each fit share its one context

# The server's tokenizer is unknown, so these are the shapes that the open model families use.
_CONTROL_TOKENS = re.compile(
    r"<[|｜][^\s<>]{1,40}>|</?(?:s|bos|eos|think|thinking|start_of_turn|end_of_turn)>|\[/?(?:INST|SYSTEM_PROMPT)\]"
)
# In UTF-8: the first letters of a word, two other letters, or a byte. Cyrillic counts once and Chinese twice.
_SMALL_TOKEN = re.compile(rb"(?:\A| )[A-Za-z][a-z]{0,4}|[a-z]{2}|[\xc2-\xdf\xe4-\xe9]?.", re.DOTALL)
_LARGE_TOKEN = re.compile(r"[\u3040-\u9fff]{1,4}|[^\s\u3040-\u9fff]+")
# Parameters that a server may refuse, and how its error shows that. A constraint follows a request that was taken.
_OPTIONAL = {name: name for name in ("max_tokens", "logprobs", "temperature", "seed")} | {"response_format": ""}


class ServerModel:
    def __init__(self, name: str, url: str) -> None:
        self._name = name
        self._server = Connection(name, url)
        self._ollama_url = f"{self._server.url.removesuffix('/v1')}/api"
        self.version = f"{name}@{self._server.url}"
        self._concurrency = concurrency()
        self._refused: set[str] = set()  # parameters that this server or model does not take
        self._turns = Turns(self._concurrency)
        self._thinks = self._crowded = False
        self._is_ollama: bool | None = None
        self._obeyed = self._ignored = 0  # constraints

    @functools.cached_property
    def context(self) -> int | None:
        """A server that tells is asked in each run, since it may have been restarted with another."""
        key = reply_key(self.version, "context")
        with ReplyCache() as cache:
            known: dict[bytes, int | None] = cache.find([key])
            if known.get(key, True):
                with contextlib.suppress(ModelError, ReplyError):  # cached replies need no server
                    known[key] = self._ask_context()
                    cache.keep(key, known[key])
        return known.get(key)

    def size(self, prompt: Prompt) -> int:
        texts = [prompt.instruction, *(text for example in prompt.examples for text in example), prompt.text]
        return 32 + sum(6 + _most_tokens(text) for text in texts)  # with what a chat template adds

    def complete(self, prompts: Sequence[Prompt], decoding: Decoding) -> Iterator[tuple[int, str | ReplyError]]:
        def ask(prompt: Prompt) -> str | ReplyError:
            reply = self._ask(prompt, decoding, {})
            text = decoding.finish(reply.text, cut=reply.cut)
            return text if isinstance(text, str) else self._failure(reply, str(text))

        self._recognise()
        return concurrently(ask, prompts, self._concurrency)

    def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str]
    ) -> Iterator[tuple[int, list[float] | ReplyError]]:
        self._recognise()
        return concurrently(lambda prompt: self._choose(prompt, options), prompts, self._concurrency)

    def _choose(self, prompt: Prompt, options: Sequence[str]) -> list[float] | ReplyError:
        """The free reply comes first, because a constraint would force a label from a model that means to refuse."""
        limit = 16 + max(len(option.encode()) for option in options)
        wanted = {"logprobs": True, "top_logprobs": 20}
        reply = self._ask(prompt, Decoding(limit), wanted)
        if chances := read_choice(reply.text, options, reply.tokens, prompt.text):
            return chances
        said = without_thoughts(reply.text)
        if not said:
            return self._failure(reply, str(Decoding(limit).finish(said, cut=reply.cut)))
        if refuses(said):
            return UnusableReplyError(f"The model refused to reply: {said[:100]!r}")
        if "response_format" not in self._refused and (self._obeyed or self._ignored < _PATIENCE):
            with contextlib.suppress(RefusedParameterError):
                constraint = {"response_format": answer_format(options)}
                reply = self._ask(prompt, Decoding(limit + _JSON_TOKENS), wanted | constraint)
                self._obeyed += "{" in reply.text
                self._ignored += "{" not in reply.text
                chances = read_choice(reply.text, options, reply.tokens, prompt.text)
                if chances and not denies(said, options[chances.index(max(chances))]):
                    return chances
        return self._failure(reply, f"The model's reply is not one of {', '.join(options)}: {said[:100]!r}")

    def _failure(self, reply: Reply, message: str) -> ReplyError:
        """A reply that ran into the end of the context is worth asking for again, from a server with more."""
        if reply.cut and reply.read and self.context and reply.read + reply.written >= self.context - 1:
            return ReplyError(f"The prompt leaves too little of the model's context ({self.context}) for a reply.")
        return UnusableReplyError(message)

    def _ask(self, prompt: Prompt, decoding: Decoding, wanted: dict[str, Any]) -> Reply:
        messages = prompt.messages(_CONTROL_TOKENS)
        wanted = wanted | {"temperature": decoding.temperature, "seed": decoding.sample}
        # Each further round follows something learnt about the server, of which there is little.
        while True:
            thinks, alone = self._thinks, self._crowded
            request = {name: value for name, value in wanted.items() if name.removeprefix("top_") not in self._refused}
            limit = decoding.max_tokens + thinks * THINKING_TOKENS
            if not (thinks and self.context and self.size(prompt) + limit > self.context):  # vLLM would refuse it
                # Ollama knows only the older name of the limit, and OpenAI's reasoning models only the newer.
                request["max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"] = limit
            try:
                with self._turns.take(alone=alone):
                    reply = self._send({"model": self._name, "messages": messages} | request)
            except ReplyError as error:
                if alone or _CROWDED not in str(error):
                    raise
                self._crowded = True
                continue
            except RefusedParameterError as refused:
                self._refused.add(str(refused))
                if str(refused) == "response_format":
                    raise
                continue
            thought = reply.reasoned or not reply.text.strip() or without_thoughts(reply.text) != reply.text.lstrip()
            if thinks or not (reply.cut and thought):
                return replace(reply, text=self._server.without_key(reply.text), tokens=[] if thought else reply.tokens)
            self._thinks = True

    def _send(self, request: dict[str, Any]) -> Reply:
        optional = {name: pattern for name, pattern in _OPTIONAL.items() if name in request}
        if self._is_ollama:
            body = self._server.post(f"{self._ollama_url}/chat", for_ollama(request), optional)
        else:
            body = self._server.post("/chat/completions", request, optional)
        try:
            reply = (read_ollama if self._is_ollama else read_completion)(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError):
            if body.lstrip().startswith("{"):
                raise ReplyError(f"The server's answer holds no reply: {self._server.safe(body)}") from None
            raise ModelError(f"{self._server.url} does not answer like an OpenAI-compatible server.") from None
        if reply.refusal:
            raise UnusableReplyError(f"The model refused to reply: {self._server.safe(reply.refusal)}")
        # An old Ollama, or one behind a gateway, cuts silently. From others, a low count may leave out a cached start.
        words = sum(len(_LARGE_TOKEN.findall(message["content"])) for message in request["messages"])
        if (0 if reply.from_ollama else 1000) < reply.read < words:
            raise ReplyError(f"The server read only {reply.read} tokens of {words} words. Raise its context length.")
        return reply

    def _recognise(self) -> None:
        if self._is_ollama is None and self._server.url.endswith("/v1") and not self._server.is_openai:
            with contextlib.suppress(ModelError):  # the prompts will show what is wrong
                self._is_ollama = self._server.listing(f"{self._ollama_url}/ps", "models") is not None

    def _ask_context(self) -> int | None:
        if self._server.is_openai:
            return None
        self._recognise()
        if self._is_ollama:  # which settles the context when it loads the model
            self._server.post(f"{self._ollama_url}/chat", for_ollama({"model": self._name, "messages": []}), {})
            loaded = self._server.listing(f"{self._ollama_url}/ps", "models") or []
            names = (self._name.lower(), f"{self._name.lower()}:latest")
            sizes = [each.get("context_length") for each in loaded if str(each.get("name")).lower() in names]
        else:
            served = self._server.listing("/models", "data") or []
            served = [each for each in served if each.get("id") == self._name or len(served) == 1]
            sizes = [each.get("max_model_len") or (each.get("meta") or {}).get("n_ctx") for each in served]
        return next((size for size in sizes if isinstance(size, int) and size > 0), None)


@functools.lru_cache(1024)  # prompts share their instruction and examples
def _most_tokens(text: str) -> int:
    return len(_SMALL_TOKEN.findall(text.encode(errors="replace")))
