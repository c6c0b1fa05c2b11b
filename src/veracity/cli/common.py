"""What the commands share."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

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
def indexing_progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """Shows the stage that indexing is in, if stderr is a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        task = display.add_task("Looking for changes", total=None)
        yield lambda stage, done, total: display.update(task, description=stage, completed=done, total=total)
