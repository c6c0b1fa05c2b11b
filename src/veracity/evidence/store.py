"""An index's folder: generations that never change, and a manifest that names the current one.

A writer fills a new generation and then replaces the manifest in one step, so a reader, or whatever is left after a
kill, sees the whole old index or the whole new one.
"""

import json
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from veracity.records.errors import InputError

FORMAT = 1
MANIFEST = "veracity-index.json"
_LOCK = "veracity-index.lock"
_GENERATION = re.compile(r"veracity-index-[0-9a-f]{16}")

T = TypeVar("T")


def is_index(folder: Path) -> bool:
    """True for a damaged or unfinished index too."""
    return os.path.isdir(folder) and any(_is_ours(entry.name) for entry in folder.glob("veracity-index*"))  # noqa: PTH112


def belongs_to_index(file: Path) -> bool:
    return any(map(_is_ours, file.parts))


def load(folder: Path, read: Callable[[Path], T]) -> T:
    """`read` of the current generation, once its checksum is right."""
    if not is_index(folder):
        raise InputError(f"{folder} is not an index. Make one with `veracity index`.")
    while True:
        manifest = _manifest(folder)
        try:
            contents = read(_verified(folder, manifest))
            # A replaced generation may have lost files while it was being opened, and tantivy only notices later.
            if _manifest(folder) == manifest:
                return contents
        except PermissionError as error:
            raise InputError(f"Cannot open the index {folder}: {error.strerror}.") from error
        except (OSError, ValueError, KeyError, TypeError) as error:
            if _manifest(folder) == manifest:  # otherwise a writer has just replaced this generation
                raise InputError(
                    f"The index {folder} is damaged or unfinished. Run `veracity index` again to mend it."
                ) from error


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """An empty generation, which is discarded unless published. Waits for any other writer to finish."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not is_index(folder):
        raise InputError(f"{folder} is not empty and is not an index. Name a new folder for the index.")
    with FileLock(folder / _LOCK):
        _sweep(folder)
        draft = folder / f"veracity-index-{secrets.token_hex(8)}"
        try:
            draft.mkdir()
            yield draft
        finally:
            _sweep(folder)


def publish(draft: Path) -> None:
    manifest = {"format": FORMAT, "generation": draft.name, "checksum": _checksum(draft)}
    (draft / MANIFEST).write_text(json.dumps(manifest))
    for file in _files(draft):
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())
    (draft / MANIFEST).replace(draft.parent / MANIFEST)


def _is_ours(name: str) -> bool:
    return name in (MANIFEST, _LOCK) or bool(_GENERATION.fullmatch(name))


def _manifest(folder: Path) -> bytes:
    try:
        return (folder / MANIFEST).read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise InputError(f"Cannot open the index {folder}: {error.strerror}.") from error


def _verified(folder: Path, manifest: bytes) -> Path:
    stated = json.loads(manifest)
    if stated["format"] != FORMAT:
        raise InputError(
            f"The index {folder} has format {stated['format']!r}, and this version of veracity reads format {FORMAT}. "
            "Upgrade veracity, or run `veracity index` again to rebuild it."
        )
    name: str = stated["generation"]
    if not _GENERATION.fullmatch(name) or _checksum(folder / name) != stated["checksum"]:
        raise ValueError("wrong checksum")
    return folder / name


def _sweep(folder: Path) -> None:
    """Remove the generations that the manifest does not name."""
    manifest = _manifest(folder)
    for entry in folder.iterdir():
        if _GENERATION.fullmatch(entry.name) and entry.name.encode() not in manifest:
            shutil.rmtree(entry, ignore_errors=True)  # on Windows a reader may hold it; the next writer tries again


def _files(generation: Path) -> list[Path]:
    """Hidden files are locks or a file manager's litter, except for tantivy's list of its files."""
    found = (file for file in generation.rglob("*") if file.name[0] != "." or file.name == ".managed.json")
    return sorted(file for file in found if file.is_file())


def _checksum(generation: Path) -> int:
    checksum = 0
    for file in _files(generation):
        checksum = zlib.crc32(os.fsencode(file.name), checksum)
        with file.open("rb") as opened:
            while block := opened.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    return checksum
