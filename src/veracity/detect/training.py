"""From labelled posts to a model: checks, fitting, calibration, and an estimate from held-out posts."""

import datetime
import hashlib
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from veracity.detect import estimates, repeats
from veracity.detect.card import Card
from veracity.detect.decision import Decision
from veracity.detect.estimates import EVENTS, USUAL, HeldOutScores
from veracity.detect.examples import Examples
from veracity.detect.flags import known_flags
from veracity.detect.methods import METHODS
from veracity.detect.model import Model, tidied_or_failed
from veracity.detect.protocol import Detector, Lesson, Progress, silent
from veracity.detect.settings import Settings
from veracity.detect.threads.window import Window
from veracity.measure.blending import log_odds
from veracity.measure.copies import near_copies
from veracity.measure.folds import FOLDS, Fold, random_folds
from veracity.measure.leaks import find_leaks
from veracity.measure.leaning import class_factors
from veracity.measure.scores import Codes, Floats
from veracity.records.errors import InputError, ModelError
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import Failure

FEWEST_POSTS, MOST_LABELS = 6, 100
_FEWEST_EVENTS = 3
_HANDLED = ("repeats", "near_copies")  # by keeping families together
_FEW, _PLENTY = 10, 400  # posts with one label


def learn(labelled: LabelledPosts, settings: Settings, *, measure: bool = True, progress: Progress = silent) -> Model:
    """Without `measure` there are no checks and no estimate, and a method that needs calibrating goes without."""
    settings.check()
    started = time.monotonic()
    labelled = usable(labelled)
    threads = any(post.replies for post in labelled.posts)
    if settings.window:
        labelled = _early(labelled, settings.window)
    counts = label_counts(labelled)
    progress("Looking for repeats and leaks", 0, None)
    labelled, lesson, notes = (_by_source if settings.pairs else _prepared)(labelled, counts, measure, progress)
    labels, families = lesson.labels, lesson.families
    lesson = replace(lesson, events=_events_to_tune_on(labelled, settings, threads))

    detector = METHODS[settings.method].detector()(settings)
    splits = estimates.splits(labelled, labels, families, settings.seed) if measure or detector.calibrated else {}
    # Two trainings of a network end with different confidence, so the calibration of one does not fit the other.
    spared = _spared(lesson, settings.seed) if splits and detector.most_folds == 1 else None
    basis = EVENTS if EVENTS in splits and lesson.events is not None and not spared else USUAL
    if spared and detector.most_tested and len(spared.test) > detector.most_tested:
        tested = np.random.default_rng(settings.seed).choice(spared.test, detector.most_tested, replace=False)
        spared = Fold(spared.train, np.sort(tested))
    detector.fit(lesson.take(spared.train) if spared else lesson)
    details = detector.describe()

    trials = {}
    for name, folds in sorted(splits.items(), key=lambda split: split[0] != basis):
        progress(f"Measuring on held-out {name}", 0, None)
        rows, found = _trial(detector, lesson, folds, spared if name == USUAL else None)
        if len(rows):
            trials[name] = rows, found
    detector.forget_lesson()
    if spared and (failed := len(spared.test) - len(trials.get(USUAL, [()])[0])):
        if 2 * failed > len(spared.test):
            raise ModelError(f"The model gave no label to {failed} of {len(spared.test)} held-out posts.")
        notes.append(f"Held-out posts that got no label, and are not in the figures: {failed}.")

    flags = known_flags(list(counts), labelled.roles.get("label", ""))
    decision = Decision((1.0,) * len(counts), tuple(label in flags for label in counts))
    calibration, held_out, scores = None, (np.empty((0, len(counts))), labels[:0]), {}
    for name, (rows, found) in trials.items():
        gold = labels[rows]
        if name == basis:
            if not detector.calibrated:
                calibration = estimates.calibrator(found, gold)
                found = estimates.calibrated_apart(found, gold, families[rows])
            decision, held_out = replace(decision, factors=tuple(class_factors(found).tolist())), (found, gold)
        elif calibration:
            found = calibration(log_odds(found)[None])
        groups = np.array(labelled.events)[rows] if name == EVENTS else families[rows]
        scores[name] = estimates.score(list(counts), gold, decision.labels(found), found, groups)

    card = Card(
        settings,
        details,
        tuple(Path(file).name for file in dict.fromkeys(labelled.files) if file),
        labelled.roles,
        counts,
        scores,
        (*_verdicts(scores), *notes),
        round(time.monotonic() - started, 1),
        datetime.date.today().isoformat(),
        version("veracity"),
        threads,
    )
    return Model(
        _name(labelled, card), card, detector, calibration, decision, Examples.of(lesson), held_out, settings.window
    )


def label_counts(labelled: LabelledPosts) -> dict[str, int]:
    """In alphabetical order. Refuses data from which nothing can be learned."""
    counts = dict(sorted(Counter(labelled.labels).items()))
    if len(labelled.posts) < FEWEST_POSTS:
        cause = f" Row {labelled.skipped[0].id} was skipped: {labelled.skipped[0].failure}" if labelled.skipped else ""
        raise InputError(
            f"Training needs at least {FEWEST_POSTS} labelled posts, but has {len(labelled.posts)}.{cause}"
        )
    if len(counts) == 1:
        raise InputError(f"Every post is labelled {labelled.labels[0]!r}. Training needs posts with another label too.")
    if len(counts) > min(MOST_LABELS, len(labelled.posts) / 2):
        raise InputError(
            f"{len(labelled.posts):,} posts have {len(counts):,} different labels, such as {labelled.labels[0]!r:.60}. "
            f"The limit is {MOST_LABELS}, and one for every two posts. Name the right column with --label-column."
        )
    return counts


def usable(labelled: LabelledPosts) -> LabelledPosts:
    """With tidy texts, and without the posts that no model takes."""
    ready = [tidied_or_failed(post) for post in labelled.posts]
    if failures := [post for post in ready if isinstance(post, Failure)]:
        labelled = labelled.take([row for row, post in enumerate(ready) if isinstance(post, Post)])
    posts = [post for post in ready if isinstance(post, Post)]
    return replace(labelled, posts=posts, skipped=labelled.skipped + failures)


def _early(labelled: LabelledPosts, window: Window) -> LabelledPosts:
    timed = Counter(reply.delay is not None for post in labelled.posts for reply in post.replies)
    if not timed[True]:
        raise InputError("--within and --first are for threads, but none of these posts has a reply with a time.")
    notes = [f"Replies that have no time, and were left out: {timed[False]:,}."] * bool(timed[False])
    return replace(labelled, posts=list(map(window.cut, labelled.posts)), notes=labelled.notes + notes)


def _prepared(
    labelled: LabelledPosts, counts: dict[str, int], audit: bool, progress: Progress
) -> tuple[LabelledPosts, Lesson, list[str]]:
    """The posts that count, the same as a lesson, and what the user should know about them."""
    numbers = {label: number for number, label in enumerate(counts)}
    labels = np.array([numbers[label] for label in labelled.labels])
    families = near_copies(map(repeats.comparable, labelled.posts))
    leaks = find_leaks(labelled, families, quick=True) if audit else []
    families, repetitive = repeats.spread(families, labels)
    notes = [*labelled.notes, *_cautions(labelled, counts, repetitive)]
    notes += [leak.message for leak in leaks if leak.kind not in _HANDLED]
    rows = repeats.thinned(families, labels)
    if surplus := len(labels) - len(rows):
        notes.append(f"A repeated text counts {repeats.COPIES} times at most, which left out {surplus:,} near-copies.")
        labelled = replace(labelled, columns={}).take(rows.tolist())
    return labelled, Lesson(labelled.posts, labels[rows], len(counts), families[rows], progress), notes


def _by_source(
    labelled: LabelledPosts, counts: dict[str, int], audit: bool, progress: Progress
) -> tuple[LabelledPosts, Lesson, list[str]]:
    """Summaries of one source belong on one side of any split. Their likeness is the point, so none is thinned out."""
    labels = np.array([list(counts).index(label) for label in labelled.labels])
    sources, families = np.unique(labelled.events or [], return_inverse=True)
    notes = [*labelled.notes, *_cautions(labelled, counts, labels[:0])]
    if len(sources) < FOLDS:
        families = np.arange(len(labels))
        notes.append(f"With fewer than {FOLDS} sources, the figures hold only for more summaries of the same ones.")
    return replace(labelled, events=None), Lesson(labelled.posts, labels, len(counts), families, progress), notes


def _events_to_tune_on(labelled: LabelledPosts, settings: Settings, threads: bool) -> Codes | None:
    """Threads belong to breaking news, so the next ones are about something else."""
    if settings.tune_on == USUAL or not (threads or settings.tune_on):
        return None
    events = estimates.event_numbers(labelled)
    if events is not None:
        # With fewer, leaving one out leaves too little of a label to learn from.
        homes = Counter(label for label, event in set(zip(labelled.labels, events.tolist(), strict=True)) if event >= 0)
        if sum(count >= _FEWEST_EVENTS for count in homes.values()) > 1:
            return np.where(events < 0, events.max() + 1, events)
    if settings.tune_on:
        raise InputError(
            f"--tune-on events needs most posts to have an event, and two labels that each occur in {_FEWEST_EVENTS} "
            "events or more. Name the column with --event-column."
        )
    return None


def _spared(lesson: Lesson, seed: int) -> Fold:
    """A fifth of the posts, or a tenth where that is enough of every label."""
    count = 2 * FOLDS if np.bincount(lesson.labels).min() >= _PLENTY else FOLDS
    return random_folds(lesson.labels, lesson.families, seed, count)[-1]


def _trial(detector: Detector, lesson: Lesson, folds: list[Fold], spared: Fold | None) -> tuple[Codes, Floats]:
    """The rows that were held out, and their probabilities."""
    if spared:
        rows, found = spared.test, detector.probabilities(lesson.take(spared.test).posts)
    else:
        rows, found = np.arange(len(lesson.posts)), detector.held_out(lesson, folds)
    tested = ~np.isnan(found[:, 0])
    return rows[tested], found[tested]


def _cautions(labelled: LabelledPosts, counts: dict[str, int], repetitive: Codes) -> Iterator[str]:
    if skipped := labelled.skipped:
        yield f"Rows skipped: {len(skipped):,}. The first was {skipped[0].id}: {skipped[0].failure}"
    if few := [f"{label} ({count})" for label, count in counts.items() if count < _FEW]:
        yield f"These labels have too few posts to be learned or measured well: {', '.join(few)}."
    if names := [list(counts)[code] for code in repetitive]:
        yield (
            f"The posts labelled {', '.join(names)} are near-copies of fewer than {FOLDS} texts, which had to stand on "
            "both sides of the folds. The figures and probabilities hold for more such copies, not for new posts."
        )


def _verdicts(scores: dict[str, HeldOutScores]) -> Iterator[str]:
    overconfident = ", and too much confidence," * (next(iter(scores), "") == USUAL)
    for name, each in scores.items():
        # Guessing at random in the labels' proportions scores 1 / labels, which is above the majority floor.
        chance = max(each.floor_macro_f1, 1 / sum(label.posts > 0 for label in each.labels.values()))
        if (each.macro_f1.low or each.macro_f1.value) <= chance < 1:
            yield f"On held-out {name} this model is not clearly better than guessing."
            if name == EVENTS and not overconfident:
                yield "For more posts about the same events, train with --tune-on posts."
        if (each.macro_f1.high or each.macro_f1.value) < scores[USUAL].macro_f1.value - 0.02:
            yield f"It does worse on held-out {name}. Expect that figure{overconfident} as topics change."


def _name(labelled: LabelledPosts, card: Card) -> str:
    digest = hashlib.sha256(repr((card.settings, card.details, card.version)).encode())
    for post, label in zip(labelled.posts, labelled.labels, strict=True):
        digest.update(repr((post.text, post.features, post.author, post.replies, label)).encode())
    return f"{card.settings.method}-{digest.hexdigest()[:12]}"
