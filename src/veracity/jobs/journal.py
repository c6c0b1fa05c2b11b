"""The finished rows of a job, kept beside its output until the output is whole."""

import json
import shutil
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from veracity.records.errors import InputError
from veracity.records.rows import Row


class Journal:
    """A line for each attempt at a row: its position and result. The last attempt counts."""

    def __init__(self, stream: BinaryIO, folder: Path, others: bool) -> None:
        self.folder = folder
        self.others = others  # whether a run with another input or other settings has left rows here
        self.spent = False  # set when nothing is left to resume, so that the folder goes
        self._stream = stream
        self._offsets = array("q")
        self._succeeded = bytearray()
        self._size = 0
        stream.seek(0)
        with suppress(ValueError, TypeError, IndexError):  # rows from a damaged line on are simply done again
            for line in stream:
                if line.endswith(b"\n"):
                    position, succeeded, _ = json.loads(line)
                    self._note(position, succeeded, len(line))
        stream.truncate(self._size)

    @property
    def done(self) -> int:
        return self._succeeded.count(1)

    def is_done(self, position: int) -> bool:
        return position < len(self._succeeded) and bool(self._succeeded[position])

    def add(self, position: int, succeeded: bool, row: Row) -> None:
        line = json.dumps([position, succeeded, row]).encode() + b"\n"
        self._stream.write(line)
        self._stream.flush()
        self._note(position, succeeded, len(line))

    def rows(self) -> Iterator[Row]:
        for offset in self._offsets:
            self._stream.seek(offset)
            yield json.loads(self._stream.readline())[2]

    def _note(self, position: int, succeeded: bool, length: int) -> None:
        if position == len(self._offsets):
            self._offsets.append(0)
            self._succeeded.append(0)
        self._offsets[position], self._succeeded[position] = self._size, succeeded
        self._size += length


@contextmanager
def open_journal(out: Path, job: str) -> Iterator[Journal]:
    """Holds `out` against other runs. Each job has its own file, so a mistyped option does not cost the rows so far."""
    target = out.resolve()
    folder = target.with_name(target.name + ".partial")
    path, lock_path = folder / f"{job}.journal", folder / "lock"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(lock_path, blocking=False):
            others = [other for other in folder.glob("*.journal") if other != path]
            for draft in folder.glob(".writing-*"):  # of a run that was killed while writing
                shutil.rmtree(draft)
            with path.open("a+b") as stream:
                journal = Journal(stream, folder, bool(others))
                try:
                    yield journal
                finally:
                    stream.close()
                    if journal.spent or not journal.done:
                        for file in (path, *others * journal.spent):
                            file.unlink()
                        with suppress(OSError):  # what else is in the folder stays
                            lock_path.unlink(missing_ok=True)
                            folder.rmdir()
    except Timeout:
        raise InputError(f"Another run is writing {out}. Wait for it, or choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot keep the finished rows in {folder}: {error.strerror or error}.") from error
