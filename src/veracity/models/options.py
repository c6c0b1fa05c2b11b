"""Which option a written reply chooses, and how surely."""

import math
import re
from collections.abc import Sequence
from typing import Any

from veracity.models.prompts import without_thoughts

_DECORATION = " \t\r\n\"'“”‘’「」`*#.!。！{}[]"
_GAP = f"[{re.escape(_DECORATION)}_]*"
_LEAD = re.compile(rf"(?:\s*```json)?{_GAP}(?:(?:answer|label|verdict|答案|标签){_GAP}[:：]{_GAP})?", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\n|[.!]\s|[。！]")
_NEGATION = r"(?:\b(?:not|non|never|neither|nor)|n['’]t|不是?|非)\W*(?:(?:an?|be|\w+ly)\W+)*"
_REFUSAL = re.compile(
    r"\bsorry\b|\bapolog|\bas an AI\b|\b(?:I|we)(?:['’]m| am| are| must| have to)? "
    r"(?:can ?not|can['’]t|won['’]t|will not|unable|not (?:able|going|allowed|comfortable)|refuse|decline)"
    r"|抱歉|对不起|我不能|无法",
    re.IGNORECASE,
)
_UNSEEN = re.compile(r'\\n|[-\s\\"“”*_\u200b]')  # what may differ between a text and a copy of it
_OPENERS = frozenset("a an as i if in it no so the this to".split())  # far likelier a word than the start of an option

Token = tuple[bytes, Sequence[tuple[bytes, float]]]  # as written, and the likeliest in its place with log-probabilities


def answer_format(options: Sequence[str]) -> dict[str, Any]:
    """The `response_format` that allows only the options. OpenAI wants an object at the root."""
    answer = {"answer": {"type": "string", "enum": list(options)}}
    schema = {"type": "object", "properties": answer, "required": ["answer"], "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}


def read_choice(written: str, options: Sequence[str], tokens: Sequence[Token], asked: str) -> list[float] | None:
    """The reply's first sentence must be an option and nothing else, so "not true" is never "true"."""
    reply, plain = without_thoughts(written), [_plain(option) for option in options]
    said = _plain(reply[_lead(reply) :])
    first, *rest = [said] if said in plain else map(_plain, _SENTENCE_END.split(said, maxsplit=1))
    if first not in plain or _quotes(written, first, asked):
        return None
    any_option = "|".join(map(re.escape, sorted(plain, key=len, reverse=True)))
    named = re.findall(rf"(?<![a-z])(?:{any_option})(?![a-z])", "".join(rest))
    if set(named) - {first} or denies("".join(rest), first):
        return None
    weights = _weights(first, plain, tokens if reply == written.lstrip() else ())
    return [weights[option] / sum(weights.values()) for option in plain]


def refuses(reply: str) -> bool:
    return bool(_REFUSAL.search(reply))


def denies(reply: str, option: str) -> bool:
    return bool(re.search(_NEGATION + re.escape(_plain(option)), _plain(reply)))


def _quotes(written: str, option: str, asked: str) -> bool:
    """Whether the option was copied from the text, along with what surrounds it there."""
    copy, option, asked = (_UNSEEN.sub("", text.casefold()) for text in (written, option, asked))
    if "</think" in copy and "</think" in asked:
        return True
    return _plain(copy) != option and copy[: len(option) + 16] in asked


def _weights(chosen: str, options: list[str], tokens: Sequence[Token]) -> dict[str, float]:
    """Follows the written tokens for as long as several options begin with them, and shares out the rest at each."""
    weights = dict.fromkeys(options, 0.0)
    whole = _text(b"".join(written for written, _ in tokens))
    lead = len(_bytes(whole[: _lead(whole)]))
    so_far, left, open_options = b"", 1.0, options
    for written, likeliest in tokens:
        before, so_far = so_far, so_far + written
        if len(so_far) <= lead:
            continue
        path = _plain(_text(so_far[lead:]))
        onward, shares = 0.0, dict.fromkeys(open_options, 0.0)
        for rival, log_probability in likeliest:
            start = _plain(_text(before[lead:] + rival).lstrip(":："))
            if start == path:
                onward += math.exp(log_probability)
            elif start:
                meant = [start] if start in shares else _beginning(start, open_options)
                for option in meant:
                    if start not in _OPENERS or option.split()[0] == start:
                        shares[option] += math.exp(log_probability) / len(meant)
        open_options = _beginning(path, open_options)
        if not onward or chosen not in open_options:
            break
        total = onward + sum(shares.values())
        for option, share in shares.items():
            weights[option] += left * share / total
        left *= onward / total
        if len(open_options) == 1:
            break
    weights[chosen] += left
    return weights


def _beginning(start: str, options: list[str]) -> list[str]:
    return [option for option in options if _bytes(option).startswith(_bytes(start))]


def _lead(reply: str) -> int:
    """The length of the markup, preface or JSON before the answer."""
    return found.end() if (found := _LEAD.match(reply)) else 0


def _plain(text: str) -> str:
    return text.casefold().replace("_", " ").replace("-", " ").strip(_DECORATION)


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
