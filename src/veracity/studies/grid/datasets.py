"""A study's data set: the sample that all its cells are scored on, and the rows that they may learn from."""

from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np

from veracity.detect.prompting.label_sets import meaning_key, read_labels
from veracity.detect.training import usable
from veracity.formats.files import ending
from veracity.formats.labels import merge_spellings
from veracity.formats.posts import read_labelled
from veracity.formats.tables import TABLE_ENDINGS
from veracity.measure.copies import near_copies
from veracity.measure.folds import FOLDS, random_folds
from veracity.measure.scores import Codes
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts
from veracity.studies.grid.finding import data_file
from veracity.studies.grid.spec import DataSpec
from veracity.studies.learning import stratified_order
from veracity.studies.notes import left_out, listed


@dataclass(frozen=True, slots=True)
class Split:
    train: LabelledPosts | None
    rows: list[int]  # of the sample


@dataclass(frozen=True, slots=True)
class Dataset:
    sample: LabelledPosts
    available: int  # test posts from which the sample was drawn
    splits: list[Split]
    labels: str | list[str] | None  # as `prompted_model` takes them
    threads: bool
    digest: str
    notes: list[str]

    def majority(self) -> list[str]:
        """For each post, the commonest label of its training rows, or of the sample where there are none."""
        found = [""] * len(self.sample.posts)
        for split in self.splits:
            commonest = Counter(sorted((split.train or self.sample).labels)).most_common(1)[0][0]
            for row in split.rows:
                found[row] = commonest
        return found


def data_files(spec: DataSpec, folder: Path) -> tuple[list[Path], list[Path]]:
    """Those to learn from, and those to test on or divide."""
    return [data_file(folder, name) for name in spec.train], [data_file(folder, name) for name in spec.test + spec.file]


def load(spec: DataSpec, folder: Path, beside: Path, size: int | None, seed: int) -> Dataset:
    """A file of label definitions is `beside` the study file."""
    columns = {str(role): name for role, name in spec.columns.items()}
    train_files, test_files = data_files(spec, folder)
    test = read_labelled(test_files, columns)
    train = usable(read_labelled(train_files, columns)) if train_files else None
    notes = [*test.notes, *left_out("Test", test), *((*train.notes, *left_out("Training", train)) if train else ())]
    if train:
        spelled, first = merge_spellings([*train.labels, *test.labels]), len(train.labels)
        train, test = replace(train, labels=spelled[:first]), replace(test, labels=spelled[first:])
        if set(train.labels).isdisjoint(test.labels):
            raise InputError("The training and test posts have no label in common.")
    parts = _folds(test, spec.folds, seed) if spec.file else [(train, list(range(len(test.posts))))]
    tested = sorted(row for _, rows in parts for row in rows)
    pool = test.take(tested)
    places = {tested[at]: place for place, at in enumerate(drawn(pool, size or spec.sample, seed))}
    sample = test.take(list(places))
    splits = [Split(taught, mine) for taught, rows in parts if (mine := [places[row] for row in rows if row in places])]

    labels: str | list[str] | None = spec.labels or (None if splits[0].train else sorted(set(test.labels)))
    if len(spec.labels) == 1:
        labels = str(beside / spec.labels[0]) if ending(Path(spec.labels[0])) in TABLE_ENDINGS else spec.labels[0]
    if labels:
        names = [label.name for label in read_labels(labels, "en")]
        written, keys = {*test.labels, *(train.labels if train else ())}, set(map(meaning_key, names))
        if strangers := sorted(label for label in written if meaning_key(label) not in keys):
            raise InputError(f"Posts are labelled {listed(strangers)}, but labels has only {', '.join(names)}.")

    digest = sha256(msgspec.json.encode([sample.posts, sample.labels]))
    for split in splits:
        digest.update(msgspec.json.encode([split.rows, split.train and (split.train.posts, split.train.labels)]))
    threads = any(post.replies for posts in (test, train) if posts for post in posts.posts)
    return Dataset(sample, len(tested), splits, labels, threads, digest.hexdigest(), list(dict.fromkeys(notes)))


def drawn(posts: LabelledPosts, size: int | None, seed: int) -> list[int]:
    """Rows in their own order, with the labels in proportion. A smaller sample is part of a larger one."""
    return sorted(stratified_order(_codes(posts), seed)[:size].tolist())


def _folds(posts: LabelledPosts, count: int | None, seed: int) -> list[tuple[LabelledPosts | None, list[int]]]:
    folds = random_folds(_codes(posts), near_copies([post.text for post in posts.posts]), seed, count or FOLDS)
    if len(folds) < (count or 1):
        raise InputError("There are too few different posts to divide them.")
    return [(usable(posts.take(train.tolist())), test.tolist()) for train, test in (folds if count else folds[-1:])]


def _codes(posts: LabelledPosts) -> Codes:
    return np.unique(posts.labels, return_inverse=True)[1]
