"""A learning curve's figures, and what they say about labelling more posts."""

from dataclasses import dataclass

from veracity.measure.resampling import Estimate

_WORTHWHILE = 0.02  # of macro-F1


@dataclass(frozen=True, slots=True)
class Point:
    """Means over the repeats, with intervals over the test posts."""

    size: int
    macro_f1: Estimate
    accuracy: Estimate
    repeats: list[float]  # the macro-F1 of each
    seconds: float  # to train one model and score the test posts


@dataclass(frozen=True, slots=True)
class LearningCurve:
    """Figures are fractions."""

    method: str
    encoder: str | None
    training_posts: int
    test_posts: int
    copied_test_posts: int  # those with a near-copy among the training posts
    points: list[Point]
    majority_macro_f1: Estimate  # of always giving the training posts' commonest label
    majority_accuracy: Estimate
    gain: Estimate | None  # in macro-F1, to the largest size from the one nearest below its half
    advice: str
    notes: tuple[str, ...]
    resamples: int
    seed: int


def advice(last: Point, floor: Estimate, earlier: int, gain: Estimate | None) -> str:
    unclear = "It is unclear whether more labels would help"
    if gain is None or gain.low is None or gain.high is None:
        return f"{unclear}: that takes at least two sizes and several different test posts."
    change = (
        f"from {earlier:,} to {last.size:,} posts, macro-F1 changed by {100 * gain.value:+.1f} points "
        f"({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"
    )
    if last.macro_f1.value <= floor.value:
        return f"{unclear}: at {last.size:,} posts this method does no better than always giving the commonest label."
    if last.macro_f1.low is not None and last.macro_f1.low > 1 - _WORTHWHILE:
        return f"More labels are unlikely to help much: at {last.size:,} posts there are almost no mistakes left."
    if gain.high < _WORTHWHILE:
        return f"More labels are unlikely to help much: {change}."
    if gain.low > 0:
        return f"More labels are likely to help: {change}."
    return f"{unclear}: {change}, and more test posts would narrow that."
