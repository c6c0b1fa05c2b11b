"""What the commands share."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from veracity.jobs.runner import Summary

FLAG = typer.Option(metavar="LABELS", help="The labels that mean risk, if their names do not tell.")
WITHIN = typer.Option(metavar="TIME", help="Use only the replies that came this soon, as 15m or 2h.")
FIRST = typer.Option(metavar="N", help="Use only the first N replies and shares.")
PRECISION = typer.Option(metavar="SHARE", help="Flag so that this share of flags is right on held-out posts, as 0.9.")
OUT = typer.Option(metavar="FILE", help="Write .jsonl, .csv, .xlsx, .parquet or .html. Resumes if stopped.")

# Control codes, marks that reorder the text around them, and halves of surrogate pairs, which cannot be written.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _UNPRINTABLE.sub("\ufffd", text)


def column_option(holds: str) -> Any:
    return typer.Option(metavar="NAME", help=f"The column with {holds}, if it is not recognised.")


def named_columns(**columns: str | None) -> dict[str, str]:
    return {role: column for role, column in columns.items() if column is not None}


@contextmanager
def stage_progress(first: str, log: bool = False) -> Iterator[Callable[[str, int, int | None], None]]:
    """Shows the stage that a task is in, if stderr is a terminal. Otherwise, with `log`, each new stage gets a line."""
    from rich.console import Console
    from rich.progress import Progress, TaskID, TimeElapsedColumn

    console = Console(stderr=True)
    shown: dict[str, TaskID] = {}
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:

        def report(stage: str, done: int, total: int | None) -> None:
            if stage not in shown:
                if log and not console.is_terminal:
                    print(f"{stage}...", file=sys.stderr)
                if shown:
                    display.remove_task(shown.popitem()[1])
                shown[stage] = display.add_task(stage, total=total)
            display.update(shown[stage], completed=done, total=total)

        report(first, 0, None)
        yield report


def finish(summary: "Summary", out: Path | None, name_failure: bool = True) -> None:
    """Says how a job over rows ended, and exits with 1 if any failed."""
    total = summary.done + summary.failed
    if out:
        written = summary.done if out.suffix.lower() == ".jsonld" else total  # a failed row has no ClaimReview
        print(f"Wrote {written:,} row{'s' * (written != 1)} to {printable(str(out))}.", file=sys.stderr)
    if first := summary.first_failure:
        if name_failure:
            report = f"{summary.failed:,} of {total:,} failed. The first was {first.id}: {first.failure}"
            print(printable(report), file=sys.stderr)
        raise typer.Exit(1)
