"""Opening a user's file, compressed or not, so that whatever is wrong with it becomes one clear message."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from veracity.records.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SAMPLE = 200_000  # bytes from which the encoding is recognised
_HIDDEN = (".", "~$")  # the second starts the lock files of Word and Excel
_WIDE_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # as Reddit dumps are packed


def ending(path: Path) -> str:
    """What the name says the file holds: ".csv" for "Claims.CSV.gz", and ".jsonl" for a dump like "RC_2020-01.zst"."""
    name = path.name.lower()
    if name.endswith(".zst"):
        return Path(name.removesuffix(".zst")).suffix or ".jsonl"
    return Path(name.removesuffix(".gz")).suffix


def require_file(path: Path) -> None:
    try:
        if path.is_file():
            return
    except (OSError, ValueError) as error:  # such as a text given where a path belongs
        raise InputError(f"{str(path)[:200]} cannot be read: {getattr(error, 'strerror', error)}.") from None
    problem = "is a folder, not a file" if path.is_dir() else "is not a file" if path.exists() else "does not exist"
    raise InputError(f"{path} {problem}.")


def walk(root: Path) -> Iterator[Path]:
    """The files in and below a folder that are not hidden."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    for parent, folders, files in os.walk(root, onerror=refuse):
        folders[:] = [folder for folder in folders if not folder.startswith(_HIDDEN)]
        links = [folder for folder in folders if Path(parent, folder).is_symlink()]  # not followed: they may loop
        yield from (Path(parent, file) for file in files + links if not file.startswith(_HIDDEN))


def _unpacked(path: Path) -> io.BufferedIOBase:
    match path.suffix.lower():
        case ".gz":
            return gzip.open(path)
        case ".zst":
            return zstd.open(path, options=_WIDE_WINDOW)
    return path.open("rb")


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedIOBase]:
    require_file(path)
    try:
        with _unpacked(path) as stream:
            yield stream
    except (OSError, EOFError, zlib.error, zstd.ZstdError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Bytes that do not fit the encoding become lone surrogates, so that `cell_text` can fail their row alone."""
    import chardet

    with open_bytes(path) as stream:
        encoding = chardet.detect(
            stream.read(_SAMPLE), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=False
        )["encoding"]
        if encoding is None:
            raise InputError(f"{path} is not a text file.")
        stream.seek(0)
        yield io.TextIOWrapper(stream, "utf-8" if encoding == "ascii" else encoding, "surrogateescape")  # type: ignore[type-var]


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read()


def text_lines(path: Path) -> Iterator[str]:
    """The lines that are not blank, without their line ends."""
    with open_text(path) as stream:
        yield from (line.rstrip("\n") for line in stream if not line.isspace())
