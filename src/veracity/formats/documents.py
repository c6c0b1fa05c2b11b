"""Documents from files and folders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from veracity.formats import prose
from veracity.formats.columns import first_named
from veracity.formats.dates import AmbiguousDateError, day_comes_first, read_date
from veracity.formats.files import ending, require_file, walk
from veracity.formats.passages import DOCUMENT_ROLES, REVIEW_ROLES, passage_from, passage_of
from veracity.formats.review_files import around_claims, is_review_file, json_reviews, page_reviews, review_with_article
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
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
REVIEW_ENDINGS = (".html", ".htm", ".jsonld", *TABLE_ENDINGS)  # of files that may hold fact-checks
DOCUMENT_ENDINGS = (*_READERS, *TABLE_ENDINGS, ".jsonld")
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
    kind = ending(path)
    try:
        if kind == ".jsonld" or (kind in _JSON_ENDINGS and is_review_file(path)):
            yield from json_reviews(path, name)
        else:
            yield from _table(path, name, columns) if kind in TABLE_ENDINGS else _single(path, name)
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
    scripts = [script for script in fields.get("scripts", ()) if "ClaimReview" in script]
    if not document.text.strip() and not scripts:
        raise InputError(f"{path} has no text." + " It is a scan: run OCR on it first." * bool(scanned))
    try:
        date = read_date(fields.get("date"))
    except InputError as error:
        date = None
        yield Failure(name, f"{path} was read without its date. {error}")
    document = replace(document, text=document.text.rstrip(), date=date, page=1 if kind == ".pdf" else None)
    reviews = list(page_reviews(document, scripts))
    claims = [each.text for each in reviews if isinstance(each, Passage)]
    yield from around_claims(document, claims) if reviews else [document]
    yield from reviews
    if scanned:
        yield Failure(name, f"These pages of {path} are pictures with no text, and were not read: {scanned}.")


def _table(path: Path, name: str, columns: Mapping[str, str]) -> Iterator[Passage | Failure]:
    review_columns = _review_columns(path, columns)

    def rows() -> Iterator[Row | Failure]:
        if review_columns is not None:
            return read_roles(path, REVIEW_ROLES, review_columns, required=["claim", "rating"])
        return read_roles(path, DOCUMENT_ROLES, columns, required=["text"])

    def documents(row: Row, place: str, day_first: bool | None = None) -> list[Passage]:
        if review_columns is not None and (row.get("claim") or not row.get("text")):
            return review_with_article(row, place, day_first)
        return [passage_of(row, place, day_first)]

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
                found = documents(row, place)
            except AmbiguousDateError:
                found = documents(row, place, day_first())
        except InputError as error:
            yield Failure(place, str(error))
        else:
            yield from (each if each.text.strip() else Failure(place, "The row has no text.") for each in found)


def _review_columns(path: Path, columns: Mapping[str, str]) -> Mapping[str, str] | None:
    """The user's choice of columns, if the table is one of fact-checks: it has a claim and a rating."""
    if columns.keys() - DOCUMENT_ROLES.keys():
        return columns
    # Calling the column of claims the text does not make them true.
    if "text" in columns and first_named([columns["text"]], REVIEW_ROLES["claim"]):
        columns = {"claim" if role == "text" else role: column for role, column in columns.items()}
    try:
        read_roles(path, REVIEW_ROLES, columns, required=["claim", "rating"])
    except InputError:
        return None
    return columns
