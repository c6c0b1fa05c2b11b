"""`fast` and `auto`. Cheap signals judge every post; `auto` passes the doubtful ones on to encoders."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from veracity.detect import encoders
from veracity.detect.protocol import Detector, Explained, Factor, Lesson
from veracity.detect.settings import Settings
from veracity.detect.signals.columns import Columns
from veracity.detect.signals.meaning import Meaning, OutOfTime
from veracity.detect.signals.ngrams import Ngrams
from veracity.detect.signals.replies import Replies
from veracity.detect.signals.ridge import Ridge
from veracity.detect.signals.signal import Signal
from veracity.detect.signals.spread import Stances, Statement, Structure
from veracity.measure.blending import Blend, blended_loss
from veracity.measure.folds import Fold
from veracity.measure.leaning import class_factors, doubt
from veracity.measure.scores import Codes, Floats
from veracity.records.errors import ModelError
from veracity.records.posts import Post
from veracity.records.rows import Row
from veracity.text.tokens import Tokens

BUDGET = 600.0  # seconds
_FOR_READING = 0.6  # of the budget; the rest is for the other signals, and for a slower machine
_FEWEST_READ = 200  # posts, unless that is all of them
_WORTHWHILE = 0.005  # the share of the log loss that an encoder must remove
# What may be given up by not passing every post on: so much accuracy, and so large a share of all that it would gain.
_FORGONE, _MOST_FORGONE = 0.0007, 0.1
_KINDS: dict[str, type[Signal]] = {
    kind.__name__.lower(): kind for kind in (Ngrams, Columns, Statement, Replies, Stances, Structure, Meaning)
}


@dataclass(frozen=True, slots=True)
class _Stage:
    """Blends the first so many signals, for the posts that the stage before left with at least this much doubt."""

    blend: Blend
    factors: Floats  # by which doubt is measured: see measure.leaning
    least_doubt: float = 0.0
    share: float = 1.0  # of the held-out posts that came this far

    @property
    def signals(self) -> int:
        return len(self.blend.weights)


@dataclass(frozen=True, slots=True)
class _Trial:
    """What fitting a signal leaves behind."""

    ridge: Ridge
    rows: Codes  # the posts that it read

    def held_out(self, folds: Sequence[Fold], posts: int) -> Floats:
        own = [Fold(*(np.flatnonzero(np.isin(self.rows, side)) for side in fold)) for fold in folds]
        scores = np.full((posts, self.ridge.classes), np.nan)
        scores[self.rows] = self.ridge.held_out(own)
        return scores


class Fast(Detector):
    calibrated: ClassVar[bool] = True
    batch_size: ClassVar[int] = 2000

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._signals: list[Signal] = []
        self._stages: list[_Stage] = []
        self._left_out: list[str] = []
        self._trials: list[_Trial] = []
        self._folds: list[Fold] = []
        self._scores = np.empty((0, 0, 0))  # held out: [signal, post, class]

    def fit(self, lesson: Lesson) -> None:
        everyone = np.arange(len(lesson.posts))
        self._folds = lesson.folds(self.settings.seed)
        self._signals = [Ngrams(), Columns()] if lesson.posts[0].features else [Ngrams()]
        if lesson.events is not None:  # within known events, the wording tells all this and more
            self._signals.append(Statement())
        if "replies" not in self.settings.ignore and any(reply.text for post in lesson.posts for reply in post.replies):
            self._signals += [Replies(), Stances()]
        if "structure" not in self.settings.ignore and any(post.replies for post in lesson.posts):
            self._signals.append(Structure())
        self._trials = [_Trial(signal.fit(lesson), everyone) for signal in self._signals]
        lesson.progress("Measuring on held-out posts", 0, None)
        self._scores = np.nan_to_num([trial.held_out(self._folds, len(everyone)) for trial in self._trials])
        blend = Blend.fit(self._scores, lesson.labels)
        self._stages = [_Stage(blend, class_factors(blend(self._scores)))]

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        return self._read(posts, explain=False).probabilities

    def explain(self, posts: Sequence[Post]) -> Explained:
        return self._read(posts, explain=True)

    def held_out(self, lesson: Lesson, folds: Sequence[Fold]) -> Floats:
        """The signals are fitted again on what they have already read, and so are the blends."""
        scores = self._scores
        if [fold.test.tobytes() for fold in folds] != [fold.test.tobytes() for fold in self._folds]:
            scores = np.stack([trial.held_out(folds, len(lesson.posts)) for trial in self._trials])
        found = np.full(scores.shape[1:], np.nan)
        for train, test in folds:
            stages = []
            for stage in self._stages:
                known = np.intersect1d(train, self._trials[stage.signals - 1].rows)
                if len(known):
                    blend = Blend.fit(self._scores[: stage.signals, known], lesson.labels[known])
                    stages.append(replace(stage, blend=blend))
            found[test] = _run(stages, len(test), _stored(scores[:, test]))[0]
        return found

    def forget_lesson(self) -> None:
        self._trials, self._folds, self._scores = [], [], np.empty((0, 0, 0))

    def describe(self) -> Row:
        names, cheap = [signal.name for signal in self._signals], self._stages[0].signals
        share = self._stages[-1].share
        parts = {
            "for every post": names[:cheap],
            f"for the most doubtful {share:.0%}" if share < 0.995 else "also for every post": names[cheap:],
            "left out": self._left_out,
        }
        return {title: listed for title, listed in parts.items() if listed}

    def save(self, folder: Path) -> None:
        for at, signal in enumerate(self._signals):
            signal.save(folder / str(at))
        stages = [
            {
                "weights": stage.blend.weights.tolist(),
                "biases": stage.blend.biases.tolist(),
                "factors": stage.factors.tolist(),
                "least_doubt": stage.least_doubt,
                "share": stage.share,
            }
            for stage in self._stages
        ]
        kinds = [type(signal).__name__.lower() for signal in self._signals]
        saved = {"signals": kinds, "stages": stages, "left_out": self._left_out}
        (folder / "cascade.json").write_text(json.dumps(saved), "utf-8")

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector, saved = cls(settings), json.loads((folder / "cascade.json").read_bytes())
        detector._signals = [_KINDS[kind].load(folder / str(at)) for at, kind in enumerate(saved["signals"])]
        detector._left_out = saved["left_out"]
        for stage in saved["stages"]:
            blend = Blend(np.array(stage["weights"]), np.array(stage["biases"]))
            detector._stages.append(_Stage(blend, np.array(stage["factors"]), stage["least_doubt"], stage["share"]))
        return detector

    def _read(self, posts: Sequence[Post], explain: bool) -> Explained:
        tokens, readings = Tokens([post.text for post in posts]), []

        def score(signal: int, rows: Codes) -> Floats:
            some = posts if len(rows) == len(posts) else [posts[row] for row in rows.tolist()]
            own = tokens if some is posts else Tokens([post.text for post in some])
            readings.append((rows, self._signals[signal].read(some, own, explain)))
            return readings[-1][1].scores

        probabilities, weights = _run(self._stages, len(posts), score)
        pulls = np.zeros((len(tokens) * explain, probabilities.shape[1]))
        factors: list[Factor] = []
        for (rows, reading), weight in zip(readings, weights, strict=False):
            if reading.pulls is not None:
                own = slice(None) if len(rows) == len(posts) else np.isin(tokens.owners, rows)
                pulls[own] += reading.pulls * weight.take(tokens.owners[own], 0)
            factors += [factor._replace(pulls=factor.pulls * weight) for factor in reading.factors]
        return Explained(probabilities, tokens, pulls, factors)


class Auto(Fast):
    def fit(self, lesson: Lesson) -> None:
        budget = self.settings.budget or BUDGET
        deadline = time.monotonic() + budget
        super().fit(lesson)
        # If the encoders cannot read every post, they learn from the doubtful ones, which are all that they will see.
        [first], cheap = self._stages, len(self._signals)
        order = np.argsort(-doubt(first.blend(self._scores), first.factors), kind="stable")
        texts = [lesson.posts[row].text for row in order[: encoders.MOST_POSTS].tolist()]
        candidates, count = encoders.plan(texts, budget * _FOR_READING)
        rows, self._left_out = np.sort(order[:count]), []
        if count < min(len(order), _FEWEST_READ):
            self._left_out.append("the encoders, for lack of time")
            return
        for candidate in candidates:
            try:
                self._add(Meaning(candidate.name, candidate.layers, deadline), lesson, rows)
            except OutOfTime:
                self._left_out.append(f"{candidate.name}, for lack of time")
            except ModelError as error:
                raise ModelError(f"{error} --method fast needs no download.") from error
        self._drop_unhelpful(cheap, rows, lesson.labels[rows])
        if len(self._signals) > cheap:
            self._stages.append(_second_stage(first, self._scores[:, rows], lesson.labels[rows], len(order)))

    def _add(self, signal: Signal, lesson: Lesson, rows: Codes) -> None:
        trial = _Trial(signal.fit(lesson.take(rows)), rows)
        self._signals.append(signal)
        self._trials.append(trial)
        self._scores = np.concatenate([self._scores, [trial.held_out(self._folds, len(lesson.posts))]])

    def _drop_unhelpful(self, cheap: int, rows: Codes, labels: Codes) -> None:
        """Drops the least useful encoder for as long as the held-out posts hardly miss it."""

        def loss(scores: Floats) -> float:
            return blended_loss(scores[:, rows], labels)

        while len(self._signals) > cheap:
            without, at = min((loss(np.delete(self._scores, at, 0)), at) for at in range(cheap, len(self._signals)))
            if loss(self._scores) < (1 - _WORTHWHILE) * without:
                return
            self._left_out.append(f"{self._signals.pop(at).name}, which added too little")
            self._trials.pop(at)
            self._scores = np.delete(self._scores, at, 0)


def _second_stage(first: _Stage, scores: Floats, labels: Codes, posts: int) -> _Stage:
    """Blends all signals, and spares the surest posts for as long as that costs next to nothing."""
    blend = Blend.fit(scores, labels)
    before, after = first.blend(scores[: first.signals]), blend(scores) * first.factors
    # What each post gains by the better blend's own probabilities, which is smoother than counting errors mended.
    gains = (after.max(1) - after[np.arange(len(labels)), (before * first.factors).argmax(1)]) / after.sum(1)
    doubts = doubt(before, first.factors)
    surest = np.argsort(doubts, kind="stable")
    forgone = min(_FORGONE * len(labels), _MOST_FORGONE * gains.sum())
    spared = int(np.searchsorted(np.cumsum(gains[surest])[:-1], forgone))
    return _Stage(blend, first.factors, float(doubts[surest[spared]]), (len(labels) - spared) / posts)


def _stored(scores: Floats) -> Callable[[int, Codes], Floats]:
    return lambda signal, rows: scores[signal, rows]


def _run(stages: Sequence[_Stage], posts: int, score: Callable[[int, Codes], Floats]) -> tuple[Floats, Floats]:
    """Probabilities, and the weight [signal, post, class] that each signal had. `score` is asked only where needed."""
    scores = np.zeros((stages[-1].signals, posts, len(stages[0].factors)))
    probabilities, weights = np.empty(scores.shape[1:]), np.zeros_like(scores)
    rows, known = np.arange(posts), 0
    for stage in stages:
        if known:
            rows = rows[doubt(probabilities[rows], stage.factors) >= stage.least_doubt]
        if not len(rows):
            break
        for signal in range(known, known := stage.signals):
            scores[signal, rows] = score(signal, rows)
        rows = rows[~np.isnan(scores[known - 1, rows, 0])]  # in training, a post that the encoders had no time for
        probabilities[rows] = stage.blend(scores[:known, rows])
        weights[:known, rows] = stage.blend.weights[:, None]
    return probabilities, weights
