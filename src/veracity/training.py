"""Training from Python: a detector from posts, or a model for compare from summaries and their sources."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from veracity.detect.decision import check_precision
from veracity.detect.flags import known_flags, named_flags
from veracity.detect.folder import check_folder, save_model
from veracity.detect.model import Model
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.label_sets import LabelSource, define
from veracity.detect.protocol import Progress, silent
from veracity.detect.settings import Settings
from veracity.detect.threads.window import Window
from veracity.detect.training import label_counts, learn
from veracity.formats.pairs import has_pairs, read_labelled_pairs
from veracity.formats.posts import PostSource, read_labelled
from veracity.records.errors import InputError


def train(
    labelled: PostSource,
    out: str | os.PathLike[str] | None = None,
    *,
    labels: str | os.PathLike[str] | None = None,
    method: str = "auto",
    features: str | Sequence[str] = (),
    flag: str | Sequence[str] = (),
    precision: float | None = None,
    budget: float | None = None,
    encoder: str | None = None,
    clean: bool = False,
    epochs: int | None = None,
    seed: int = 0,
    within: str | float | None = None,
    first: int | None = None,
    ignore: str | Sequence[str] = (),
    tune_on: str | None = None,
    llm: str | Prompting | None = None,
    definitions: LabelSource | None = None,
    columns: Mapping[str, str] = {},
    progress: Progress = silent,
) -> Model:
    """Learns from files or rows of labelled posts or summaries, and saves the model as the folder `out`.

    `columns` names a column that is not recognised by its role: text, label, id, event, time or parent; for
    summaries, source, summary or error. The method `prompt` asks `llm`, and takes what the labels mean from
    `definitions`.
    """
    named, ignored = ((names,) if isinstance(names, str) else tuple(names) for names in (features, ignore))
    window, prompting = Window.of(within, first), Prompting.of(llm) if llm else None
    settings = Settings(method, encoder, clean, budget, epochs, seed, named, window, ignored, tune_on, prompting)
    labelled = list(labelled) if isinstance(labelled, Iterator) else labelled
    if pairs := labels is None and has_pairs(labelled, columns):
        refuse_for_pairs(settings, flag=flag, precision=precision)
    settings.check()
    if definitions is not None and not prompting:
        raise InputError("--definitions is for --method prompt.")
    if prompting and prompting.raw:
        raise InputError("Training always corrects the model's bias. For --raw, use scan with --examples.")
    if out is not None:
        check_folder(Path(out))
    progress("Reading", 0, None)
    if pairs:
        from veracity.verify.summaries.trained import as_lesson

        posts, settings = as_lesson(read_labelled_pairs(labelled, columns), settings, progress)
    else:
        posts = read_labelled(labelled, columns, named, labels=labels)
    names = list(label_counts(posts))
    if prompting:
        settings = replace(settings, labels=define(names, definitions, prompting.language))
    flags = named_flags(names, flag) if flag else known_flags(names, posts.roles.get("label", ""))
    check_precision(precision, bool(flags))
    model = learn(posts, settings, progress=progress).aimed(flags)
    try:
        model = model.aimed(precision=precision)
    except InputError as error:
        if out is None:
            raise
        raise InputError(f"{error} The model is saved as {out}, with no threshold.") from error
    finally:
        if out is not None:
            save_model(model, Path(out))
    return model


def refuse_for_pairs(settings: Settings, **others: object) -> None:
    """Refuses the first setting, or other option, that only posts can use."""
    for_posts = {
        "method prompt": settings.method == "prompt",
        "llm": settings.prompting,
        "feature": settings.features,
        "within or --first": settings.window,
        "ignore": settings.ignore,
        "tune-on": settings.tune_on,
    }
    if given := [name for name, value in (for_posts | others).items() if value]:
        raise InputError(
            f"--{given[0]} is for posts, but these are summaries with their sources. "
            "If they are posts, name their column with --text-column."
        )
