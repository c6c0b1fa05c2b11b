"""The reports of `eval`, laid out for a terminal."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table

from veracity.cli.common import printable
from veracity.studies import tables
from veracity.studies.moments import Moment
from veracity.studies.trend import LearningCurve, Point


def show_report(report: tables.Report) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(printable(tables.introduction(report)))
    for note in report.notes:
        console.print(printable(note), style="yellow")
    for table in tables.tables(report):
        if table.title:
            console.print(f"\n{table.title}", style="bold")
        console.print()
        console.print(laid_out(table))
    if isinstance(report, LearningCurve):
        console.print()
        console.print(report.advice)


def show_point(point: Point) -> None:
    print(f"{point.size:,} posts: {_scores(point)}, {point.seconds:,.1f} s", file=sys.stderr)


def show_moment(moment: Moment) -> None:
    print(f"{'First ' * (moment.first is not None)}{moment.name}: {_scores(moment)}", file=sys.stderr)


def _scores(point: Point | Moment) -> str:
    return f"macro-F1 {tables.percent(point.macro_f1)}, accuracy {tables.percent(point.accuracy)}"


def laid_out(source: tables.Table) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, header in enumerate(source.headers):
        table.add_column(printable(header), justify="right" if at else "left", overflow="fold")
    for row in source.rows:
        table.add_row(*map(printable, row))
    if source.headers[0] == tables.CONFUSION_CORNER:  # let the headers wrap rather than the labels
        table.columns[0].width = max(18, min(24, max(len(row[0]) for row in source.rows)))
    return table
