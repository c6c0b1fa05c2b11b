"""`veracity eval`"""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import column_option, named_columns
from veracity.records.errors import InputError
from veracity.records.rows import to_row

_SCORES, _CURVE, _TIME = "predictions", "--learning-curve", "--over-time"
_ONLY_FOR = {
    (_SCORES,): ("by", "against", "group", "alias", "column", "confidence_column"),
    (_SCORES, _CURVE): ("gold",),
    (_CURVE,): ("method", "encoder", "epochs", "sizes", "repeats"),
    (_CURVE, _TIME): ("labels", "parent_column"),
    (_TIME,): ("over_time", "model", "within", "first"),
}


def evaluate(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="The output of a command; for a curve, labelled posts or threads."),
    ],
    gold: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A table with the right labels or relevant ids. Repeatable."),
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Break the scores down by a gold column.")] = None,
    against: Annotated[Path | None, typer.Option(metavar="FILE", help="Compare with another run.")] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Resample the rows that share a gold column's value together.")
    ] = None,
    alias: Annotated[
        list[str] | None, typer.Option(metavar="LABEL=LABEL", help="Read one label as another, as in true=supported.")
    ] = None,
    learning_curve: Annotated[
        bool, typer.Option("--learning-curve", help="Train on more and more of the labelled posts, and score each.")
    ] = False,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="The curve's method, as in train.")] = None,
    encoder: Annotated[str | None, typer.Option(metavar="NAME", help="The curve's encoder, as in train.")] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="The curve's most epochs, as in train.")] = None,
    sizes: Annotated[str | None, typer.Option(metavar="N,N", help="The curve's numbers of training posts.")] = None,
    repeats: Annotated[int | None, typer.Option(metavar="N", help="Models for each size, on other subsets.")] = None,
    over_time: Annotated[
        bool, typer.Option("--over-time", help="Score a model on what was known of labelled threads at each moment.")
    ] = False,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="The model to score over time.")] = None,
    within: Annotated[str | None, typer.Option(metavar="TIME,TIME", help="Its moments, as in 0,5m,1h.")] = None,
    first: Annotated[str | None, typer.Option(metavar="N,N", help="Its moments, as numbers of replies.")] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="A curve's labels by id, as in train.")] = None,
    resamples: Annotated[int, typer.Option(metavar="N", help="Draws for the intervals and p-values.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds the draws, subsets and training.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Give the report as JSON.")] = False,
    out: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Also save a page (.html) or plots (.png, .svg, .pdf).")
    ] = None,
    column: Annotated[str | None, column_option("the prediction")] = None,
    gold_column: Annotated[
        str | None,
        typer.Option(
            "--gold-column",
            "--label-column",
            metavar="NAME",
            help="The column with the right label, if not recognised.",
        ),
    ] = None,
    id_column: Annotated[str | None, column_option("the gold row's id")] = None,
    text_column: Annotated[str | None, column_option("a labelled post's text")] = None,
    parent_column: Annotated[str | None, column_option("the id that a row replies to")] = None,
    confidence_column: Annotated[str | None, column_option("the prediction's confidence")] = None,
) -> None:
    """Score predictions against gold labels, or see how scores grow with more labels or with time."""
    from veracity.cli.eval_view import show_moment, show_point, show_report
    from veracity.studies import evaluation, reports, tables

    _check_options(_CURVE if learning_curve else _TIME if over_time else _SCORES, context.params)
    for path in out or ():
        reports.check_report_path(path, [*files, *(gold or ()), *filter(None, [against, labels])])
    columns = named_columns(text=text_column, label=gold_column, id=id_column, parent=parent_column)
    report: tables.Report
    if learning_curve:
        from veracity.studies import learning

        report = learning.learning_curve(
            files,
            gold or None,
            method=method or "auto",
            encoder=encoder,
            epochs=epochs,
            sizes=None if sizes is None else _numbers("--sizes", sizes),
            repeats=1 if repeats is None else repeats,
            labels=labels,
            columns=columns,
            resamples=resamples,
            seed=seed,
            on_point=show_point,
        )
    elif over_time:
        from veracity.studies import early

        if model is None:
            raise InputError("--over-time needs --model, a folder that `train` saved.")
        report = early.early_warning(
            files,
            model,
            within=None if within is None else [time for time in re.split("[,;]", within) if time.strip()],
            first=None if first is None else _numbers("--first", first),
            labels=labels,
            columns=columns,
            resamples=resamples,
            seed=seed,
            on_moment=show_moment,
        )
    else:
        if len(files) > 1 or not gold:
            raise InputError("Give one file of predictions, and --gold before each file with the right labels.")
        report = evaluation.evaluate(
            files[0],
            gold,
            by=by,
            against=against,
            group=group,
            column=column,
            gold_column=gold_column,
            id_column=id_column,
            text_column=text_column,
            confidence_column=confidence_column,
            aliases=dict(map(_pair, alias or ())),
            resamples=resamples,
            seed=seed,
        )
    if as_json:
        print(json.dumps(to_row(report)))
    else:
        show_report(report)
    for path in out or ():
        reports.save_report(report, path)


def _check_options(mode: str, given: dict[str, object]) -> None:
    if mode == _SCORES and given["labels"]:
        raise InputError(
            f"To score predictions, give the labels in place of the posts: --gold {given['labels']}, with no --labels."
        )
    for modes, names in _ONLY_FOR.items():
        for name in names:
            if mode not in modes and given[name] is not False and given[name] not in (None, ()):
                when = f"without {' or '.join(modes)}" if mode == _SCORES else f"with {mode}"
                raise InputError(f"--{name.replace('_', '-')} has no meaning {when}.")


def _numbers(option: str, written: str) -> list[int]:
    numbers = re.findall(r"[^\s,;]+", written)
    if not all(re.fullmatch(r"0|[1-9][0-9]{0,11}", number) for number in numbers):
        raise InputError(f"{option} takes whole numbers with no thousands mark, as in 10,100,1000, not {written!r}.")
    return [int(number) for number in numbers]


def _pair(alias: str) -> tuple[str, str]:
    written, _, meant = alias.partition("=")
    if not written.strip() or not meant.strip():
        raise InputError(f"--alias takes two labels, as in true=supported, not {alias!r}.")
    return written, meant
