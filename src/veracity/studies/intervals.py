"""Scores with their intervals. Rows are summed once, so that a resample costs the same however many there are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from veracity.measure import scores
from veracity.measure.resampling import Estimate, Statistics, bootstrap, swap_test
from veracity.measure.scores import Codes, Floats
from veracity.records.errors import InputError

METRICS = {
    "accuracy": scores.accuracy,
    "macro_f1": scores.macro_f1,
    "weighted_f1": scores.weighted_f1,
    "balanced_accuracy": scores.balanced_accuracy,
}
RESAMPLES = range(100, 100_001)

# More groups are dealt at random into this many blocks. That moves an interval's width by about 2%, which is less
# than the chance in a thousand resamples does.
_MOST_BLOCKS = 2000


@dataclass(frozen=True, slots=True)
class Difference:
    """This run minus the other, on the same rows."""

    other: float
    difference: Estimate
    p: float


def check_draws(resamples: int, seed: int) -> None:
    if resamples not in RESAMPLES or seed < 0:
        raise InputError(f"Give {RESAMPLES[0]} to {RESAMPLES[-1]:,} resamples, and a seed that is not negative.")


class Sample:
    """Gold rows. Those of one group are resampled together, and every figure is taken on the same draws."""

    def __init__(self, gold: Codes, classes: int, groups: Codes, resamples: int, seed: int) -> None:
        self._gold, self._classes = gold, classes
        distinct, self._blocks = np.unique(groups, return_inverse=True)
        if len(distinct) > _MOST_BLOCKS:
            self._blocks = np.random.default_rng(seed).permutation(len(distinct))[self._blocks] % _MOST_BLOCKS
        self._count = min(len(distinct), _MOST_BLOCKS)
        self._draws = np.arange(self._count), resamples, seed

    def metrics(self, runs: Sequence[Codes], less: Sequence[Codes] = ()) -> dict[str, Estimate]:
        """The mean over `runs` of predictions, minus the mean over those in `less`."""
        shares = [(self._confusion(run), sign / len(of)) for sign, of in ((1, runs), (-1, less)) for run in of]

        def statistics(weights: Floats) -> Floats:
            return np.asarray(sum(share * _metrics(matrices(weights)) for matrices, share in shares))

        return dict(zip(METRICS, bootstrap(statistics, *self._draws), strict=True))

    def compare(self, ours: Codes, theirs: Codes) -> dict[str, Difference]:
        first, second, whole = self._confusion(ours), self._confusion(theirs), np.ones((1, self._count))
        our_matrix, their_matrix = first(whole), second(whole)

        def swapped(swaps: Floats) -> Floats:
            traded = second(swaps) - first(swaps)
            return _metrics(our_matrix + traded) - _metrics(their_matrix - traded)

        figures, differences = _metrics(their_matrix)[0].tolist(), self.metrics([ours], [theirs]).values()
        return dict(zip(METRICS, map(Difference, figures, differences, swap_test(swapped, *self._draws)), strict=True))

    def calibration_error(self, confidence: Floats, correct: NDArray[np.bool_]) -> Estimate | None:
        """NaN marks a row to leave out."""
        stated = ~np.isnan(confidence)
        if not stated.any():
            return None
        bins = scores.confidence_bins(np.nan_to_num(confidence))
        gaps, rows = (self._sums(bins, scores.BINS, values) for values in (np.nan_to_num(correct - confidence), stated))
        return bootstrap(lambda weights: scores.mean_gap(gaps(weights), rows(weights))[:, None], *self._draws)[0]

    def _confusion(self, predicted: Codes) -> Statistics:
        sums = self._sums(self._gold * self._classes + predicted, self._classes**2, np.ones(len(predicted)))
        return lambda weights: sums(weights).reshape(-1, self._classes, self._classes)

    def _sums(self, cells: Codes, size: int, values: Floats | NDArray[np.bool_]) -> Statistics:
        """From [weighting, block] to the sum of the rows' values in [weighting, cell]."""
        by_block = csr_array((values.astype(np.float64), (cells, self._blocks)), shape=(size, self._count))
        return lambda weights: np.asarray(by_block @ weights.T).T


def _metrics(matrices: Floats) -> Floats:
    return np.column_stack([metric(matrices) for metric in METRICS.values()])
