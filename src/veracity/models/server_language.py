"""A language model on any server that speaks OpenAI's chat completions."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

import openai

from veracity.models.options import Token, read_choice
from veracity.models.prompts import Decoding, Prompt, without_thoughts
from veracity.records.errors import InputError, ModelError, ReplyError

CONCURRENCY = 8
RETRIES = 4
THINKING_TOKENS = 8192  # added to the limit once the model turns out to reason before it replies

# The server's tokenizer is unknown, so these are the shapes that the open model families use.
_CONTROL_TOKENS = re.compile(
    r"<[|｜][^\s<>]{1,40}>|</?(?:s|bos|eos|think|start_of_turn|end_of_turn)>|\[/?(?:INST|SYSTEM_PROMPT)\]"
)
_TOKEN = re.compile(rb" ?[A-Za-z][a-z]{0,4}|.", re.DOTALL)
_NO_QUOTA = re.compile(r"insufficient_quota|credit_balance_exhausted")
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(r"model_not_found|invalid model|not a valid model|unknown model", re.IGNORECASE)
_OPTIONAL = ("max_tokens", "logprobs", "temperature", "seed")

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class _Reply:
    text: str
    cut: bool
    tokens: list[Token]


class ServerModel:
    def __init__(self, name: str, url: str) -> None:
        self._name = name
        self._url = _base_url(url)
        self.version = f"{name}@{self._url}"
        self._key_name = key_variable(self._url)
        self._key = os.environ.get(self._key_name, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(f"{self._key_name} holds spaces or other characters that a key cannot have.")
        own_host = self._key_name == "OPENAI_API_KEY"
        if own_host and not self._key:
            raise ModelError(f"Set OPENAI_API_KEY to use {self._url}.")
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                event_hooks={"request": [] if own_host else [self._plain_headers], "response": [_stop_vain_retries]},
            ),
        )
        self._refused: set[str] = set()  # parameters that this server or model does not take
        self._thinks = False
        self.context: int | None = None

    def size(self, prompt: Prompt) -> int:
        texts = [prompt.instruction, *(text for example in prompt.examples for text in example), prompt.text]
        return 32 + sum(6 + len(_TOKEN.findall(text.encode(errors="replace"))) for text in texts)

    def complete(self, prompts: Sequence[Prompt], decoding: Decoding) -> Iterator[tuple[int, str | ReplyError]]:
        def ask(prompt: Prompt) -> str | ReplyError:
            reply = self._ask(prompt, decoding)
            return decoding.finish(reply.text, cut=reply.cut)

        return _concurrently(ask, prompts)

    def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str]
    ) -> Iterator[tuple[int, list[float] | ReplyError]]:
        decoding = Decoding(max_tokens=16 + max(len(option.encode()) for option in options))

        def ask(prompt: Prompt) -> list[float] | ReplyError:
            reply = self._ask(prompt, decoding, logprobs=True)
            return read_choice(without_thoughts(reply.text), options, reply.tokens)

        return _concurrently(ask, prompts)

    def _ask(self, prompt: Prompt, decoding: Decoding, *, logprobs: bool = False) -> _Reply:
        messages = prompt.messages(_CONTROL_TOKENS)
        request = {"model": self._name, "messages": messages}
        # Each further round follows something learnt about the server, of which there is little.
        while True:
            thinks = self._thinks
            # Ollama knows only the older name of the limit, and OpenAI's reasoning models only the newer.
            limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
            wanted: dict[str, Any] = {"temperature": decoding.temperature, "seed": decoding.sample}
            if logprobs and "logprobs" not in self._refused:
                wanted |= {"logprobs": True, "top_logprobs": 20}
            sent = {name: value for name, value in wanted.items() if name not in self._refused}
            sent[limit] = decoding.max_tokens + thinks * THINKING_TOKENS
            try:
                body = self._client.post("/chat/completions", cast_to=str, body=request | sent)
            except openai.APIStatusError as error:
                if refused := _refused_parameter(error, sent):
                    self._refused.add(refused)
                    continue
                raise self._problem(error) from None  # the cause may quote the key
            except openai.APIConnectionError as error:
                cause = self._safe(str(error.__cause__ or error))
                raise ModelError(f"Could not reach the language-model server at {self._url} ({cause}).") from None
            reply, thought = self._read(body, sum(len(message["content"].split()) for message in messages))
            if thinks or not (reply.cut and thought):
                return reply
            self._thinks = True

    def _read(self, body: str, prompt_words: int) -> tuple[_Reply, bool]:
        """The reply, and whether reasoning took some of its tokens."""
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            message, finish = choice["message"], choice.get("finish_reason")
            text = message.get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            read = int((completion.get("usage") or {}).get("prompt_tokens") or 0)
            tokens: list[Token] = [
                (token["token"], [(top["token"], float(top["logprob"])) for top in token.get("top_logprobs") or ()])
                for token in (choice.get("logprobs") or {}).get("content") or ()
            ]
            in_text = not text.strip() or without_thoughts(text) != text.lstrip()
        except (ValueError, LookupError, TypeError, AttributeError):
            if body.lstrip().startswith("{"):
                raise ReplyError(f"The server's answer holds no reply: {self._safe(body)}") from None
            raise ModelError(f"{self._url} does not answer like an OpenAI-compatible server.") from None
        if message.get("refusal") or finish == "content_filter":
            raise ReplyError(f"The model refused to reply: {self._safe(str(message.get('refusal') or finish))}")
        # Ollama cuts a long prompt without saying so. No word takes less than one token.
        if 1000 < read < prompt_words:
            raise ReplyError(f"The server read only {read} tokens of {prompt_words} words. Raise its context length.")
        thought = bool(in_text or message.get("reasoning") or message.get("reasoning_content"))
        return _Reply(self._without_key(text), finish == "length", [] if thought else tokens), thought

    def _problem(self, error: openai.APIStatusError) -> ModelError | ReplyError:
        status, body = error.status_code, error.response.text
        message = error.body.get("message") if isinstance(error.body, dict) else None
        said = f"(HTTP {status}: {self._safe(str(message or body))})"
        if status in (401, 403):
            return ModelError(f"{self._url} refused access. Check the key in {self._key_name}. {said}")
        if status == 402 or _NO_QUOTA.search(body):
            return ModelError(f"The quota at {self._url} is used up. {said}")
        if status < 400 or status in (404, 405) or _UNKNOWN_MODEL.search(body):
            return ModelError(
                f"{self._url} does not serve the model {self._name}. "
                f"Check the name and the address, which usually ends in /v1. {said}"
            )
        if status in (429, 502, 503):
            return ModelError(f"{self._url} stayed busy or unavailable. Try again later. {said}")
        if _OVERFLOW.search(body):
            return ReplyError(f"The prompt is longer than the model's context. {said}")
        return ReplyError(f"The server did not reply to the prompt. {said}")

    def _plain_headers(self, request: Any) -> None:
        """The client adds account details and headers from OPENAI_* variables, which are not for other hosts."""
        for name in set(request.headers) - {"host", "accept", "content-type", "content-length", "user-agent"}:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _without_key(self, text: str) -> str:
        # A shorter key is a placeholder such as "EMPTY" or "ollama", and may be an ordinary word of a reply.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _safe(self, said: str) -> str:
        """A server's words, fit for one line of a terminal."""
        return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", self._without_key(said)).strip()[:300]


def key_variable(url: str) -> str:
    """The environment variable whose key this server may be given."""
    parts = urlsplit(url)
    own_host = parts.scheme == "https" and re.fullmatch(r"(?:[a-z]+\.)?api\.openai\.com", parts.hostname or "")
    return "OPENAI_API_KEY" if own_host else "VERACITY_LLM_KEY"


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("The address of a language-model server looks like http://localhost:11434/v1.")
    if "@" in parts.netloc or parts.query:
        raise InputError("The server's address is recorded in results, so give its key in VERACITY_LLM_KEY instead.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/chat/completions') or '/v1'}"


def _refused_parameter(error: openai.APIStatusError, sent: dict[str, Any]) -> str | None:
    body = error.response.text
    if error.status_code not in (400, 403, 422) or _OVERFLOW.search(body):
        return None
    return next((name for name in _OPTIONAL if name in sent and name in body), None)


def _stop_vain_retries(response: Any) -> None:
    """The client would retry these, and obeys this header."""
    if response.is_error:
        response.read()
        if _NO_QUOTA.search(response.text) or _OVERFLOW.search(response.text):
            response.headers["x-should-retry"] = "false"


def _concurrently(ask: Callable[[Prompt], T], prompts: Sequence[Prompt]) -> Iterator[tuple[int, T | ReplyError]]:
    """After a ModelError nothing more is sent, but the replies already on their way are still given."""
    waiting = list(enumerate(prompts))[::-1]
    running: dict[Future[T], int] = {}
    fatal = None
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        while running or waiting:
            while waiting and len(running) < CONCURRENCY:
                at, prompt = waiting.pop()
                running[pool.submit(ask, prompt)] = at
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                at = running.pop(done)
                try:
                    yield at, done.result()
                except ReplyError as error:
                    yield at, error
                except ModelError as error:
                    fatal, waiting = error, []
    if fatal:
        raise fatal
