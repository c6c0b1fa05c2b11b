"""Two figures or two names that have changed places."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from veracity.verify.summaries.details.prose import Prose

Item = TypeVar("Item")

_APART = 10  # items between the two
_LEAST_GAIN = 0.1
_LEAST_GAINS = 0.6


class Slot(NamedTuple, Generic[Item]):
    """A place in the summary, with how well it suits what stands there and what the source has."""

    item: Item
    place: range
    fit: float
    rivals: list[tuple[float, Item]]


def swaps(
    summary: Prose, slots: Sequence[Slot[Item]], same: Callable[[Item, Item], bool]
) -> Iterator[tuple[Item, Item, float]]:
    """Each item that suits another's place better and the other way round, the source's item, and a strength.

    Either gain alone would be too slight to report. `same` takes an item of the summary and one of the source.
    """

    def gain(slot: Slot[Item], other: Slot[Item]) -> tuple[float, Item]:
        gains = [(fit - slot.fit, rival) for fit, rival in slot.rivals if fit > slot.fit and same(other.item, rival)]
        return max(gains, key=lambda pair: pair[0], default=(0, slot.item))

    for at, one in enumerate(slots):
        for other in slots[at + 1 : at + 1 + _APART]:
            first, first_rival = gain(one, other)
            if first < _LEAST_GAIN or _listed(summary, one.place, other.place):
                continue
            second, second_rival = gain(other, one)
            if second >= _LEAST_GAIN and first + second >= _LEAST_GAINS:
                strength = min(1, (first + second + 2 * min(first, second)) / 4)
                yield one.item, first_rival, strength
                yield other.item, second_rival, strength


def _listed(summary: Prose, one: range, other: range) -> bool:
    """Whether they are items of one list, whose order is free."""
    between = summary.words[one.stop : other.start]
    same_sentence = summary.sentence_of(one) == summary.sentence_of(other)
    return same_sentence and all(word.plain in ("and", "or", "the") or word.written[0].isupper() for word in between)
