"""Runs a batch function over a stream of rows: in order, with a bad row failing alone, and resuming when stopped."""

import hashlib
import json
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Protocol, TypeVar

from veracity.formats.files import open_bytes
from veracity.formats.output import Html, check_output, write_lines
from veracity.jobs.journal import Journal, open_journal
from veracity.jobs.progress import counts, show_progress
from veracity.records.errors import ModelError, SourceError, VeracityError
from veracity.records.rows import Failure, to_row

_PATIENCE = 3  # rows in succession on which a source fails before it counts as down
_PIECES = 32  # into which a batch that raises is cut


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
    return chain.from_iterable(map(_isolating(process), _batches(items, batch_size)))


def run_job(
    items: Iterable[T | Failure],
    process: Process[T, R],
    *,
    sources: Sequence[Path],
    out: Path | None = None,
    fingerprint: object = None,
    uses: Callable[[], set[str]] = set,
    emit: Callable[[R | Failure], object] = lambda result: None,
    html: Html | None = None,
    batch_size: int = 32,
    total: int | None = None,
) -> Summary:
    """Writes the results to `out`, or without it hands each to `emit`.

    `items` were read from the files `sources`. `fingerprint` holds, as JSON values, all else that decides a result:
    options, columns, versions. With both unchanged, a run does only the rows that earlier runs left undone or failed.

    `uses` names what decides a result but may grow during a run, such as models that are downloaded when first needed.
    A run resumes only if it still has all that the earlier one used. `total` is only for showing progress, and for
    refusing early what a sheet cannot hold.
    """
    tally, attempt = _Tally(total), _isolating(process)
    if out is None:
        with show_progress(total, bar=not sys.stdout.isatty()) as report:  # a bar would tear the printed results
            for results in map(attempt, _batches(items, batch_size)):
                for result in results:
                    emit(result)
                report(*tally.add(results))
        return Summary(tally.done, tally.failed, 0, tally.first_failure)

    check_output(out, sources, html, total or 0)
    with open_journal(out, _job_name(sources, fingerprint), uses()) as journal:
        tally.done = resumed = journal.done
        _announce(journal, out)
        undone = (numbered for numbered in enumerate(items) if not journal.is_done(numbered[0]))
        unreadable = 0
        with show_progress(total, resumed) as report:
            for numbered in _batches(undone, batch_size):
                positions, batch = zip(*numbered, strict=True)
                results = attempt(batch)
                journal.add(positions, results, uses())
                unreadable += len(_failures(batch))
                report(*tally.add(results))
        _write(journal, out, html, tally.done + tally.failed)
        journal.spent = tally.failed == unreadable  # another run would read those no better
    return Summary(tally.done, tally.failed, resumed, tally.first_failure)


def _announce(journal: Journal, out: Path) -> None:
    if journal.done:
        print(f"Resuming: {journal.done:,} rows are already done.", file=sys.stderr)
    elif journal.missed:
        missed = ", ".join(sorted(journal.missed))
        print(f"An earlier run for {out} used {missed}, and this one does not: starting anew.", file=sys.stderr)
    elif journal.others:
        print(f"The input or settings have changed since the last run for {out}: starting anew.", file=sys.stderr)


def _write(journal: Journal, out: Path, html: Html | None, total: int) -> None:
    with show_progress(total) as report:

        def progress(stage: str, rows: int | None) -> None:
            report(rows, f"{stage} the file" + ("" if rows is None else f": {counts(rows, total)}"))

        write_lines(out, journal.lines(), html, journal.folder, progress)


@dataclass(slots=True)
class _Tally:
    total: int | None
    done: int = 0
    failed: int = 0
    first_failure: Failure | None = None

    def add(self, results: Sequence[object]) -> tuple[int, str]:
        failures = _failures(results)
        self.failed += len(failures)
        self.done += len(results) - len(failures)
        self.first_failure = self.first_failure or next(iter(failures), None)
        return self.done + self.failed, counts(self.done + self.failed, self.total, self.failed)


def _failures(rows: Iterable[object]) -> list[Failure]:
    return [row for row in rows if isinstance(row, Failure)]


def _batches(items: Iterable[R], size: int) -> Iterator[list[R]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def _job_name(sources: Sequence[Path], fingerprint: object) -> str:
    digest = hashlib.sha256(json.dumps(to_row(fingerprint), sort_keys=True, default=str).encode())
    for source in sources:
        with open_bytes(source) as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:32]


def _isolating(process: Process[T, R]) -> Process[T | Failure, R]:
    """Tries a batch that raises again in pieces, except while a source is down, when each try costs a time-out."""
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
        size = -(-len(batch) // _PIECES)
        starts = range(0, len(batch), size)
        # Shuffled, so that a few neighbouring rows that a source rejects do not pass for an outage.
        for at in random.Random(0).sample(starts, len(starts)):
            if source_failed and misses >= _PATIENCE:
                break
            outcomes[at : at + size] = attempt(batch[at : at + size])
        return outcomes

    def attempt_readable(batch: Sequence[T | Failure]) -> list[R | Failure]:
        results = iter(attempt([item for item in batch if not isinstance(item, Failure)]))
        return [item if isinstance(item, Failure) else next(results) for item in batch]

    return attempt_readable
