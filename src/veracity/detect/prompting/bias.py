"""Taking a model's liking for a position, and for a label, out of its answers."""

import numpy as np

from veracity.measure.blending import softmax
from veracity.measure.scores import Floats

_UNTOLD = 0.02  # stands in for a probability that a server does not give
_LARGEST_BLIND = 4.0  # log-odds between two labels, when the reference posts have none
_RESTRAINT = 0.02  # keeps the correction finite
_SURENESS = 1.5  # standard errors


def scores(shares: Floats) -> Floats:
    """Log-probabilities over the last axis, centred."""
    least = np.minimum(np.where(shares > 0, shares, 1).min(-1, keepdims=True), _UNTOLD)
    logs = np.log(np.where(shares > 0, shares, least))
    return np.asarray(logs - logs.mean(-1, keepdims=True))


def prior(references: Floats, labelled: bool) -> Floats:
    """[class]: what to take off the scores so that the reference posts, [post, class], favour no label.

    If they are `labelled`, every label has as many. Otherwise a capable model may be right to favour some.
    """
    from scipy.optimize import minimize
    from scipy.special import logsumexp

    classes = references.shape[1]

    def imbalance(leaning: Floats) -> tuple[float, Floats]:
        corrected, pull = references - leaning, _RESTRAINT * leaning / len(references)
        loss = logsumexp(corrected, 1).mean() + leaning.mean() + pull @ leaning / 2
        return loss, 1 / classes - softmax(corrected).mean(0) + pull

    leaning = minimize(imbalance, np.zeros(classes), jac=True, options={"gtol": 1e-8}).x
    return np.asarray(leaning if labelled else leaning * _LARGEST_BLIND / max(np.ptp(leaning), _LARGEST_BLIND))


def settled(corrected: Floats, most: int) -> bool:
    """Whether the orders asked so far, [order, class], leave little chance that all `most` would change the label."""
    asked = len(corrected)
    if asked >= most:
        return True
    best = corrected.mean(0).argmax()
    leads = np.delete(corrected[:, [best]] - corrected, best, 1)
    error = leads.std(0, ddof=1) * np.sqrt((1 - asked / most) / asked)
    return bool((leads.mean(0) > _SURENESS * error).all())
