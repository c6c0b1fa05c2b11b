"""How a classifier does at every threshold, and at every level of confidence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from veracity.measure.scores import Codes, Floats, confidence_bins


@dataclass(frozen=True, slots=True, eq=False)
class PrecisionRecall:
    """What comes of flagging the rows whose score is at least each threshold. Recall is 0 if no row is positive."""

    thresholds: Floats  # descending and distinct
    precision: Floats
    recall: Floats
    flagged: Codes

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def thinned(self, points: int) -> "PrecisionRecall":
        """At most that many points, spread along the curve, with both ends. Its average precision is only close."""
        if len(self.thresholds) <= points:
            return self
        travelled = self.recall + self.flagged / self.flagged[-1]
        kept = np.unique(np.searchsorted(travelled, np.linspace(travelled[0], travelled[-1], points)))
        return PrecisionRecall(self.thresholds[kept], self.precision[kept], self.recall[kept], self.flagged[kept])


@dataclass(frozen=True, slots=True)
class Bin:
    """Rows of about the same confidence."""

    confidence: float  # their mean
    accuracy: float
    rows: int


def precision_recall(scores: Floats, positive: NDArray[np.bool_]) -> PrecisionRecall:
    """A row whose score is NaN is never flagged, so a positive one lowers recall."""
    scored = ~np.isnan(scores)
    negated, places = np.unique(-scores[scored], return_inverse=True)
    flagged = np.bincount(places).cumsum()
    hits = np.bincount(places, positive[scored]).cumsum()
    return PrecisionRecall(-negated, hits / flagged, hits / max(1, np.count_nonzero(positive)), flagged)


def reliability(confidence: Floats, correct: NDArray[np.bool_]) -> list[Bin]:
    """The bins of `scores.calibration_error` that hold a row. NaN marks a row to leave out."""
    stated = ~np.isnan(confidence)
    bins = confidence_bins(confidence[stated])
    totals = (np.bincount(bins, values).tolist() for values in (confidence[stated], correct[stated], None))
    return [Bin(said / rows, right / rows, rows) for said, right, rows in zip(*totals, strict=True) if rows]
