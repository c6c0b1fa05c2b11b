"""Turns held-out scores into calibrated probabilities. With one signal it calibrates; with several it also stacks."""

from dataclasses import dataclass

import numpy as np

from veracity.measure.scores import Codes, Floats

_MOST_ROWS = 100_000  # plenty for so few parameters
# Priors, as standard deviations, for scores that have a spread of 1. They matter only with few rows.
_WEIGHT, _BETWEEN_CLASSES, _BIAS = 2.0, 0.3, 5.0
_LEAST_SPREAD = 0.03


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


def log_odds(probabilities: Floats) -> Floats:
    """Scores that sum to 0 in each row, and that `softmax` turns back."""
    logs = np.log(np.maximum(probabilities, 1e-9))
    return np.asarray(logs - logs.mean(-1, keepdims=True))


def log_loss(probabilities: Floats, labels: Codes) -> float:
    return float(-np.log(np.maximum(probabilities[np.arange(len(labels)), labels], 1e-12)).mean())


@dataclass(frozen=True, slots=True)
class Blend:
    weights: Floats  # [signal, class]
    biases: Floats  # [class]

    def __call__(self, scores: Floats) -> Floats:
        """From [signal, row, class] to probabilities."""
        return softmax(np.einsum("src,sc->rc", scores, self.weights) + self.biases)

    @classmethod
    def fit(cls, scores: Floats, labels: Codes) -> "Blend":
        from scipy.optimize import minimize

        signals, rows, classes = scores.shape
        if rows > _MOST_ROWS:
            some = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
            scores, labels = scores[:, some], labels[some]
        centres = scores.mean(1, keepdims=True)
        spreads = np.maximum((scores - centres).std((1, 2)), _LEAST_SPREAD)[:, None]
        standard = (scores - centres) / spreads[:, :, None]
        usual = np.log(np.bincount(labels, minlength=classes) + 0.1)
        truth = np.eye(classes)[labels]

        def unpack(flat: Floats) -> "Blend":
            return cls(flat[classes:].reshape(signals, classes), flat[:classes] + usual)

        def loss(flat: Floats) -> tuple[float, Floats]:
            blend = unpack(flat)
            found, shared = blend(standard), blend.weights.mean(1, keepdims=True)
            pull = shared / classes / _WEIGHT**2 + (blend.weights - shared) / _BETWEEN_CLASSES**2
            prior = np.concatenate([flat[:classes] / _BIAS**2, pull.ravel()])
            errors = found - truth
            slope = np.concatenate([errors.sum(0), np.einsum("src,rc->sc", standard, errors).ravel()])
            return len(labels) * log_loss(found, labels) + float(flat @ prior) / 2, slope + prior

        start = np.concatenate([np.zeros(classes), np.full(signals * classes, 0.5)])
        # A signal keeps as much weight as the rows cannot rule out: it is never upside down, and always gives an order.
        bounds = [(None, None)] * classes + [(len(labels) ** -0.5, None)] * (signals * classes)
        best = unpack(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-8}).x)
        weights = best.weights / spreads
        return cls(weights, best.biases - (weights * centres[:, 0]).sum(0))


def blended_loss(scores: Floats, labels: Codes) -> float:
    """How much these held-out scores leave unexplained, once they are calibrated."""
    return log_loss(Blend.fit(scores, labels)(scores), labels)
