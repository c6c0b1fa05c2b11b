"""Replies in OpenAI's chat completions, and the same exchange in Ollama's own API, which can be told not to cut."""

from dataclasses import dataclass
from typing import Any

from veracity.models.options import Token


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut: bool
    refusal: str
    reasoned: bool  # outside `text`
    tokens: list[Token]
    read: int  # tokens, or 0 if the server does not count
    written: int
    from_ollama: bool


def read_completion(completion: dict[str, Any]) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message, finish = choice["message"], choice.get("finish_reason")
    content = message.get("content") or ""
    return Reply(
        text=content if isinstance(content, str) else "".join(part.get("text", "") for part in content),
        cut=finish == "length",
        refusal=str(message.get("refusal") or (finish if finish == "content_filter" else "")),
        reasoned=any(message.get(name) for name in ("reasoning", "reasoning_content", "thinking")),
        tokens=[_token(token) for token in (choice.get("logprobs") or {}).get("content") or ()],
        read=int(usage.get("prompt_tokens") or 0),
        written=int(usage.get("completion_tokens") or 0),
        from_ollama=completion.get("system_fingerprint") == "fp_ollama",
    )


def for_ollama(request: dict[str, Any]) -> dict[str, Any]:
    names = {"temperature": "temperature", "seed": "seed", "max_tokens": "num_predict"}
    native = {name: value for name, value in request.items() if name in ("model", "messages") or "logprobs" in name}
    if "response_format" in request:
        native["format"] = request["response_format"]["json_schema"]["schema"]
    options = {own: request[name] for name, own in names.items() if name in request}
    return native | {"options": options, "stream": False, "truncate": False, "shift": False}


def read_ollama(chat: dict[str, Any]) -> Reply:
    logprobs = {"content": chat.get("logprobs")}
    choice = {"message": chat["message"], "finish_reason": chat.get("done_reason"), "logprobs": logprobs}
    usage = {"prompt_tokens": chat.get("prompt_eval_count"), "completion_tokens": chat.get("eval_count")}
    return read_completion({"choices": [choice], "usage": usage, "system_fingerprint": "fp_ollama"})


def _token(token: dict[str, Any]) -> Token:
    rivals = token.get("top_logprobs") or []
    if rivals and _bytes(token) not in map(_bytes, rivals):  # a constraint can force an unlikely token
        rivals = [token, *rivals]
    return _bytes(token), [(_bytes(each), float(each["logprob"])) for each in rivals if each.get("logprob") is not None]


def _bytes(token: dict[str, Any]) -> bytes:
    """A token may be part of a character, which its text cannot show."""
    return bytes(token.get("bytes") or token["token"].encode(errors="replace"))
