"""How far a decision leans toward the rare classes. The probabilities themselves stay calibrated."""

import numpy as np

from veracity.measure.scores import Floats, accuracy, macro_f1

_LEANS = np.arange(10) / 10


def class_factors(probabilities: Floats) -> Floats:
    """What to multiply each class's probability by before taking the largest.

    It gives the best sum of macro-F1 and accuracy, so a rare class is sought unless that spoils many other posts. The
    figures are expected from the calibrated probabilities: counted from labels, a few rare posts would sway them.
    """
    shares = np.maximum(probabilities.mean(0), 1e-9)
    expected = []
    for lean in _LEANS:
        chosen = (probabilities * shares**-lean).argmax(1)
        confusion = np.stack([np.bincount(chosen, column, len(shares)) for column in probabilities.T], dtype=float)
        expected.append(float(macro_f1(confusion)) + float(accuracy(confusion)))
    return np.asarray(shares ** -_LEANS[np.argmax(expected)])


def doubt(probabilities: Floats, factors: Floats) -> Floats:
    """How near the runner-up comes to the chosen class: from 0 to 1, which is a tie."""
    ranked = np.sort(probabilities * factors, 1)
    return np.asarray(ranked[:, -2] / ranked[:, -1])
