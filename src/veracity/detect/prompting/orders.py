"""Orders in which labels can be listed, in blocks that give no label a better place than another."""

from collections.abc import Iterator
from itertools import chain, count, islice
from math import factorial, gcd, isqrt

Order = tuple[int, ...]  # class numbers, first position first


def all_orders(classes: int, most: int = 24) -> list[Order]:
    """Every order if there are at most `most`, and otherwise as many whole blocks as fit, but at least one."""
    return list(chain.from_iterable(islice(blocks(tuple(range(classes))), max(1, most // classes))))


def blocks(start: Order) -> Iterator[list[Order]]:
    """Disjoint Latin squares that together are all orders. The first begins with `start`.

    Each is a Williams square. With an even number of labels, every label follows every other once in each block.
    With an odd number, it does so twice in each pair of blocks.
    """
    size = len(start)
    zigzag = [(place + 1) // 2 * (1 if place % 2 else -1) % size for place in range(size)]
    first, *others = (label for _, label in sorted(zip(zigzag, start, strict=True)))
    for ring in _rings(len(others)):
        labels = [first, *(others[at] for at in ring)]
        yield [tuple(labels[(step + turn) % size] for step in zigzag) for turn in range(size)]


def _rings(size: int) -> Iterator[list[int]]:
    """Every permutation, the identity first, each beside its reverse."""
    total = factorial(size)
    # Neighbours in dictionary order differ only in their last places, so a stride near the golden section is taken.
    stride = next(step for step in count((isqrt(5 * total**2) - total) // 2) if gcd(step, total) == 1)
    for number in range(total):
        ring = _permutation(number * stride % total, size)
        if size < 2:
            yield ring
        elif ring[0] < ring[-1]:
            yield from (ring, ring[::-1])


def _permutation(rank: int, size: int) -> list[int]:
    left, chosen = list(range(size)), []
    while left:
        at, rank = divmod(rank, factorial(len(left) - 1))
        chosen.append(left.pop(at))
    return chosen
