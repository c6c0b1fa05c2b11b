"""Runs a batch function over a stream of rows: in order, with a bad row failing alone, and resuming when stopped."""

import hashlib
import json
import random
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol, TypeVar

from veracity.formats.files import open_bytes
from veracity.formats.output import Html, check_output, write_rows
from veracity.jobs.journal import open_journal
from veracity.jobs.progress import show_progress
from veracity.records.errors import ModelError, SourceError, VeracityError
from veracity.records.rows import Failure, to_row

_PATIENCE = 3  # rows in succession on which a source fails before it counts as down


class Item(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=Item)
R = TypeVar("R")
Process = Callable[[Sequence[T]], Sequence[R | Failure]]


@dataclass(frozen=True, slots=True)
class Summary:
    done: int
    failed: int
    resumed: int = 0  # of those done, how many by an earlier run
    first_failure: Failure | None = None


def run_batches(items: Iterable[T | Failure], process: Process[T, R], batch_size: int = 32) -> Iterator[R | Failure]:
    """One output for each input, in order. Only ModelError and an interrupt stop it."""
    attempt, stream = _isolating(process), iter(items)
    while batch := list(islice(stream, batch_size)):
        results = iter(attempt([item for item in batch if not isinstance(item, Failure)]))
        yield from (item if isinstance(item, Failure) else next(results) for item in batch)


def run_job(
    items: Iterable[T | Failure],
    process: Process[T, R],
    *,
    sources: Sequence[Path],
    out: Path | None = None,
    fingerprint: object = None,
    emit: Callable[[R | Failure], object] = lambda result: None,
    html: Html | None = None,
    batch_size: int = 32,
    total: int | None = None,
) -> Summary:
    """Writes the results to `out`, or without it hands each to `emit`.

    `items` were read from the files `sources`. `fingerprint` holds, as JSON values, all else that decides a result:
    options, columns, versions. With both unchanged, a run does only the rows that earlier runs left undone or failed.
    """
    tally = _Tally()
    if out is None:
        with show_progress(total, bar=not sys.stdout.isatty()) as report:  # a bar would tear the printed results
            for result in run_batches(items, process, batch_size):
                emit(result)
                report(*tally.add(result))
        return Summary(tally.done, tally.failed, 0, tally.first_failure)

    check_output(out, sources, html, total or 0)
    with open_journal(out, _job_name(sources, fingerprint)) as journal:
        tally.done = resumed = journal.done
        if resumed:
            print(f"Resuming: {resumed:,} rows are already done.", file=sys.stderr)
        elif journal.others:
            print(f"The input or settings have changed since the last run for {out}: starting anew.", file=sys.stderr)
        waiting: deque[tuple[int, bool]] = deque()  # each row in the batch: its position, and whether it could be read

        def undone() -> Iterator[T | Failure]:
            for position, item in enumerate(items):
                if not journal.is_done(position):
                    waiting.append((position, not isinstance(item, Failure)))
                    yield item

        worth_retrying = False
        with show_progress(total, resumed) as report:
            for result in run_batches(undone(), process, batch_size):
                (position, readable), failed = waiting.popleft(), isinstance(result, Failure)
                journal.add(position, not failed, to_row(result))
                worth_retrying |= failed and readable
                report(*tally.add(result))
        write_rows(out, journal.rows(), html, journal.folder)
        journal.spent = not worth_retrying
    return Summary(tally.done, tally.failed, resumed, tally.first_failure)


@dataclass(slots=True)
class _Tally:
    done: int = 0
    failed: int = 0
    first_failure: Failure | None = None

    def add(self, result: object) -> tuple[int, int]:
        if isinstance(result, Failure):
            self.failed += 1
            self.first_failure = self.first_failure or result
        else:
            self.done += 1
        return self.done, self.failed


def _job_name(sources: Sequence[Path], fingerprint: object) -> str:
    digest = hashlib.sha256(json.dumps(to_row(fingerprint), sort_keys=True, default=str).encode())
    for source in sources:
        with open_bytes(source) as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:32]


def _isolating(process: Process[T, R]) -> Process[T, R]:
    """Tries a batch that raises again row by row, except while a source is down, when each try costs a time-out."""
    misses = 0

    def attempt(batch: Sequence[T]) -> Sequence[R | Failure]:
        nonlocal misses
        try:
            results = process(batch) if batch else []
            if len(results) != len(batch):
                raise RuntimeError(f"{len(results)} results came back for {len(batch)} rows")
        except ModelError:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, VeracityError) else f"{type(error).__name__}: {error}"
            source_failed = isinstance(error, SourceError)
        else:
            misses = 0 if batch else misses
            return results
        outcomes: list[R | Failure] = [Failure(item.id, cause) for item in batch]
        if len(batch) == 1:
            misses += source_failed
            return outcomes
        # Shuffled, so that a few neighbouring rows that a source rejects do not pass for an outage.
        for at in random.Random(0).sample(range(len(batch)), len(batch)):
            if source_failed and misses >= _PATIENCE:
                break
            [outcomes[at]] = attempt([batch[at]])
        return outcomes

    return attempt
