"""From calibrated probabilities to a label."""

import math
from dataclasses import dataclass

import numpy as np

from veracity.measure.curves import precision_recall
from veracity.measure.scores import Codes, Floats
from veracity.records.errors import InputError

_FEWEST_FLAGGED = 10  # held-out posts, for a precision to mean anything


@dataclass(frozen=True, slots=True)
class Threshold:
    """Flagging from this risk up, and what that gave on held-out posts."""

    wanted: float
    risk: float
    precision: float
    recall: float
    flagged: int
    usual_precision: float  # with no threshold
    usual_recall: float

    @property
    def least_precision(self) -> float:
        """The lower end of Wilson's 95% interval."""
        slack = 1.96**2 / self.flagged
        reach = math.sqrt(slack * self.precision * (1 - self.precision) + slack**2 / 4)
        return (self.precision + slack / 2 - reach) / (1 + slack)


@dataclass(frozen=True, slots=True)
class Decision:
    factors: tuple[float, ...]  # see measure.leaning
    flagged: tuple[bool, ...]  # for each class
    threshold: Threshold | None = None

    def risk(self, probabilities: Floats) -> Floats:
        return np.asarray(probabilities @ np.array(self.flagged))

    def labels(self, probabilities: Floats) -> Codes:
        leaning = probabilities * self.factors
        if self.threshold:
            risky = self.risk(probabilities) >= self.threshold.risk
            leaning = np.where(risky[:, None] == np.array(self.flagged), leaning, -1)
        return np.asarray(leaning.argmax(1))

    def reaching(self, precision: float, held_out: Floats, labels: Codes) -> "Decision":
        """With the lowest threshold at which the flagged held-out posts have that precision."""
        check_precision(precision, any(self.flagged))
        positive = np.array(self.flagged)[labels]
        curve = precision_recall(self.risk(held_out), positive)
        reached = np.where(curve.flagged >= _FEWEST_FLAGGED, curve.precision, 0)
        if (best := reached.max(initial=0)) < precision:
            raise InputError(
                f"No threshold reaches a precision of {precision:g} on {_FEWEST_FLAGGED} or more held-out posts: the "
                f"best is {np.floor(best * 100) / 100:g}. Ask for less, or label more posts."
            )
        at = np.where(reached >= precision, curve.recall, -1).argmax()
        usual = np.array(self.flagged)[(held_out * self.factors).argmax(1)]
        hits = int((usual & positive).sum())
        # Halfway to the next post down, which matters where the classes lie far apart.
        risk = curve.thresholds[at : at + 2].mean()
        figures = (risk.item(), curve.precision[at].item(), curve.recall[at].item(), curve.flagged[at].item())
        threshold = Threshold(precision, *figures, hits / max(1, int(usual.sum())), hits / int(positive.sum()))
        return Decision(self.factors, self.flagged, threshold)


def check_precision(precision: float | None, has_flags: bool) -> None:
    if precision is not None and not 0 < precision <= 1:
        raise InputError(f"--precision is a share between 0 and 1, such as 0.9, not {precision:g}.")
    if precision is not None and not has_flags:
        raise InputError("--precision needs to know which labels mean risk. Name them with --flag.")
