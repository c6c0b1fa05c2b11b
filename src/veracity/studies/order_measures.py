"""From the labels given in each order to figures with intervals. Near-copies are resampled together."""

from collections.abc import Mapping, Sequence

import numpy as np

from veracity.detect.prompting.orders import Order
from veracity.measure.resampling import Estimate, bootstrap, swap_test
from veracity.measure.scores import Codes, Floats
from veracity.studies.intervals import Sample
from veracity.studies.order_figures import Behaviour, OrderScores, Preference, Scores

NO_LABEL = -1


class Measures:
    """`given` is always [run, post], with NO_LABEL where a reply failed."""

    def __init__(self, labels: Sequence[str], orders: Sequence[Order], families: Codes, resamples: int, seed: int):
        self._labels, self._orders = labels, np.array(orders)
        self._families, self._draws = families, (resamples, seed)

    def preference(self, shares: Floats) -> Preference | None:
        """`shares` is [order, post, class], NaN where a reply failed.

        A post counts only in the blocks of orders that it has every reply of. In part of a block, a liking for one
        label would pass for a liking for the positions that it had there.
        """
        size = len(self._labels)
        placed = np.take_along_axis(shares, self._orders[:, None, :], 2)
        by_block = placed.reshape(-1, size, *placed.shape[1:]).mean(1)
        blocks = np.isfinite(by_block[..., 0]).sum(0)
        if not (known := blocks > 0).any():
            return None
        by_post = np.nansum(by_block, 0)[known] / blocks[known, None]
        excess = (by_post - 1 / size) / len(by_post)
        (p,) = swap_test(
            lambda swaps: np.abs((1 - 2 * swaps) @ excess).max(1, keepdims=True), self._groups(known), *self._draws
        )
        return Preference(self._means(by_post, known), p)

    def behaviour(self, given: Codes) -> Behaviour:
        votes = np.column_stack([(given == code).sum(0) for code in range(len(self._labels))])
        chosen = dict(zip(self._labels, (votes.sum(0) / max(1, votes.sum())).tolist(), strict=True))
        twice = votes.sum(1) > 1
        votes, replies = votes[twice], votes[twice].sum(1)
        differ = 1 - (votes * (votes - 1)).sum(1) / (replies * (replies - 1))
        in_any, between_two = self._means(np.column_stack([differ > 0, differ]), twice) if twice.any() else (None, None)
        return Behaviour(len(given), int((given == NO_LABEL).sum()), chosen, in_any, between_two)

    def scores(self, gold: Codes, given: Codes, debiased: Codes) -> OrderScores | None:
        """`gold` and `debiased` have an entry for each post."""
        if not (known := gold != NO_LABEL).any():
            return None
        size, gold = len(self._labels), gold[known]
        *runs, default = np.vstack([given, debiased])[:, known] % (size + 1)  # NO_LABEL becomes a class of its own
        sample = Sample(gold, size + 1, self._families[known], *self._draws)
        places, right = np.argsort(self._orders), np.array(runs) == gold
        present = {self._labels[code]: code for code in np.unique(gold).tolist()}
        return OrderScores(
            posts={name: int((gold == code).sum()) for name, code in present.items()},
            accuracy_by_position={
                name: [float(right[np.ix_(places[:, code] == place, gold == code)].mean()) for place in range(size)]
                for name, code in present.items()
            },
            by_order=[_scores(sample.metrics([run])) for run in runs],
            mean=_scores(sample.metrics(runs)),
            debiased=_scores(sample.metrics([default])),
            gain=_scores(sample.metrics([default], runs)),
        )

    def _means(self, values: Floats, posts: np.ndarray) -> list[Estimate]:
        def means(weights: Floats) -> Floats:
            return np.asarray(weights @ values / weights.sum(1, keepdims=True))

        return bootstrap(means, self._groups(posts), *self._draws)

    def _groups(self, posts: np.ndarray) -> Codes:
        return np.unique(self._families[posts], return_inverse=True)[1]


def _scores(metrics: Mapping[str, Estimate]) -> Scores:
    return Scores(metrics["accuracy"], metrics["macro_f1"], metrics["balanced_accuracy"])
