"""How well a model does on posts that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from veracity.measure import scores
from veracity.measure.blending import Blend, log_odds
from veracity.measure.folds import Fold, event_folds, latest_fold, random_folds
from veracity.measure.resampling import Estimate, bootstrap
from veracity.measure.scores import Codes, Floats
from veracity.records.posts import LabelledPosts

USUAL, EVENTS = "posts", "events"
_DRAWS = 20_000_000  # rows resampled in all, between 100 and 1000 times


@dataclass(frozen=True, slots=True)
class LabelScores:
    precision: float
    recall: float
    posts: int


@dataclass(frozen=True, slots=True)
class HeldOutScores:
    """Figures are fractions. The floor is what always giving the commonest label scores."""

    posts: int
    accuracy: Estimate
    macro_f1: Estimate
    floor_accuracy: float
    floor_macro_f1: float
    calibration_error: float
    labels: dict[str, LabelScores]


def event_numbers(labelled: LabelledPosts) -> Codes | None:
    """-1 for a post with no event. None unless most posts have one."""
    if not labelled.events or 2 * labelled.events.count("") >= len(labelled.events):
        return None
    numbers = {event: number for number, event in enumerate(sorted(set(labelled.events) - {""}))}
    return np.array([numbers.get(event, -1) for event in labelled.events])


def splits(labelled: LabelledPosts, labels: Codes, families: Codes, seed: int) -> dict[str, list[Fold]]:
    """Folds by what they hold out: posts at random, and, where the data has them, whole events and the latest posts."""
    found = {USUAL: random_folds(labels, families, seed)}
    if (events := event_numbers(labelled)) is not None:
        found[EVENTS] = event_folds(events, families)
    if labelled.times and any(labelled.times):
        times = np.array([time.timestamp() if time else np.nan for time in labelled.times])
        found["latest posts"] = latest_fold(times, families)
    return {name: folds for name, folds in found.items() if folds}


def calibrator(probabilities: Floats, labels: Codes) -> Blend:
    return Blend.fit(log_odds(probabilities)[None], labels)


def calibrated_apart(probabilities: Floats, labels: Codes, families: Codes) -> Floats:
    """Each row is calibrated by the others, so that not even the calibration has seen it."""
    found = probabilities.copy()
    for train, test in random_folds(labels, families, 0):
        found[test] = calibrator(probabilities[train], labels[train])(log_odds(probabilities[test])[None])
    return found


def score(names: Sequence[str], gold: Codes, chosen: Codes, probabilities: Floats, groups: Codes) -> HeldOutScores:
    def figures(weights: Floats, guess: Codes = chosen) -> Floats:
        matrix = scores.confusion(gold, guess, len(names), weights)
        return np.stack([scores.accuracy(matrix), scores.macro_f1(matrix)], 1)

    once, rows = np.ones((1, len(gold))), np.arange(len(gold))
    resamples = min(1000, max(100, _DRAWS // len(gold)))
    distinct, numbers = np.unique(groups, return_inverse=True)
    # With no error to resample, an interval would be a point. This is the exact bound for a faultless run.
    surest = 0.025 ** (1 / len(distinct))
    accuracy, macro_f1 = (
        replace(each, low=each.low and min(each.low, surest)) for each in bootstrap(figures, numbers, resamples, 0)
    )
    floor_accuracy, floor_macro_f1 = figures(once, np.full(len(gold), np.bincount(gold).argmax()))[0].tolist()
    [matrix] = scores.confusion(gold, chosen, len(names), once)
    by_label = zip(names, scores.precision(matrix).tolist(), scores.recall(matrix).tolist(), matrix.sum(1), strict=True)
    return HeldOutScores(
        len(gold),
        accuracy,
        macro_f1,
        floor_accuracy,
        floor_macro_f1,
        scores.calibration_error(probabilities[rows, chosen], chosen == gold, once).item(),
        {name: LabelScores(precision, recall, int(posts)) for name, precision, recall, posts in by_label},
    )
