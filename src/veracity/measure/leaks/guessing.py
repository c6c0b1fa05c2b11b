"""Guessing each row's label from the other rows, and telling a giveaway from a hint or from luck."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import lgamma, log

import numpy as np
from numpy.typing import NDArray

from veracity.measure.scores import Codes, Floats

Flags = NDArray[np.bool_]

LUCK = 1e-5  # strict, because every column is read in many ways
FEWEST = 5  # rows of a label, for anything to be said of it
_LEAST_COVER = 0.2  # of a label's rows, for a sign that marks only some
_MOST_STRAYS = 0.02


def codes(values: Iterable[Hashable]) -> Codes:
    """Numbers from 0, in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], np.int64)


@dataclass(frozen=True)
class Sample:
    """Rows in random order, so that the order of the file tells nothing."""

    rows: Codes
    labels: Codes
    weights: Floats  # for each label, how many rows of the data one of its rows stands for

    @classmethod
    def draw(cls, labels: Codes, size: int) -> "Sample":
        """About `size` rows, and more of the rare labels, which an even draw would miss. Negative means no label."""
        random, rows = np.random.default_rng(0), np.flatnonzero(labels >= 0)
        rates = np.minimum(1, np.maximum(size / len(rows), size / 20 / np.bincount(labels[rows])))
        rows = random.permutation(rows[random.random(len(rows)) < rates[labels[rows]]])
        return cls(rows, labels[rows], 1 / rates)

    def only(self, kept: Flags) -> "Sample":
        return Sample(self.rows[kept], self.labels[kept], self.weights)

    def shares(self, guesses: Codes, among: Flags | slice = slice(None)) -> Floats:
        """For each label, the share of the data that is guessed to have it and is `among` the chosen rows."""
        weights = self.weights[self.labels]
        return np.bincount(guesses[among], weights[among], len(self.weights)) / float(weights.sum())

    def by_group(self, groups: Codes) -> Codes:
        """The commonest label among the other rows of each row's group. A tie goes against the row."""
        classes = len(self.weights)
        pairs, own, counts = np.unique(groups * classes + self.labels, return_inverse=True, return_counts=True)
        group, label = np.divmod(pairs, classes)
        votes = counts * self.weights[label]
        ranked = np.append(np.lexsort((-votes, group)), 0)
        top = np.searchsorted(group, groups)
        rival = ranked[top + (ranked[top] == own)]
        against = np.where((group[rival] == groups) & (rival != own), votes[rival], 0)
        otherwise = np.where(against > 0, label[rival], self.shares(self.labels).argmax())
        return np.where((counts[own] - 1) * self.weights[self.labels] > against, self.labels, otherwise)

    def by_nearest(self, places: Floats) -> Codes:
        """The label of the nearest other row. The rows whose place is NaN are one group."""
        guesses = self.by_group(np.isnan(places).astype(np.int64))
        order = np.argsort(places, kind="stable")[: np.count_nonzero(~np.isnan(places))]
        if len(order) > 1:
            gaps = np.diff(places[order], prepend=-np.inf, append=np.inf)
            guesses[order] = self.labels[order[np.arange(len(order)) + np.where(gaps[:-1] <= gaps[1:], -1, 1)]]
        return guesses

    def skill(self, guesses: Codes, luck: float) -> tuple[float, Floats]:
        """Cohen's kappa over all labels, and for each against the rest; 0 where luck could explain the guesses.

        Unlike accuracy it is 0 for the commonest label at any imbalance, and unlike recall it pays for false alarms.
        """
        right = guesses == self.labels
        true, guessed, hit = self.shares(self.labels), self.shares(guesses), self.shares(guesses, right)
        gained, room = hit - true * guessed, np.maximum((true + guessed) / 2 - true * guessed, 1e-12)
        counts = (np.bincount(some, minlength=len(true)).tolist() for some in (guesses[right], guesses, self.labels))
        sure = np.array([_beyond_luck(a, b, c, len(guesses), luck) for a, b, c in zip(*counts, strict=True)])
        return float(gained.sum() / room.sum() * sure.any()), gained / room * sure

    def marked_label(self, marked: Codes) -> int | None:
        """The label that these rows nearly all have, if they are a fair part of it and no part of the others."""
        counts, sizes = (np.bincount(some, minlength=len(self.weights)) for some in (self.labels[marked], self.labels))
        label = int((counts * self.weights).argmax())
        hits, size, rows = int(counts[label]), int(sizes[label]), len(self.rows)
        pure = hits * self.weights[label] >= (1 - _MOST_STRAYS) * (counts @ self.weights)
        # With a label that most rows have, any set of rows is nearly pure.
        telling = (len(marked) - hits) * size <= _MOST_STRAYS * hits * (rows - size)
        sure = hits >= _LEAST_COVER * size and _beyond_luck(hits, len(marked), size, rows, LUCK)
        return label if pure and telling and sure else None


def _beyond_luck(hits: int, picked: int, wanted: int, rows: int, luck: float) -> bool:
    """Fisher's exact test, by its first term, which is nearly the whole of it so far out in the tail."""
    if hits < FEWEST or hits * rows <= picked * wanted:
        return False
    return _log_ways(wanted, hits) + _log_ways(rows - wanted, picked - hits) - _log_ways(rows, picked) < log(luck)


def _log_ways(among: int, chosen: int) -> float:
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)
