"""An audit for leaks, laid out for a terminal."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from veracity.cli.common import printable
from veracity.measure.leaks import Example, Leak
from veracity.measure.leaks.leak import counted
from veracity.studies.audit import LeakReport

_LISTED = 20
_HARMLESS = ("repeats", "near_copies")  # as long as no split parts them


def show_leaks(report: LeakReport) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    overview = {
        "Read as": [f"{role} = {column}" for role, column in report.roles.items()],
        "Labels": [f"{label} ({rows:,})" for label, rows in report.labels.items()],
        "Splits": [f"{split} ({rows:,})" for split, rows in report.splits.items()],
        "Columns checked": report.columns,
    }
    console.print(f"Posts: {report.rows:,}")
    for title, items in overview.items():
        if items:
            more = f" and {len(items) - _LISTED:,} more" * (len(items) > _LISTED)
            console.print(printable(f"{title}: {', '.join(items[:_LISTED])}{more}"))
    for note in report.notes:
        console.print(printable(note), style="yellow")
    console.print()
    console.print(f"{counted(len(report.leaks), 'finding')}:" if report.leaks else "No leaks found.", style="bold")
    for number, leak in enumerate(report.leaks, 1):
        console.print()
        console.print(f"{number}. {_title(leak)}", style=f"bold {'yellow' if leak.kind in _HARMLESS else 'red'}")
        for part in (Text(printable(leak.message)), *map(_example, leak.examples)):
            console.print(Padding(part, (0, 0, 0, 3), expand=False))


def _title(leak: Leak) -> str:
    title = leak.kind.replace("near_", "near-").replace("_", " ").capitalize()
    return printable(f"{title}: {leak.column}") if leak.column else title


def _example(example: Example) -> Text:
    about = ", ".join(filter(None, [example.split, f"id {example.id}", example.label]))
    value = "" if example.value == example.id else f": {example.value[:500] or '(empty)'}"
    line = " ".join((about + value).split())
    return Text(printable(f"  {line}"), "dim", no_wrap=True, overflow="ellipsis")
