"""How far a decision leans toward the rare classes. The probabilities themselves stay calibrated."""

import numpy as np

from veracity.measure.scores import Floats, macro_f1

_LEANS = np.arange(10) / 10
_AS_GOOD = 0.001  # of macro-F1


def class_factors(probabilities: Floats) -> Floats:
    """What to multiply each class's probability by before taking the largest.

    It is the least lean that gives about the best macro-F1. That figure is expected from the calibrated probabilities
    rather than counted from labels, since a few rare posts would make a count jump about.
    """
    shares = np.maximum(probabilities.mean(0), 1e-9)
    expected = []
    for lean in _LEANS:
        chosen = (probabilities * shares**-lean).argmax(1)
        confusion = np.stack([np.bincount(chosen, column, len(shares)) for column in probabilities.T])
        expected.append(float(macro_f1(confusion)))
    return np.asarray(shares ** -_LEANS[np.argmax(np.array(expected) >= max(expected) - _AS_GOOD)])


def doubt(probabilities: Floats, factors: Floats) -> Floats:
    """How near the runner-up comes to the chosen class: from 0 to 1, which is a tie."""
    ranked = np.sort(probabilities * factors, 1)
    return np.asarray(ranked[:, -2] / ranked[:, -1])
