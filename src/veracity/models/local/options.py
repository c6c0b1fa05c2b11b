"""The probabilities of options, as if the model could write nothing else.

A reply is followed only until its tokens fit a single option, so a long option is at no disadvantage.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from veracity.records.errors import ModelError

Ids = tuple[int, ...]


class Options:
    """`forks` are the starts of a reply at which options part, and `tokens` those that may come next at any."""

    def __init__(self, options: Sequence[str], tokenizer: Any, ends: Sequence[int]) -> None:
        self._count = len(options)
        owners: defaultdict[Ids, set[int]] = defaultdict(set)
        spellings = _spellings(options, tokenizer, ends)
        for ids, option in spellings.items():
            for start in (*_starts([ids]), ids):
                owners[start].add(option)
        following: defaultdict[Ids, set[int]] = defaultdict(set)
        for ids in owners:
            if ids and (len(ids) == 1 or len(owners[ids[:-1]]) > 1):
                following[ids[:-1]].add(ids[-1])
        self.forks = sorted(start for start, tokens in following.items() if len(tokens) > 1 or not start)
        self.tokens = sorted({token for fork in self.forks for token in following[fork]})
        self.stems = sorted(set(self.forks) - _starts(self.forks))  # a pass over these meets every fork
        self._allowed = torch.tensor([[token in following[fork] for token in self.tokens] for fork in self.forks])
        self._paths = {
            tuple(
                (at, self.tokens.index(ids[len(fork)]))
                for at, fork in enumerate(self.forks)
                if ids[: len(fork)] == fork
            ): option
            for ids, option in spellings.items()
        }

    def at_forks(self, along_stems: Iterable[Tensor]) -> Tensor:
        """[row, fork, token], from the logits [row, position, token] before, within and after each stem."""
        logits = {
            stem[:length]: along[:, length]
            for stem, along in zip(self.stems, along_stems, strict=True)
            for length in range(len(stem) + 1)
        }
        return torch.stack([logits[fork] for fork in self.forks], 1)

    def probabilities(self, logits: Tensor) -> list[list[float]]:
        """[row, option], from the logits [row, fork, token]."""
        turns = logits.cpu().double().masked_fill(~self._allowed, -torch.inf).softmax(-1)
        totals = turns.new_zeros(len(turns), self._count)
        for path, option in self._paths.items():
            totals[:, option] += torch.stack([turns[:, fork, token] for fork, token in path]).prod(0)
        return totals.tolist()


def _spellings(options: Sequence[str], tokenizer: Any, ends: Sequence[int]) -> dict[Ids, int]:
    """The tokens of each option, as given and with a capital. One that begins another must end the reply."""
    spellings: dict[Ids, int] = {}
    for at, option in enumerate(options):
        for text in (option, option.capitalize()):
            owner = spellings.setdefault(tuple(tokenizer.encode(text, add_special_tokens=False)), at)
            if owner != at:
                raise ModelError(f"The model cannot tell {options[owner]!r} from {option!r}. Use other words.")
    starts = _starts(spellings)
    return {
        ids + end: option
        for ids, option in spellings.items()
        for end in ([(end,) for end in ends] if ids in starts else [()])
    }


def _starts(sequences: Iterable[Ids]) -> set[Ids]:
    return {ids[:length] for ids in sequences for length in range(len(ids))}
