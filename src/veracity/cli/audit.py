"""`veracity audit`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import column_option, printable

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
