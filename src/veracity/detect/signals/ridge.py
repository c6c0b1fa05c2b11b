"""Ridge regression on class indicators, by conjugate gradients: one pass over the data serves many folds at once.

Once its scores are calibrated it is as accurate as logistic regression, in a small part of the time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veracity.measure.blending import blended_loss
from veracity.measure.folds import Fold
from veracity.measure.scores import Codes, Floats

Singles = NDArray[np.float32]

_MOST_STEPS, _TOLERANCE = 60, 1e-3
_AT_ONCE = 12  # regressions


def by_class(scores: NDArray[Any]) -> Floats:
    """Two classes need one regression only. This gives the other its mirror image."""
    wide = np.concatenate([-scores, scores], -1) if scores.shape[-1] == 1 else scores
    return wide.astype(np.float64)


@dataclass(frozen=True, slots=True)
class Ridge:
    matrix: Any  # [post, feature] in float32, dense or sparse
    labels: Codes
    classes: int
    penalty: float
    favour_telling: bool = False  # penalise a feature less, the more its frequency differs between the classes

    def solve(self) -> tuple[Singles, Singles]:
        """Weights [feature, regression] and biases, from all posts."""
        everyone = np.ones(len(self.labels), bool)
        regressions = [(everyone, target) for target in self._targets]
        parts = [self._solve(regressions[at : at + _AT_ONCE]) for at in range(0, len(regressions), _AT_ONCE)]
        return np.hstack([weights for weights, _ in parts]), np.hstack([biases for _, biases in parts])

    def held_out(self, folds: Sequence[Fold]) -> Floats:
        """[post, class], with NaN for a post that no fold tests."""
        scores = np.full((len(self.labels), len(self._targets)), np.nan)
        jobs = [(fold, column) for fold in folds for column in range(len(self._targets))]
        for at in range(0, len(jobs), _AT_ONCE):
            some = jobs[at : at + _AT_ONCE]
            weights, biases = self._solve([(self._mask(fold.train), self._targets[column]) for fold, column in some])
            for (fold, column), found in zip(some, (self.matrix @ weights + biases).T, strict=True):
                scores[fold.test, column] = found[fold.test]
        return by_class(scores)

    def tuned(self, penalties: Sequence[float], folds: Sequence[Fold]) -> "Ridge":
        def loss(ridge: Ridge) -> float:
            return blended_loss(np.nan_to_num(ridge.held_out(folds))[None], self.labels)

        return min((replace(self, penalty=penalty) for penalty in penalties), key=loss)

    @property
    def _targets(self) -> range:
        return range(1, 2) if self.classes == 2 else range(self.classes)

    def _mask(self, rows: Codes) -> NDArray[np.bool_]:
        return np.bincount(rows, minlength=len(self.labels)) > 0

    def _solve(self, regressions: list[tuple[NDArray[np.bool_], int]]) -> tuple[Singles, Singles]:
        """Each regression has the posts that it learns from, and the class that it tells from the rest."""
        used = np.stack([rows for rows, _ in regressions], 1).astype(np.float32)
        inside = np.stack([self.labels == target for _, target in regressions], 1) * used
        counts = np.maximum(used.sum(0), 1)

        def centred(values: Singles) -> Singles:
            return np.asarray((values - (values * used).sum(0, np.float64) / counts) * used, np.float32)

        freedom = self._freedom(inside, used - inside) if self.favour_telling and self.matrix.nnz else np.float32(1)
        residual = freedom * (self.matrix.T @ centred(inside))
        found, direction, size = np.zeros_like(residual), residual.copy(), _dots(residual, residual)
        enough = size * _TOLERANCE**2
        for _ in range(_MOST_STEPS):
            if (size <= enough).all():
                break
            moved = freedom * (self.matrix.T @ centred(self.matrix @ (freedom * direction)))
            moved += np.float32(self.penalty) * direction
            step = np.where(size > enough, size, 0) / np.maximum(_dots(direction, moved), 1e-30)
            found += step * direction
            residual -= step * moved
            size, before = _dots(residual, residual), size
            direction *= size / np.maximum(before, 1e-30)
            direction += residual
        weights = freedom * found
        # Scores would average 0 with the classes in their overall shares. Going by a fold's own shares would hint at
        # the labels that were left out of it.
        scores, shares = self.matrix @ weights, np.array([np.mean(self.labels == target) for _, target in regressions])
        within, without = (_dots(scores, side) / np.maximum(side.sum(0), 1) for side in (inside, used - inside))
        return weights, (-shares * within - (1 - shares) * without).astype(np.float32)

    def _freedom(self, inside: Singles, outside: Singles) -> Singles:
        """From the log-count ratio of naive Bayes (Wang and Manning, 2012), counted on the fold's own posts."""
        mass = [self.matrix.T @ side for side in (inside, outside)]
        smoothing = np.float32(self.matrix.data.mean())
        shares = [(each + smoothing) / (each + smoothing).sum(0, np.float64).astype(np.float32) for each in mass]
        ratio, whole = np.abs(np.log(shares[0] / shares[1])) + np.float32(0.1), mass[0] + mass[1] + np.float32(1e-9)
        return np.asarray(np.sqrt(ratio * (whole.sum(0, np.float64) / _dots(ratio, whole))), np.float32)


def _dots(left: Singles, right: Singles) -> Singles:
    return np.asarray(np.einsum("ij,ij->j", left, right, dtype=np.float64), np.float32)
