"""A number as a feature, whatever its scale: it is shared between the two knots around it."""

import numpy as np

from veracity.measure.scores import Floats


def knots_of(numbers: Floats, most: int) -> list[float]:
    """At quantiles, and fewer for fewer numbers."""
    count = min(most, 2 + int(len(numbers) ** (1 / 3)))
    return sorted(set(np.quantile(numbers, np.linspace(0, 1, count)).tolist())) if len(numbers) else []


def places_among(knots: list[float], numbers: Floats | list[float]) -> Floats:
    """2.25 is a quarter of the way from knot 2 to knot 3."""
    return np.asarray(np.interp(numbers, knots, range(len(knots))))
