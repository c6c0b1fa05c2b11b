"""Runs every leak check on a set of labelled posts."""

from pathlib import PurePath

import numpy as np

from veracity.measure.copies import first_equal, near_copies
from veracity.measure.leaks.columns import column_leak
from veracity.measure.leaks.guessing import Sample, codes
from veracity.measure.leaks.leak import Leak
from veracity.measure.leaks.markers import marker_leaks
from veracity.measure.leaks.repeats import repeat_leaks
from veracity.measure.scores import Codes
from veracity.records.posts import LabelledPosts

_QUICK_SAMPLE = 4000
_QUICK_NEAR_COPIES = 20_000
_SPLIT_NAMES = ("split", "fold", "partition", "subset", "set")


def find_leaks(labelled: LabelledPosts, families: Codes | None = None, *, quick: bool = False) -> list[Leak]:
    """The gravest first. `families` are those of `near_copies`, if they are at hand.

    A quick search judges columns and markers on a sample, and in a large set looks for no near-copies of its own.
    """
    if not labelled.posts:
        return []
    written = [post.text for post in labelled.posts]
    texts = first_equal(codes(written))
    if families is None:
        families = texts if quick and len(written) > _QUICK_NEAR_COPIES else near_copies(written)
    names = [label for label in dict.fromkeys(labelled.labels) if label]
    numbers = {label: number for number, label in enumerate(names)}
    labels = np.array([numbers.get(label, -1) for label in labelled.labels])
    leaks: list[Leak] = []
    if len(names) > 1:
        sample = Sample.draw(labels, _QUICK_SAMPLE if quick else len(labels))
        columns = (column_leak(labelled, name, texts, sample, names) for name in labelled.columns)
        leaks += sorted(filter(None, columns), key=lambda leak: -leak.rows * (leak.score or 0))
        leaks += marker_leaks(labelled, texts, sample, names)
    return [*leaks, *repeat_leaks(labelled, texts, first_equal(families), labels, find_splits(labelled))]


def find_splits(labelled: LabelledPosts) -> list[str] | None:
    """The split of each post: its cell in the split column, or else its file, unless there is one for each label."""
    usual = (name for wanted in _SPLIT_NAMES for name in labelled.columns if name.strip().lower() == wanted)
    if column := labelled.roles.get("split") or next(usual, None):
        cells = [cell.strip().casefold() for cell in labelled.columns[column]]
        if len(set(cells) - {""}) > 1:
            return cells
    files, labels = set(labelled.files), set(labelled.labels)
    one_for_each = len(files) == len(labels) == len(set(zip(labelled.files, labelled.labels, strict=True)))
    if len(files) < 2 or (one_for_each and "" not in labels):
        return None
    names = {file: PurePath(file).name for file in files}
    return [names[file] for file in labelled.files] if len(set(names.values())) == len(files) else labelled.files
