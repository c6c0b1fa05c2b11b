"""Writing rows to a file in the format that its ending names."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from veracity.formats.json_lines import json_line
from veracity.formats.staged_table import Progress, StagedTable
from veracity.formats.table_writers import SHEET_ROWS, TABLE_WRITERS
from veracity.records.errors import InputError
from veracity.records.rows import Row

Html = Callable[[Iterable[Row]], Iterable[str]]

_CHUNK = 1 << 21  # bytes of rows that are in memory at a time


@dataclass(frozen=True, slots=True)
class Rendering:
    """Takes the place of a command's page, to write a file with another ending."""

    ending: str
    render: Html

    def __call__(self, rows: Iterable[Row]) -> Iterable[str]:
        return self.render(rows)


def _ending(html: Html) -> str:
    return html.ending if isinstance(html, Rendering) else ".html"


def check_output(path: Path, inputs: Iterable[Path] = (), html: Html | None = None, rows: int = 0) -> None:
    """Refuses, before any work is done, a path to which that many rows could not or should not be written."""
    check_path(path, inputs, [".jsonl", *TABLE_WRITERS, *([_ending(html)] if html else [])])
    if path.suffix.lower() == ".xlsx" and rows > SHEET_ROWS:
        raise InputError(f"Cannot write {path}: a sheet holds {SHEET_ROWS:,} rows. Use .csv, .parquet or .jsonl.")


def check_path(path: Path, inputs: Iterable[Path], endings: Sequence[str]) -> None:
    if path.suffix.lower() not in endings:
        raise InputError(f"Cannot write {path}: its name should end in {', '.join(endings)}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists():
        if not path.is_file():
            raise InputError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not a file'}.")
        if any(given.exists() and path.samefile(given) for given in inputs):
            raise InputError(f"Cannot write {path}: it is an input. Choose another name.")
    if not all(os.access(place, os.W_OK) for place in (path.resolve().parent, path) if place.exists()):
        raise InputError(f"Cannot write {path}: permission denied.")


def write_rows(path: Path, rows: Iterable[object], html: Html | None = None) -> None:
    """Writes dataclasses or rows."""
    write_lines(path, map(json_line, rows), html)


def write_lines(
    path: Path,
    lines: Iterable[bytes],
    html: Html | None = None,
    scratch: Path | None = None,
    progress: Progress = lambda stage, rows: None,
) -> None:
    """Writes rows that `json_line` has encoded.

    Replaces `path` only once the file is whole. It is drafted beside it, or in `scratch` on the same disk.
    """
    check_output(path, html=html)
    kind, target = path.suffix.lower(), path.resolve()
    try:
        with TemporaryDirectory(prefix=".writing-", dir=scratch or target.parent, ignore_cleanup_errors=True) as folder:
            draft = Path(folder, "draft")
            if kind in TABLE_WRITERS:
                table = StagedTable(_chunks(lines, "Preparing", progress), Path(folder, "rows"), progress)
                check_output(path, rows=table.height)
                TABLE_WRITERS[kind](table, draft)
            else:
                chunks = _chunks(lines, "Writing", progress)
                with draft.open("wb") as stream:
                    if html and kind == _ending(html):
                        pieces = html(json.loads(line) for chunk in chunks for line in chunk)
                        stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
                    else:
                        stream.writelines(map(b"".join, chunks))
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _chunks(lines: Iterable[bytes], stage: str, progress: Progress) -> Iterator[list[bytes]]:
    chunk, size, number = [], 0, 0
    for number, line in enumerate(lines, 1):
        chunk.append(line)
        size += len(line)
        if size >= _CHUNK:
            yield chunk
            progress(stage, number)
            chunk, size = [], 0
    if chunk:
        yield chunk
        progress(stage, number)
