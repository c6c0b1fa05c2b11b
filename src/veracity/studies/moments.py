"""The figures of a model that is shown more and more of each thread."""

from dataclasses import dataclass

from veracity.measure.resampling import Estimate


@dataclass(frozen=True, slots=True)
class Moment:
    """The threads as far as `within` or `first` lets them be known; with neither, the whole threads."""

    name: str
    within: float | None  # seconds
    first: int | None  # replies
    macro_f1: Estimate
    accuracy: Estimate
    replies: float  # known, on average


@dataclass(frozen=True, slots=True)
class EarlyWarning:
    """Figures are fractions."""

    model: str
    threads: int
    copied_threads: int  # those whose post is a near-copy of one of the model's examples
    untimed: float  # the share of replies that have no time, and so count only in the whole threads
    by_time: list[Moment]
    by_replies: list[Moment]
    whole: Moment
    majority_macro_f1: Estimate  # of always giving these threads' commonest label
    majority_accuracy: Estimate
    notes: tuple[str, ...]
    resamples: int
    seed: int

    def series(self) -> dict[str, list[Moment]]:
        """Those that were asked for, by what they vary. Each ends with the whole threads."""
        found = {"Time since the post": self.by_time, "First replies": self.by_replies}
        return {title: [*moments, self.whole] for title, moments in found.items() if moments}
