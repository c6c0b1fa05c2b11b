"""The figures of a model that is asked about the same posts with its labels in every order. They are fractions."""

from dataclasses import dataclass

from veracity.measure.resampling import Estimate


@dataclass(frozen=True, slots=True)
class Preference:
    """What falls on each position, first to last. With no bias, each gets the same."""

    by_position: list[Estimate]
    p: float  # of so large a departure from equal shares, at any position


@dataclass(frozen=True, slots=True)
class Behaviour:
    """Of the raw model over the orders, or of the debiased detector over its internal orderings."""

    runs: int
    failed: int  # pairs of a run and a post that gave no label
    chosen: dict[str, float]  # each label's share of the labels given
    flips_in_any: Estimate | None  # the share of posts; None if none was labelled twice
    flips_between_two: Estimate | None  # the same, for two runs taken at random


@dataclass(frozen=True, slots=True)
class Scores:
    accuracy: Estimate
    macro_f1: Estimate
    balanced_accuracy: Estimate


@dataclass(frozen=True, slots=True)
class OrderScores:
    """A failed reply counts as a miss."""

    posts: dict[str, int]  # for each right label
    accuracy_by_position: dict[str, list[float]]  # on a label's posts, when the label stands at each position
    by_order: list[Scores]
    mean: Scores
    debiased: Scores
    gain: Scores  # debiased minus mean, on the same posts


@dataclass(frozen=True, slots=True)
class OrderAudit:
    model: str
    labels: list[str]
    orders: list[list[str]]
    posts: int
    drawn_from: int  # more than `posts`, if they are a sample
    choices: Preference
    probability: Preference
    raw: Behaviour
    debiased: Behaviour
    scores: OrderScores | None  # None if no post has one of the labels
    conclusion: list[str]
    calls: int  # not counting replies from the cache
    notes: tuple[str, ...]
    resamples: int
    seed: int
