"""Which option a written reply chooses, and how surely."""

import math
import re
from collections.abc import Sequence

from veracity.records.errors import ReplyError

_DECORATION = " \t\r\n\"'“”‘’`*#.!。"
_PREFACE = re.compile(r"\A(?:answer|label|verdict)\W*:")
_SENTENCE_END = re.compile(r"\n|[.!]\s|。")

Token = tuple[str, Sequence[tuple[str, float]]]  # as written, and the likeliest in its place with log-probabilities


def read_choice(reply: str, options: Sequence[str], tokens: Sequence[Token] = ()) -> list[float] | ReplyError:
    """The reply's first sentence must be an option and nothing else, so "not true" is never "true"."""
    plain = [_plain(option) for option in options]
    said = _plain(_PREFACE.sub("", _plain(reply)))
    first, *rest = [said] if said in plain else map(_plain, _SENTENCE_END.split(said, maxsplit=1))
    others = (rf"\b{re.escape(option)}\b" for option in plain if option != first)
    if first not in plain or (rest and any(re.search(other, rest[0]) for other in others)):
        return ReplyError(f"The model's reply is not one of {', '.join(options)}: {reply[:100]!r}")
    weights = _weights(first, plain, tokens)
    if not weights[first]:
        return [float(option == first) for option in plain]
    return [weights[option] / sum(weights.values()) for option in plain]


def _weights(chosen: str, options: list[str], tokens: Sequence[Token]) -> dict[str, float]:
    """The probability of each option at the first token of the chosen one; all 0 if the reply starts otherwise."""
    weights = dict.fromkeys(options, 0.0)
    written, likeliest = next(((_plain(text), top) for text, top in tokens if _plain(text)), ("", ()))
    if chosen.startswith(written):
        for text, log_probability in likeliest:
            start = _plain(text)
            if start == written:
                meant = [chosen]
            else:
                meant = [start] if start in options else [option for option in options if option.startswith(start)]
            for option in meant if start else ():
                weights[option] += math.exp(log_probability) / len(meant)
    return weights


def _plain(text: str) -> str:
    return text.casefold().replace("_", " ").strip(_DECORATION)
