from collections import Counter
from itertools import islice, pairwise, permutations

import pytest

from veracity.detect.prompting.orders import all_orders, blocks


def balanced(orders):
    size = len(orders[0])
    return all(sorted(column) == sorted([*range(size)] * (len(orders) // size)) for column in zip(*orders, strict=True))


@pytest.mark.parametrize("start", [(0,), (1, 0), (2, 0, 1), (0, 1, 2, 3), (3, 1, 4, 0, 2), (5, 0, 3, 1, 2, 4)])
def test_blocks_are_latin_squares_that_make_up_every_order(start):
    found = list(blocks(start))
    assert found[0][0] == start
    assert all(len(block) == len(start) and balanced(block) for block in found)
    assert sorted(order for block in found for order in block) == sorted(permutations(start))


@pytest.mark.parametrize(("size", "squares"), [(4, 1), (6, 1), (3, 2), (5, 2), (7, 2)])
def test_every_label_follows_every_other_equally_often(size, squares):
    orders = all_orders(size, size * squares)
    assert Counter(pair for order in orders for pair in pairwise(order)) == dict.fromkeys(
        permutations(range(size), 2), squares
    )


@pytest.mark.parametrize(("size", "expected"), [(2, 2), (3, 6), (4, 24), (5, 20), (7, 21), (13, 13), (100, 100)])
def test_all_orders_or_a_balanced_sample(size, expected):
    orders = all_orders(size)
    assert len(set(orders)) == len(orders) == expected
    assert orders[0] == tuple(range(size))
    assert balanced(orders)


def test_early_blocks_of_many_labels_are_not_near_copies():
    first, _, third = (
        {pair for order in block for pair in zip(order, order[2:], strict=False)}
        for block in islice(blocks(tuple(range(100))), 3)
    )
    assert len(first & third) < len(first) / 2
