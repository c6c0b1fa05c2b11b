"""`veracity audit`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import column_option, named_columns, printable, stage_progress
from veracity.cli.prompt_options import DRY_RUN, EXAMPLES, LABELS, with_prompting
from veracity.detect.prompting.choices import Prompting
from veracity.records.errors import InputError

audit = typer.Typer(help="Look for what would make a score misleading.", no_args_is_help=True, rich_markup_mode=None)


@audit.command()
def leaks(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled posts: one file, or each split.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List every affected row in a .csv, .xlsx, .parquet or .jsonl.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give the report as JSON.")] = False,
    text_column: Annotated[str | None, column_option("the text")] = None,
    label_column: Annotated[str | None, column_option("the label")] = None,
    id_column: Annotated[str | None, column_option("the id")] = None,
    event_column: Annotated[str | None, column_option("the event")] = None,
    time_column: Annotated[str | None, column_option("the date")] = None,
    split_column: Annotated[str | None, column_option("the split or fold")] = None,
    parent_column: Annotated[str | None, column_option("the id that a reply answers")] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="A separate table of ids and labels.")] = None,
) -> None:
    """Find repeats, and columns that give the label away."""
    from veracity.cli.audit_view import show_leaks
    from veracity.formats.output import check_output, write_rows
    from veracity.studies.audit import audit_leaks

    if out:
        check_output(out, [*files, labels] if labels else files)
    report = audit_leaks(
        files,
        text_column=text_column,
        label_column=label_column,
        id_column=id_column,
        event_column=event_column,
        time_column=time_column,
        split_column=split_column,
        parent_column=parent_column,
        labels=labels,
    )
    if as_json:
        print(json.dumps(report.summary()))
    else:
        show_leaks(report)
    if out:
        write_rows(out, report.affected_rows())
        print(printable(f"Wrote the affected rows to {out}."), file=sys.stderr)
    elif not as_json and any(leak.affected for leak in report.leaks):
        print("\nTo list every affected row, add --out rows.csv.", file=sys.stderr)


@audit.command()
@with_prompting
def order(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Posts. With labels, accuracy is measured.")],
    prompting: Prompting | None,
    labels: Annotated[str | None, LABELS] = None,
    examples: Annotated[Path | None, EXAMPLES] = None,
    sample: Annotated[int, typer.Option(metavar="N", help="The most posts to ask about.")] = 200,
    seed: Annotated[int, typer.Option(metavar="N", help="For the sample, the examples and the intervals.")] = 0,
    out: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Also save a page (.html) or plots (.png, .svg, .pdf).")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give the report as JSON.")] = False,
    dry_run: Annotated[bool, DRY_RUN] = False,
    text_column: Annotated[str | None, column_option("the text")] = None,
    label_column: Annotated[str | None, column_option("the label")] = None,
    id_column: Annotated[str | None, column_option("the id")] = None,
    parent_column: Annotated[str | None, column_option("the id that a reply answers")] = None,
) -> None:
    """Measure how much a language model's labels depend on the order in which they are listed."""
    from veracity.cli.bill_view import print_bill
    from veracity.cli.order_view import show_order
    from veracity.records.rows import to_row
    from veracity.studies.order import plan_audit
    from veracity.studies.reports import check_report_path, save_report

    if prompting is None:
        raise InputError("Name the language model to audit with --llm.")
    for path in out or ():
        check_report_path(path, [*files, examples] if examples else files)
    columns = named_columns(text=text_column, label=label_column, id=id_column, parent=parent_column)
    asked = prompting.rehearsed() if dry_run else prompting
    with stage_progress("Reading", log=True) as progress:
        plan = plan_audit(
            files, asked, labels=labels, examples=examples, sample=sample, columns=columns, seed=seed, progress=progress
        )
        report = None if dry_run else plan.run(progress=progress)
    if report is None:
        to_fit = prompting if examples else None
        print_bill(plan.bill(), plan.detector, to_fit, as_json, plan.notes, len(plan.orders))
        return
    if as_json:
        print(json.dumps(to_row(report)))
    else:
        show_order(report)
    for path in out or ():
        save_report(report, path)
    if report.raw.failed or report.debiased.failed:
        raise typer.Exit(1)
