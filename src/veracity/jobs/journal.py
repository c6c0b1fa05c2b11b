"""The finished rows of a job, kept beside its output until the output is whole."""

import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from filelock import FileLock, Timeout

from veracity.formats.json_lines import json_line, split_line
from veracity.records.errors import InputError
from veracity.records.rows import Failure

_OFFSET = 8  # bytes


class Journal:
    """A line for each attempt at a row: its position, 1 or 0 for success, and its JSON. The last attempt counts.

    First attempts are in the order of the rows, so that only a retry has to be looked up.
    """

    def __init__(self, path: Path, stream: IO[bytes], retries: IO[bytes]) -> None:
        self.folder = path.parent
        self.others = False  # whether a run with another input or other settings has left rows here
        self.missed: set[str] = set()  # what earlier runs of this job used, and this one does not
        self.spent = False  # set when nothing is left to resume, so that the folder goes
        self._path, self._stream = path, stream
        self._retries = retries  # at a row's position, the offset of its last retry
        self._uses = _read_uses(path)
        self._succeeded = bytearray()
        self._size = 0
        stream.seek(0)
        with suppress(ValueError, IndexError):  # rows from a damaged line on are simply done again
            for line in stream:
                if line.endswith(b"\n"):
                    position, succeeded, row = line.split(b" ", 2)
                    split_line(row)
                    self._note(int(position), succeeded == b"1", len(line))
        stream.truncate(self._size)

    @property
    def done(self) -> int:
        return self._succeeded.count(1)

    def is_done(self, position: int) -> bool:
        return position < len(self._succeeded) and bool(self._succeeded[position])

    def add(self, positions: Iterable[int], results: Sequence[object], uses: Set[str]) -> None:
        """The batch is on disk when this returns."""
        if new := uses - self._uses:
            with self._path.with_suffix(".uses").open("a", encoding="utf-8") as notes:
                notes.writelines(f"{each}\n" for each in new)
            self._uses |= new
        lines = []
        for position, result in zip(positions, results, strict=True):
            succeeded = not isinstance(result, Failure)
            lines.append(b"%d %d %b" % (position, succeeded, json_line(result)))
            self._note(position, succeeded, len(lines[-1]))
        self._stream.write(b"".join(lines))
        self._stream.flush()

    def lines(self) -> Iterator[bytes]:
        """The JSON of each row, in order."""
        expected = 0
        with self._path.open("rb", buffering=1 << 20) as stream:
            for line in stream:
                position, succeeded, row = line.split(b" ", 2)
                if int(position) == expected:
                    yield row if succeeded == b"1" else self._last_retry(expected) or row
                    expected += 1

    def _last_retry(self, position: int) -> bytes | None:
        self._retries.seek(position * _OFFSET)
        if offset := int.from_bytes(self._retries.read(_OFFSET)):
            self._stream.seek(offset)
            return self._stream.readline().split(b" ", 2)[2]
        return None

    def _note(self, position: int, succeeded: bool, length: int) -> None:
        if position == len(self._succeeded):
            self._succeeded.append(succeeded)
        else:
            self._succeeded[position] = succeeded
            self._retries.seek(position * _OFFSET)
            self._retries.write(self._size.to_bytes(_OFFSET))
        self._size += length


@contextmanager
def open_journal(out: Path, job: str, uses: Set[str]) -> Iterator[Journal]:
    """Holds `out` against other runs. Each job has its own file, so a mistyped option does not cost the rows so far.

    A file is taken up again only if all that its rows used is among `uses`.
    """
    target = out.resolve()
    folder = target.with_name(target.name + ".partial")
    lock_path = folder / "lock"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(lock_path, blocking=False):
            missed = {earlier: _read_uses(earlier) - uses for earlier in folder.glob(f"{job}-*.journal")}
            fresh = folder / f"{job}-{secrets.token_hex(4)}.journal"
            path = next((earlier for earlier in missed if not missed[earlier]), fresh)
            others = [other for other in folder.glob("*.journal") if other != path]
            for draft in folder.glob(".writing-*"):  # of a run that was killed while writing
                shutil.rmtree(draft)
            with path.open("a+b") as stream, TemporaryFile(dir=folder) as retries:
                journal = Journal(path, stream, retries)
                journal.others, journal.missed = bool(others), set().union(*missed.values())
                try:
                    yield journal
                finally:
                    stream.close()
                    retries.close()
                    if journal.spent or not journal.done:
                        for file in (path, *others * journal.spent):
                            file.unlink()
                            file.with_suffix(".uses").unlink(missing_ok=True)
                        with suppress(OSError):  # what else is in the folder stays
                            lock_path.unlink(missing_ok=True)
                            folder.rmdir()
    except Timeout:
        raise InputError(f"Another run is writing {out}. Wait for it, or choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot keep the finished rows in {folder}: {error.strerror or error}.") from error


def _read_uses(journal: Path) -> set[str]:
    notes = journal.with_suffix(".uses")
    return set(notes.read_text("utf-8").splitlines()) if notes.exists() else set()
