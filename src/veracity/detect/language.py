"""Whether an English encoder will do for a set of posts."""

from collections.abc import Sequence

from veracity.text.language import is_english

_SAMPLE = 300
_NEARLY_ALL = 0.9


def mostly_english(texts: Sequence[str]) -> bool:
    sample = texts[:: -(-len(texts) // _SAMPLE)]
    return sum(map(is_english, sample)) >= _NEARLY_ALL * len(sample)
