"""Training and scanning from Python."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from veracity.detect.decision import check_precision
from veracity.detect.flags import known_flags, named_flags
from veracity.detect.folder import check_folder, save_model
from veracity.detect.model import Model
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.label_sets import LabelSource, define
from veracity.detect.protocol import Progress, silent
from veracity.detect.scanning import Campaigns, Member, Scanner, scan_matcher
from veracity.detect.settings import Settings
from veracity.detect.team import assemble
from veracity.detect.threads.window import Window
from veracity.detect.training import label_counts, learn
from veracity.formats.posts import PostSource, read_labelled, read_posts
from veracity.jobs.runner import run_batches
from veracity.records.errors import InputError
from veracity.records.posts import Finding, Post
from veracity.records.rows import Failure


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
    """Learns from one or more files of labelled posts, or from their rows, and saves the model as the folder `out`.

    `columns` names a column that is not recognised by its role: text, label, id, event, time or parent. The method
    `prompt` asks `llm`, and takes what the labels mean from `definitions`.
    """
    named, ignored = ((names,) if isinstance(names, str) else tuple(names) for names in (features, ignore))
    window, prompting = Window.of(within, first), Prompting.of(llm) if llm else None
    settings = Settings(method, encoder, clean, budget, epochs, seed, named, window, ignored, tune_on, prompting)
    settings.check()
    if definitions is not None and not prompting:
        raise InputError("--definitions is for --method prompt.")
    if prompting and prompting.raw:
        raise InputError("Training always corrects the model's bias. For --raw, use scan with --examples.")
    if out is not None:
        check_folder(Path(out))
    progress("Reading", 0, None)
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


def scan(
    posts: PostSource,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    llm: str | Prompting | None = None,
    labels: LabelSource | None = None,
    examples: PostSource | None = None,
    llm_budget: str | int | None = None,
    flag: str | Sequence[str] = (),
    precision: float | None = None,
    reasons: bool = True,
    group: bool = False,
    within: str | float | None = None,
    first: int | None = None,
    evidence: str | Path | Sequence[str | Path] = (),
    min_score: float | None = None,
    columns: Mapping[str, str] = {},
) -> Iterator[Finding | Failure]:
    """A result for each post, in order, as it is ready. A single string is the path of a file; a list holds texts.

    It uses a trained `model`, or asks `llm` to choose among `labels`. With both, `llm` gets only the doubtful posts.
    With `evidence`, each finding is a MatchedFinding, and flagged posts get their earlier fact-checks.
    """
    matcher = scan_matcher(evidence, min_score, [Path(posts)] if isinstance(posts, str | os.PathLike) else [])
    team = assemble(
        model,
        Prompting.of(llm) if llm else None,
        labels,
        examples,
        llm_budget,
        flag,
        precision,
        Window.of(within, first),
    )
    stream = read_posts(posts, columns, team.model.card.settings.features, threads=team.model.card.threads)
    held = list(stream) if group or team.adviser else []
    items: Iterable[Post | Member | Failure] = Campaigns(held).members(held) if group else held or stream
    scanner = Scanner(team.model, reasons, team.triage(held), matcher)
    return run_batches(items, scanner, scanner.batch_size)
