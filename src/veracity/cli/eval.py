"""`veracity eval`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import column_option
from veracity.records.errors import InputError
from veracity.records.rows import to_row


def evaluate(
    predictions: Annotated[Path, typer.Argument(metavar="PREDICTIONS", help="The output of a command.")],
    gold: Annotated[Path, typer.Option(metavar="FILE", help="A table with the right labels.")],
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Break the scores down by a gold column.")] = None,
    against: Annotated[Path | None, typer.Option(metavar="FILE", help="Compare with another run.")] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Resample the rows that share a gold column's value together.")
    ] = None,
    alias: Annotated[
        list[str] | None, typer.Option(metavar="LABEL=LABEL", help="Read one label as another, as in true=supported.")
    ] = None,
    resamples: Annotated[int, typer.Option(metavar="N", help="Draws for the intervals and p-values.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds the draws.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Give the report as JSON.")] = False,
    column: Annotated[str | None, column_option("the prediction")] = None,
    gold_column: Annotated[str | None, column_option("the right label")] = None,
    id_column: Annotated[str | None, column_option("the gold row's id")] = None,
    confidence_column: Annotated[str | None, column_option("the prediction's confidence")] = None,
) -> None:
    """Score predictions against gold labels."""
    from veracity.cli.eval_view import show_evaluation
    from veracity.studies import evaluation

    report = evaluation.evaluate(
        predictions,
        gold,
        by=by,
        against=against,
        group=group,
        column=column,
        gold_column=gold_column,
        id_column=id_column,
        confidence_column=confidence_column,
        aliases=dict(map(_pair, alias or ())),
        resamples=resamples,
        seed=seed,
    )
    if as_json:
        print(json.dumps(to_row(report)))
    else:
        show_evaluation(report)


def _pair(alias: str) -> tuple[str, str]:
    written, _, meant = alias.partition("=")
    if not written.strip() or not meant.strip():
        raise InputError(f"--alias takes two labels, as in true=supported, not {alias!r}.")
    return written, meant
