"""How a method's scores grow with the number of labelled posts that it learns from."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from veracity.detect.settings import Settings
from veracity.detect.training import FEWEST_POSTS, label_counts, learn, usable
from veracity.formats.posts import PostSource, read_labelled
from veracity.measure.copies import near_copies
from veracity.measure.folds import random_folds
from veracity.measure.resampling import Estimate
from veracity.measure.scores import Codes
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts
from veracity.studies.exam import Exam
from veracity.studies.intervals import check_draws
from veracity.studies.notes import left_out
from veracity.studies.trend import LearningCurve, Point, advice

REPEATS = range(1, 101)

_FEWEST_OF_A_LABEL = 2  # in any subset


def learning_curve(
    labelled: PostSource,
    gold: PostSource | None = None,
    *,
    method: str = "auto",
    encoder: str | None = None,
    epochs: int | None = None,
    sizes: Iterable[int] | None = None,
    repeats: int = 1,
    labels: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] = {},
    resamples: int = 1000,
    seed: int = 0,
    on_point: Callable[[Point], None] = lambda point: None,
) -> LearningCurve:
    """Trains on nested subsets of `labelled`, and scores each model on `gold`, or else on a held-out fifth.

    Each repeat draws other subsets and trains with another seed. `on_point` is given each size as it is finished.
    `labels` is a file with the labels of `labelled`, by id.
    """
    check_draws(resamples, seed)
    if repeats not in REPEATS:
        raise InputError(f"Give --repeats from {REPEATS[0]} to {REPEATS[-1]}.")
    settings = Settings(method, encoder, epochs=epochs, seed=seed)
    settings.check()
    data = usable(read_labelled(labelled, columns, labels=labels))
    label_counts(data)  # refuses what no size could learn from
    train, test = _held_out(data, seed) if gold is None else (data, usable(read_labelled(gold, columns)))
    exam = Exam([post.text for post in train.posts], train.labels, test, resamples, seed)
    taught, sample = exam.coded(train.labels), exam.sample
    asked = sorted(set(_usual_sizes(taught) if sizes is None else sizes))
    if not asked or asked[0] < _fewest(taught):
        raise InputError(f"Give --sizes of at least {_fewest(taught)}, so that every label has posts to learn from.")
    orders = [stratified_order(taught, seed + repeat) for repeat in range(repeats)]

    points, runs = [], {}
    for size in sorted({min(size, len(taught)) for size in asked}):
        start = time.perf_counter()
        runs[size] = [
            _predict(train.take(sorted(order[:size].tolist())), exam, replace(settings, seed=seed + repeat))
            for repeat, order in enumerate(orders)
        ]
        seconds, found = (time.perf_counter() - start) / repeats, sample.metrics(runs[size])
        each = [sample.metrics([run])["macro_f1"].value for run in runs[size]]
        points.append(Point(size, found["macro_f1"], found["accuracy"], each, seconds))
        on_point(points[-1])

    floor = exam.floor(train.labels)
    largest = points[-1].size
    half = max((size for size in runs if size <= largest / 2), default=points[0].size)
    gain: Estimate | None = sample.metrics(runs[largest], runs[half])["macro_f1"] if half < largest else None
    notes = list(_notes(train, exam, gold is None))
    if asked[-1] > largest:
        notes.append(f"There are {largest:,} posts to learn from, so the curve ends there and not at {asked[-1]:,}.")
    return LearningCurve(
        method=method,
        encoder=encoder,
        training_posts=len(taught),
        test_posts=len(test.posts),
        copied_test_posts=exam.copied,
        points=points,
        majority_macro_f1=floor["macro_f1"],
        majority_accuracy=floor["accuracy"],
        gain=gain,
        advice=advice(points[-1], floor["macro_f1"], half, gain),
        notes=tuple(notes),
        resamples=resamples,
        seed=seed,
    )


def stratified_order(labels: Codes, seed: int) -> Codes:
    """The rows in a random order, of which any beginning has a few of each label, and then each in proportion."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    rows = shuffled[np.argsort(labels[shuffled], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
    shares = (ranks + 0.5) / np.bincount(labels)[labels[rows]]
    return rows[np.lexsort((shares, np.minimum(ranks, _FEWEST_OF_A_LABEL)))]


def _fewest(labels: Codes) -> int:
    return max(FEWEST_POSTS, _FEWEST_OF_A_LABEL * len(np.unique(labels)))


def _usual_sizes(labels: Codes) -> list[int]:
    """30, 100, 300, 1,000 and so on, and then all."""
    steps = (first * 10**power for power in count() for first in (10, 30))
    below = [size for size in takewhile(lambda size: size < 0.8 * len(labels), steps) if size >= _fewest(labels)]
    return [*(below[1:] if len(below) > 2 and below[0] == 10 else below), len(labels)]


def _held_out(data: LabelledPosts, seed: int) -> tuple[LabelledPosts, LabelledPosts]:
    families = near_copies([post.text for post in data.posts])
    folds = random_folds(np.unique(data.labels, return_inverse=True)[1], families, seed)
    if not folds:
        raise InputError(
            "There are too few different posts to hold some out. Label more, or name a test file with --gold."
        )
    train, test = folds[-1]  # the first fold is dealt the largest family, and any label that has only one
    return data.take(train.tolist()), data.take(test.tolist())


def _predict(train: LabelledPosts, exam: Exam, settings: Settings) -> Codes:
    model = learn(train, settings, measure=False)
    return exam.coded(model.labels)[model.decide(model.probabilities(exam.test.posts))]


def _notes(train: LabelledPosts, exam: Exam, held_out: bool) -> Iterator[str]:
    if held_out:
        yield "The test posts are about a fifth of the labelled ones, with near-copies kept on one side."
    else:
        flattering = " They make the scores look better than they are." * bool(exam.copied)
        yield f"Test posts with a near-copy among the training posts: {exam.copied:,}.{flattering}"
        yield from (remark for remark in exam.test.notes if remark not in train.notes)
        yield from left_out("Test", exam.test)
    yield from (*train.notes, *left_out("Labelled", train), *exam.label_notes())
