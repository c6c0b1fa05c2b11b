"""HTTP to a language-model server: its address, its key, retries, and what its errors mean."""

import json
import os
import re
from typing import Any
from urllib.parse import urlsplit

import openai

from veracity.records.errors import InputError, ModelError, ReplyError, UnusableReplyError

RETRIES = 4

_NO_QUOTA = re.compile(r"insufficient_quota|credit_balance_exhausted")
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|max.model.len", re.IGNORECASE)
_FILTERED = re.compile(r"invalid_prompt|content_policy_violation|content_filter|cyber_policy")
_UNKNOWN_MODEL = re.compile(r"model_not_found|invalid model|not a valid model|unknown model", re.IGNORECASE)


class RefusedParameterError(Exception):
    """The server does not take the parameter that is this error's argument."""


class Connection:
    def __init__(self, name: str, url: str) -> None:
        self._name = name
        self.url = _base_url(url)
        self._key_name = key_variable(self.url)
        self._key = os.environ.get(self._key_name, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(f"{self._key_name} holds spaces or other characters that a key cannot have.")
        self.is_openai = self._key_name == "OPENAI_API_KEY"
        if self.is_openai and not self._key:
            raise ModelError(f"Set OPENAI_API_KEY to use {self.url}.")
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                event_hooks={
                    "request": [] if self.is_openai else [self._plain_headers],
                    "response": [_stop_vain_retries],
                },
            ),
        )

    def post(self, url: str, request: dict[str, Any], optional: dict[str, str]) -> str:
        """`optional` maps parameters that may be refused to a pattern for the errors which mean that."""
        try:
            return self._client.post(url, cast_to=str, body=request)
        except openai.APIStatusError as error:
            body = error.response.text
            if error.status_code in (400, 403, 422) and not (_OVERFLOW.search(body) or _FILTERED.search(body)):
                for name, pattern in optional.items():
                    if re.search(pattern, body):
                        raise RefusedParameterError(name) from None
            raise self._problem(error) from None  # the cause may quote the key
        except openai.APIConnectionError as error:
            cause = self.safe(str(error.__cause__ or error))
            raise ModelError(f"Could not reach the language-model server at {self.url} ({cause}).") from None

    def listing(self, url: str, field: str) -> list[dict[str, Any]] | None:
        """The list under `field` at an address that a server need not have. Raises ModelError if it cannot tell now."""
        try:
            entries = json.loads(self._client.get(url, cast_to=str, options={"max_retries": 0, "timeout": 10}))[field]
            return [dict(entry) for entry in entries]
        except openai.APIStatusError as error:
            if error.status_code not in (401, 429, 502, 503):
                return None
        except (ValueError, LookupError, TypeError):
            return None
        except openai.APIConnectionError:
            pass
        raise ModelError(f"{self.url} does not answer.")

    def _problem(self, error: openai.APIStatusError) -> ModelError | ReplyError:
        status, body = error.status_code, error.response.text
        message = error.body.get("message") if isinstance(error.body, dict) else None
        said = f"(HTTP {status}: {self.safe(str(message or body))})"
        if status in (401, 403):
            return ModelError(f"{self.url} refused access. Check the key in {self._key_name}. {said}")
        if status == 402 or _NO_QUOTA.search(body):
            return ModelError(f"The quota at {self.url} is used up. {said}")
        if status < 400 or status in (404, 405) or _UNKNOWN_MODEL.search(body):
            return ModelError(
                f"{self.url} does not serve the model {self._name}. "
                f"Check the name and the address, which usually ends in /v1. {said}"
            )
        if status in (429, 502, 503):
            return ModelError(f"{self.url} stayed busy or unavailable. Try again later. {said}")
        if _OVERFLOW.search(body):
            return ReplyError(f"The prompt is longer than the model's context. {said}")
        if _FILTERED.search(body):
            return UnusableReplyError(f"The server refused the prompt. {said}")
        return ReplyError(f"The server did not reply to the prompt. {said}")

    def _plain_headers(self, request: Any) -> None:
        """The client adds account details and headers from OPENAI_* variables, which are not for other hosts."""
        for name in set(request.headers) - {"host", "accept", "content-type", "content-length", "user-agent"}:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def without_key(self, text: str) -> str:
        # A shorter key is a placeholder such as "EMPTY" or "ollama", and may be an ordinary word of a reply.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def safe(self, said: str) -> str:
        """A server's words, fit for one line of a terminal."""
        return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", self.without_key(said)).strip()[:300]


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


def _stop_vain_retries(response: Any) -> None:
    """The client would retry these, and obeys this header."""
    if response.is_error:
        response.read()
        if _NO_QUOTA.search(response.text) or _OVERFLOW.search(response.text):
            response.headers["x-should-retry"] = "false"
