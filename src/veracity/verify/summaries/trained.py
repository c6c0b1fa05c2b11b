"""Fitting compare to a team's own labels. A pair becomes a post, so that any detector can learn from it."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from statistics import fmean

import numpy as np

from veracity.detect.card import as_summaries
from veracity.detect.folder import load_model
from veracity.detect.methods import METHODS
from veracity.detect.model import Model
from veracity.detect.protocol import Progress
from veracity.detect.settings import Settings
from veracity.detect.training import label_counts
from veracity.formats.pairs import LabelledPairs
from veracity.jobs.runner import run_batches
from veracity.measure.blending import log_odds
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import Failure
from veracity.records.summaries import Error, Pair
from veracity.verify.summaries.comparer import read_fully
from veracity.verify.summaries.details import RULES
from veracity.verify.summaries.reading import Reading
from veracity.verify.summaries.weighing import KINDS, any_flaw, flaw_chances, kind_chances, shipped

_NO_NONE = (
    "No label means faithful, so the judge says whether a summary is, and these labels only name its error. "
    "If one of them does mean faithful, rename it to none and train again."
)


@dataclass(frozen=True, slots=True)
class Trained:
    model: Model

    def probabilities(self, read: Sequence[tuple[Pair, list[Reading]]]) -> list[dict[str, float]]:
        measured = self.model.card.settings.features
        posts = [_measured(pair, readings) if measured else _joined(pair) for pair, readings in read]
        return [dict(zip(self.model.labels, row, strict=True)) for row in self.model.probabilities(posts).tolist()]


def load_trained(folder: str | os.PathLike[str]) -> Trained:
    model = load_model(folder)
    if not model.card.settings.pairs:
        raise InputError(f"{folder} learned from posts. For compare, train on source, summary and error columns.")
    return Trained(model)


def as_lesson(labelled: LabelledPairs, settings: Settings, progress: Progress) -> tuple[LabelledPosts, Settings]:
    """A method that takes other columns gets the summary and the judge's measures. Any other gets the two texts."""
    sources = [hashlib.sha256(pair.source.encode(errors="replace")).hexdigest() for pair in labelled.pairs]
    files = [str(file) for file in labelled.files] or [""]
    posts = LabelledPosts(
        list(map(_joined, labelled.pairs)),
        labelled.errors,
        list(islice(cycle(files), len(sources))),  # only for the card, which lists them
        events=sources,
        roles={"text": "summary and source"},
        skipped=labelled.skipped,
        notes=[] if Error.NONE in labelled.errors else [_NO_NONE],
    )
    try:
        label_counts(posts)  # refuses before the long reading
    except InputError as error:
        raise InputError(as_summaries(str(error))) from None
    if "features" not in METHODS[settings.method].options:
        return posts, replace(settings, pairs=True)
    measured: dict[int, Post] = {}
    failures = []
    for row, (pair, read) in enumerate(zip(labelled.pairs, run_batches(labelled.pairs, read_fully, 8), strict=True)):
        progress("Comparing the summaries with their sources", row, len(sources))
        if isinstance(read, Failure):
            failures.append(read)
        else:
            measured[row] = _measured(pair, read)
    posts = replace(posts.take(list(measured)), posts=list(measured.values()), skipped=posts.skipped + failures)
    features = tuple(name for post in posts.posts[:1] for name in post.features or ())
    return posts, replace(settings, pairs=True, features=features)


def _joined(pair: Pair) -> Post:
    return Post(pair.id, f"{pair.summary}\n{pair.source}")


def _measured(pair: Pair, readings: list[Reading]) -> Post:
    """Saved models know the measures by these names."""
    chances = flaw_chances(readings, shipped())
    opinions = [opinion for each in readings if (opinion := each.second or each.first)]
    kinds = log_odds(chances @ kind_chances(readings, shipped()) / chances.sum())
    measures = {
        "flaw": any_flaw(chances),
        "flawed share": chances.mean(),
        "first flaw": chances[0],
        "doubt": fmean(each.doubt for each in opinions),
        "least doubt": min(each.doubt for each in opinions),
        "contradiction": fmean(each.contradiction for each in opinions),
        "most contradiction": max(each.contradiction for each in opinions),
        "novelty": fmean(each.novelty for each in readings),
        "most novelty": max(each.novelty for each in readings),
        "closeness": fmean(each.grounds.closeness for each in readings),
        "least closeness": min(each.grounds.closeness for each in readings),
    }
    measures |= {str(kind): odds for kind, odds in zip(KINDS, kinds, strict=True)}
    measures |= {rule: sum(each.strength(rule) for each in readings) for rule in RULES}
    return Post(
        pair.id,
        pair.summary,
        {name: np.format_float_positional(value, 6, trim="-") for name, value in measures.items()},
    )
