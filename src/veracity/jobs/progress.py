"""How far a job has come, on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_EVERY = 10  # seconds

Report = Callable[[int | None, str], None]  # takes the rows so far, if they can be counted, and the words to show


@contextmanager
def show_progress(total: int | None, start: int = 0, bar: bool = True) -> Iterator[Report]:
    """A bar on a terminal, and an occasional line in a log."""
    if not sys.stderr.isatty():
        yield _log()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = (BarColumn(), "{task.description}", TimeRemainingColumn() if total else TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=not bar
    ) as view:
        task, last = view.add_task(counts(start, total), total=total, completed=start), start

        def report(rows: int | None, words: str) -> None:
            nonlocal task, last
            if rows is None or rows < last or last == total:  # a new stage, with its own pace
                view.remove_task(task)
                task = view.add_task(words, total=rows and total, completed=rows or 0)
            view.update(task, completed=rows, description=words)
            last = rows or 0

        yield report


def counts(rows: int, total: int | None, failed: int = 0) -> str:
    return f"{rows:,}{f' of {total:,}' if total else ''} rows{f', {failed:,} failed' if failed else ''}"


def _log() -> Report:
    last = time.monotonic()

    def report(rows: int | None, words: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_EVERY:
            last = time.monotonic()
            print(words, file=sys.stderr)

    return report
