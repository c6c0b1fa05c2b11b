"""The encoders that `auto` tries, and how many posts they can read in the time given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from veracity.detect.language import mostly_english
from veracity.text.tokens import Tokens, batches

MOST_POSTS = 25_000
_FEWEST_FOR_TWO = 2000
_PIECES = 1.2  # of an encoder's tokens, for each of ours
_LOADING = 3.0  # seconds an encoder
_OVERHEAD = 0.002  # seconds a post, for the kernel
_SLOWDOWN = {"int8": 1.0, "bf16": 1.5, "fp32": 3.0, "fp16": 0.1}


class Candidate(NamedTuple):
    name: str
    layers: tuple[int, ...]
    tokens_a_second: int  # on one recent core, in 8 bits


# A sentence encoder knows what a post is about. A language model's middle layers know how it is written.
ENGLISH = (
    Candidate("sentence-transformers/all-MiniLM-L6-v2", (6,), 10_000),
    Candidate("FacebookAI/roberta-base", (6, 8, 10), 2_400),
    Candidate("sentence-transformers/all-mpnet-base-v2", (8, 10, 12), 2_000),
)
MULTILINGUAL = (
    Candidate("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", (12,), 4_700),
    Candidate("FacebookAI/xlm-roberta-base", (6, 7, 8), 2_900),
)


def plan(texts: Sequence[str], seconds: float) -> tuple[Sequence[Candidate], int]:
    """The encoders to try, cheapest first, and how many of the texts, from the start, they should read.

    It goes by nominal speeds and not by the clock, so that the same data gives the same model.
    """
    if seconds <= _LOADING:
        return (), 0
    from veracity.models.hardware import precision  # torch takes a second to import

    texts = texts[:MOST_POSTS]
    candidates = ENGLISH if mostly_english(texts) else MULTILINGUAL
    tokens = np.cumsum(np.concatenate([np.diff(Tokens(texts[part]).firsts) * _PIECES + 2 for part in batches(texts)]))
    reading = tokens * _SLOWDOWN[precision()]
    overhead = _LOADING + _OVERHEAD * np.arange(len(texts))
    spent = np.cumsum([reading / each.tokens_a_second + overhead for each in candidates], 0)
    counts = [int(np.searchsorted(each, seconds)) for each in spent]
    # A second encoder is worth reading fewer posts for, though not very few. A third is not.
    tried = max(counts.count(len(texts)), 2 if counts[1] >= _FEWEST_FOR_TWO else 1)
    return candidates[:tried], counts[tried - 1]
