"""Bootstrap intervals and paired tests. `groups` numbers each row's group from 0; a group moves as one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from veracity.measure.scores import Codes, Floats

Statistics = Callable[[Floats], Floats]  # from [weighting, row] to [weighting, statistic]

_CELLS = 500_000  # weights held at once
_MOST_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% interval, which a single group cannot give."""

    value: float
    low: float | None
    high: float | None


def bootstrap(statistics: Statistics, groups: Codes, resamples: int, seed: int) -> list[Estimate]:
    """Percentile intervals."""
    values = statistics(np.ones((1, len(groups))))[0].tolist()
    count = int(groups.max()) + 1
    if count == 1:
        return [Estimate(value, None, None) for value in values]
    generator = np.random.default_rng(seed)
    resampled = []
    for size in _chunks(resamples, len(groups)):
        drawn = generator.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * count).reshape(size, count)
        resampled.append(statistics(times.take(groups, axis=1).astype(np.float64)))
    low, high = np.nanpercentile(np.concatenate(resampled), [2.5, 97.5], axis=0).tolist()
    return [Estimate(*figures) for figures in zip(values, low, high, strict=True)]


def swap_test(differences: Statistics, groups: Codes, resamples: int, seed: int) -> list[float]:
    """Two-sided p-values by paired randomisation. `differences` is given 1 where the two runs trade predictions."""
    observed = np.abs(differences(np.zeros((1, len(groups))))[0])
    generator = np.random.default_rng(seed)
    as_large = np.ones(len(observed))  # the observed arrangement counts, so p is never 0
    for size in _chunks(resamples, len(groups)):
        swaps = generator.integers(2, size=(size, int(groups.max()) + 1)).take(groups, axis=1)
        as_large += (np.abs(differences(swaps.astype(np.float64))) >= observed - 1e-12).sum(0)
    return [float(count) / (resamples + 1) for count in as_large]


def _chunks(resamples: int, rows: int) -> Iterator[int]:
    size = min(_MOST_AT_ONCE, max(1, _CELLS // rows))
    return (min(size, resamples - done) for done in range(0, resamples, size))
