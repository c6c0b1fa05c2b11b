"""Documents from files and folders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from veracity.formats import prose
from veracity.formats.dates import AmbiguousDateError, day_comes_first, read_date
from veracity.formats.files import ending, require_file, walk
from veracity.formats.passages import DOCUMENT_ROLES, passage_from, passage_of
from veracity.formats.tables import TABLE_ENDINGS, read_roles
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure, Row

__all__ = ["DOCUMENT_ENDINGS", "DOCUMENT_ROLES", "find_files", "passage_from", "read_documents"]

_READERS = {
    ".txt": prose.plain_text,
    ".md": prose.markdown,
    ".markdown": prose.markdown,
    ".html": prose.html,
    ".htm": prose.html,
    ".pdf": prose.pdf,
    ".docx": prose.docx,
}
DOCUMENT_ENDINGS = (*_READERS, *TABLE_ENDINGS)
_KINDS = f"The kinds that can be read are {', '.join(DOCUMENT_ENDINGS)}."


def find_files(paths: Sequence[Path], skipped: Callable[[Path], object] = lambda path: None) -> list[Path]:
    """The files named, and those in the folders named, each once. `skipped` hears of other kinds in a folder."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.is_dir():
            require_file(path)
            if ending(path) not in DOCUMENT_ENDINGS:
                raise InputError(f"{path} is not a kind of file that can be read. {_KINDS}")
            files.setdefault(path.resolve(), path)
            continue
        for file in sorted(walk(path)):
            if ending(file) in DOCUMENT_ENDINGS and file.is_file():
                files.setdefault(file.resolve(), file)
            else:
                skipped(file)
    return list(files.values())


def read_documents(path: Path, name: str, columns: Mapping[str, str] = {}) -> Iterator[Passage | Failure]:
    """The whole documents in one file. Trouble with the file itself is a Failure whose id is `name`."""
    try:
        yield from _table(path, name, columns) if ending(path) in TABLE_ENDINGS else _single(path, name)
    except InputError as error:
        yield Failure(name, str(error))


def _single(path: Path, name: str) -> Iterator[Passage | Failure]:
    kind = ending(path)
    if kind not in _READERS:
        raise InputError(f"{path} is not a kind of file that can be read. {_KINDS}")
    try:
        fields = _READERS[kind](path)
    except InputError:
        raise
    except Exception as error:  # each library fails in its own ways on a damaged or locked file
        raise InputError(f"{path} cannot be read as a {kind} file: {error}") from error
    document = passage_of(fields | {"date": None}, name)
    scanned = ", ".join(map(str, fields.get("scanned", ())))
    if not document.text.strip():
        raise InputError(f"{path} has no text." + " It is a scan: run OCR on it first." * bool(scanned))
    try:
        date = read_date(fields.get("date"))
    except InputError as error:
        date = None
        yield Failure(name, f"{path} was read without its date. {error}")
    yield replace(document, text=document.text.rstrip(), date=date, page=1 if kind == ".pdf" else None)
    if scanned:
        yield Failure(name, f"These pages of {path} are pictures with no text, and were not read: {scanned}.")


def _table(path: Path, name: str, columns: Mapping[str, str]) -> Iterator[Passage | Failure]:
    def rows() -> Iterator[Row | Failure]:
        return read_roles(path, DOCUMENT_ROLES, columns, required=["text"])

    @cache
    def day_first() -> bool | None:
        return day_comes_first(row.get("date") for row in rows() if isinstance(row, dict))

    for number, row in enumerate(rows(), 1):
        place = f"{name}:{number}"
        if isinstance(row, Failure):
            yield Failure(place, row.failure)
            continue
        try:
            try:
                document = passage_of(row, place)
            except AmbiguousDateError:
                document = passage_of(row, place, day_first())
        except InputError as error:
            yield Failure(place, str(error))
        else:
            yield document if document.text.strip() else Failure(place, "The row has no text.")
