"""How far a job has come, on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_EVERY = 10  # seconds

Report = Callable[[int, int], None]  # takes the rows done and the rows failed so far


@contextmanager
def show_progress(total: int | None, start: int = 0, bar: bool = True) -> Iterator[Report]:
    """A bar on a terminal, and an occasional line in a log."""
    if not sys.stderr.isatty():
        yield _log(total)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = (BarColumn(), "{task.description}", TimeRemainingColumn() if total else TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=not bar
    ) as view:
        task = view.add_task(_counts(start, 0, total), total=total, completed=start)
        yield lambda done, failed: view.update(task, completed=done + failed, description=_counts(done, failed, total))


def _log(total: int | None) -> Report:
    last = time.monotonic()

    def report(done: int, failed: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_EVERY:
            last = time.monotonic()
            print(_counts(done, failed, total), file=sys.stderr)

    return report


def _counts(done: int, failed: int, total: int | None) -> str:
    return f"{done + failed:,}{f' of {total:,}' if total else ''} rows{f', {failed:,} failed' if failed else ''}"
