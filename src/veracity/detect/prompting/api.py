"""A prompted detector that needs no training."""

import datetime
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.metadata import version

import numpy as np

from veracity.detect.card import Card
from veracity.detect.decision import Decision
from veracity.detect.examples import Examples
from veracity.detect.flags import known_flags
from veracity.detect.model import Model
from veracity.detect.prompting.choices import Label, Prompting
from veracity.detect.prompting.detector import Prompted
from veracity.detect.prompting.label_sets import LabelSource, define, meaning_key, read_labels
from veracity.detect.protocol import Lesson, Progress, silent
from veracity.detect.repeats import comparable
from veracity.detect.settings import Settings
from veracity.detect.threads.window import WHOLE, Window
from veracity.detect.training import usable
from veracity.formats.posts import PostSource, read_labelled
from veracity.measure.copies import near_copies
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts, Post


def prompted_model(
    prompting: Prompting,
    labels: LabelSource | None,
    examples: LabelledPosts | None = None,
    *,
    seed: int = 0,
    window: Window = WHOLE,
    progress: Progress = silent,
) -> Model:
    """With no measure of how well it does. Without `labels`, it has those of the examples."""
    prompting.check()
    if prompting.shots and not examples:
        raise InputError("--shots needs labelled posts to take them from. Name a file with --examples.")
    listed = _labels(prompting, labels, examples)
    return _untrained(
        Settings("prompt", seed=seed, window=window, prompting=prompting, labels=listed), examples, progress
    )


def adviser(small: Model, prompting: Prompting, labels: LabelSource | None, progress: Progress = silent) -> Model:
    """A prompted model with the labels of a trained one, whose labelled posts it takes for its examples."""
    kept = small.examples
    posts = [Post(*each) for each in zip(kept.ids, kept.texts, strict=True)]
    examples = LabelledPosts(posts, [small.labels[code] for code in kept.labels], [""] * len(posts))
    defined = define(small.labels, labels, prompting.language)
    return _untrained(Settings("prompt", window=small.window, prompting=prompting, labels=defined), examples, progress)


def read_examples(source: PostSource, columns: Mapping[str, str]) -> LabelledPosts:
    """`columns` were named for the posts. The examples may be laid out alike, or have none of those names."""
    source = list(source) if isinstance(source, Iterator) else source
    try:
        return read_labelled(source, columns)
    except InputError as error:
        present = {role: name for role, name in columns.items() if f"no column named {name!r}" not in str(error)}
        if len(present) == len(columns):
            raise
    return read_examples(source, present)


def _untrained(settings: Settings, examples: LabelledPosts | None, progress: Progress) -> Model:
    settings.check()
    prompting, window, seed = settings.prompting, settings.window, settings.seed
    assert prompting
    names = sorted(label.name for label in settings.labels)
    detector, counts = Prompted(settings), Counter[int]()
    digest = hashlib.sha256()
    if examples:
        lesson = _lesson(usable(examples), names, window, progress)
        detector.fit(lesson)
        counts.update(lesson.labels.tolist())
        digest.update(repr(([(post.text, post.replies) for post in lesson.posts], lesson.labels.tolist())).encode())
    detector.check()
    card = Card(
        settings,
        detector.describe(),
        files=(),
        columns={},
        labels={name: counts[code] for code, name in enumerate(names)},
        held_out={},
        notes=(),
        seconds=0,
        date=datetime.date.today().isoformat(),
        version=version("veracity"),
        threads=True,
    )
    listed = settings.labels if prompting.raw else sorted(settings.labels, key=lambda label: label.name)
    digest.update(repr((prompting, list(listed), seed, card.details, card.version)).encode())
    flags = known_flags(names)
    return Model(
        f"{card.details['language_model']} prompt-{digest.hexdigest()[:12]}",
        card,
        detector,
        None,
        Decision((1.0,) * len(names), tuple(name in flags for name in names)),
        Examples([], [], []),
        (np.empty((0, len(names))), np.empty(0, int)),
        window,
    )


def _labels(prompting: Prompting, labels: LabelSource | None, examples: LabelledPosts | None) -> tuple[Label, ...]:
    if labels is not None:
        return read_labels(labels, prompting.language)
    if not examples:
        raise InputError("Name the labels to choose from, as in --labels real,fake, or give --examples.")
    return define(sorted(set(examples.labels)), None, prompting.language)


def _lesson(examples: LabelledPosts, names: list[str], window: Window, progress: Progress) -> Lesson:
    numbers = {meaning_key(name): number for number, name in enumerate(names)}
    if strangers := sorted({label for label in examples.labels if meaning_key(label) not in numbers}):
        raise InputError(f"The examples have the label {strangers[0]!r}, which is not one of: {', '.join(names)}.")
    if not examples.posts:
        raise InputError("The examples hold no post with both a text and a label.")
    posts = list(map(window.cut, examples.posts))
    codes = np.array([numbers[meaning_key(label)] for label in examples.labels])
    return Lesson(posts, codes, len(names), near_copies(map(comparable, posts)), progress)
