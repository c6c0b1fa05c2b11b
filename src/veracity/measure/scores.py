"""Scores of a classifier.

Each is computed for many weightings of the rows at once, so that a point estimate and a thousand resamples are the
same call. `weights` is [weighting, row]; confusion matrices are [..., gold class, predicted class].
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]

BINS = 10


def confusion(gold: Codes, predicted: Codes, classes: int, weights: Floats) -> Floats:
    return _tally(gold * classes + predicted, classes * classes, weights).reshape(-1, classes, classes)


def accuracy(matrix: Floats) -> Floats:
    return _ratio(_hits(matrix).sum(-1), matrix.sum((-2, -1)))


def precision(matrix: Floats) -> Floats:
    return _ratio(_hits(matrix), matrix.sum(-2))


def recall(matrix: Floats) -> Floats:
    return _ratio(_hits(matrix), matrix.sum(-1))


def f1(matrix: Floats) -> Floats:
    return _ratio(2 * _hits(matrix), matrix.sum(-2) + matrix.sum(-1))


def macro_f1(matrix: Floats) -> Floats:
    return _mean_over_gold_classes(f1(matrix), matrix)


def weighted_f1(matrix: Floats) -> Floats:
    return _ratio((f1(matrix) * matrix.sum(-1)).sum(-1), matrix.sum((-2, -1)))


def balanced_accuracy(matrix: Floats) -> Floats:
    return _mean_over_gold_classes(recall(matrix), matrix)


def calibration_error(confidence: Floats, correct: NDArray[np.bool_], weights: Floats) -> Floats:
    """Expected calibration error over `confidence_bins`. NaN marks a row to leave out."""
    stated = ~np.isnan(confidence)
    confidence, correct, weights = confidence[stated], correct[stated], weights[:, stated]
    return mean_gap(_tally(confidence_bins(confidence), BINS, weights * (correct - confidence)), weights)


def mean_gap(gaps: Floats, rows: Floats) -> Floats:
    """The calibration error, from each bin's right answers less its summed confidence, and counts of the rows."""
    total = rows.sum(-1)
    return np.where(total > 0, _ratio(np.abs(gaps).sum(-1), total), np.nan)


def confidence_bins(confidence: Floats) -> Codes:
    """Ten equal bins, each with its upper edge."""
    return np.searchsorted(np.arange(1, BINS) / BINS, confidence.round(12))


def _tally(cells: Codes, size: int, weights: Floats) -> Floats:
    places = cells + size * np.arange(len(weights))[:, None]
    sums = np.bincount(places.ravel(), weights.ravel(), size * len(weights))
    return np.asarray(sums, dtype=np.float64).reshape(-1, size)


def _hits(matrix: Floats) -> Floats:
    return matrix.diagonal(axis1=-2, axis2=-1)


def _mean_over_gold_classes(by_class: Floats, matrix: Floats) -> Floats:
    return _ratio(by_class.sum(-1), (matrix.sum(-1) > 0).sum(-1))


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
