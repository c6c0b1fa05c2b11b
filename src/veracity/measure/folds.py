"""Splits for measuring a model on rows that it did not learn from. A family of rows never stands on both sides."""

from typing import NamedTuple

import numpy as np

from veracity.measure.scores import Codes, Floats

FOLDS = 5


class Fold(NamedTuple):
    train: Codes
    test: Codes


def random_folds(labels: Codes, families: Codes, seed: int, count: int = FOLDS) -> list[Fold]:
    """Each label is spread evenly over the folds. There are fewer than `count` if there are fewer families."""
    _, members, sizes = np.unique(families, return_inverse=True, return_counts=True)
    rarest = np.full(len(sizes), np.iinfo(np.int64).max)  # a family is dealt with the rarest of its labels
    np.minimum.at(rarest, members, np.bincount(labels)[labels] * (labels.max() + 1) + labels)
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, rarest))
    dealt = np.argsort(order) % count
    return _apart([dealt[members] == number for number in range(count)], families)


def event_folds(events: Codes, families: Codes, count: int = FOLDS) -> list[Fold]:
    """Whole events are held out, in folds of about one size. A row whose event is negative is never tested."""
    sizes = np.bincount(events[events >= 0])
    dealt, loads = np.full(len(sizes) + 1, -1), np.zeros(count)
    for event in np.argsort(-sizes, kind="stable").tolist():
        dealt[event] = loads.argmin()
        loads[dealt[event]] += sizes[event]
    return _apart([dealt[events] == number for number in range(count)], families)


def latest_fold(times: Floats, families: Codes) -> list[Fold]:
    """The latest fifth, after learning from what came before. A row whose time is NaN takes no part."""
    start = np.nanquantile(times, 1 - 1 / FOLDS)
    late = times >= start if (times < start).any() else times > start
    folds = [Fold(train[~np.isnan(times[train])], test) for train, test in _apart([late], families)]
    return [fold for fold in folds if len(fold.train)]


def _apart(tests: list[np.ndarray], families: Codes) -> list[Fold]:
    folds = [Fold(np.flatnonzero(~np.isin(families, families[test])), np.flatnonzero(test)) for test in tests]
    return [fold for fold in folds if len(fold.train) and len(fold.test)]
