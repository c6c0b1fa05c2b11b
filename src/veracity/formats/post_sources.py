"""The tables of posts in what a user hands over: files, folders, workbooks, or rows from Python."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from veracity.formats.columns import find_columns, first_named, listed, names_for
from veracity.formats.files import ending, require_file, text_lines, walk
from veracity.formats.grids import csv_rows, workbook_sheets
from veracity.formats.json_rows import json_values
from veracity.formats.post_table import POST_ROLES, Entry, PostTable
from veracity.formats.published import CLASS_FILE, SUMMARY_COLUMNS, headerless_table, recognised
from veracity.formats.tables import PEEK, TABLE_ENDINGS, frame_rows, plain_rows
from veracity.formats.threads.datasets import dataset_files, dataset_of, dataset_table
from veracity.formats.threads.exports import export_table
from veracity.formats.threads.platforms import export_of, read_export
from veracity.records.errors import InputError
from veracity.records.posts import Post
from veracity.records.rows import Failure

PostSource = str | os.PathLike[str] | Iterable[Any]
Opener = Callable[[], list[PostTable]]

POST_ENDINGS = (*TABLE_ENDINGS, ".txt")
_KINDS = f"Posts are read from {', '.join(POST_ENDINGS)}."
_ABOUT_THE_DATA = re.compile(rf"(readme|licen[cs]e)\b.*|{re.escape(CLASS_FILE)}", re.IGNORECASE)
_TOP = 50  # lines by which a file with no header is recognised


def find_tables(
    source: PostSource,
    chosen: Mapping[str, str],
    features: Sequence[str],
    note: Callable[[str], object],
    *,
    texts: bool,
    without: Path | None = None,
) -> list[Opener]:
    """For each file or data set, a function that opens it. `texts` tells whether strings in an iterable are texts.

    `without` is a file that holds no posts, though it may lie among them.
    """
    find_columns(chosen.values(), POST_ROLES, chosen)  # refuses an unknown role
    items = _items(source)
    top = list(islice(items, 1))
    if not (top and (isinstance(top[0], os.PathLike) or (isinstance(top[0], str) and not texts))):
        return [partial(_given, chain(top, items), chosen, features)]
    sources: dict[Path, list[Path]] = {}  # a file alone, or the folder of a data set and its files
    for file in post_files(chain(top, items), note, chosen):
        if folder := dataset_of(file):
            sources.setdefault(folder, []).append(file)
        elif not (without and file.samefile(without)):
            sources[file] = []
    if not (paths := list(sources)):
        raise InputError(f"{without} is given for the labels, so the posts must be in another file.")
    names = Counter(path.name for path in paths)
    prefixes = [f"{path.name if names[path.name] == 1 else path}:" for path in paths] if len(paths) > 1 else [""]

    def opened(path: Path, prefix: str) -> list[PostTable]:
        if sources[path]:
            return [dataset_table(path, sources[path])]
        if export := read_export(path, alone=len(paths) == 1):
            return [export_table(export, str(path), chosen, features, path, prefix)]
        return _opened(path, prefix, chosen)

    return [partial(opened, path, prefix) for path, prefix in zip(paths, prefixes, strict=True)]


def _items(source: Any) -> Iterator[Any]:
    if isinstance(source, str | os.PathLike):
        return iter([Path(source)])
    if isinstance(source, Mapping | Post):
        return iter([source])
    source = frame_rows(source)
    if not isinstance(source, Iterable):
        raise InputError(f"Posts must be given as paths or as rows, but found {source!r:.60}.")
    return iter(source)


def post_files(paths: Iterable[Any], note: Callable[[str], object], chosen: Mapping[str, str] = {}) -> list[Path]:
    """The files named, and those in the folders named, each once."""
    files: dict[Path, Path] = {}
    named: set[Path] = set()
    for given in paths:
        if not isinstance(given, str | os.PathLike):
            raise InputError(f"Give either paths or rows, but not both: found {given!r:.60} after a path.")
        path = Path(given)
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a text too long to be a name
            inside = {file: _holds_posts(file) for file in dataset_files(sorted(walk(path)))}
            if not (found := [file for file in inside if inside[file]]):
                raise InputError(f"The folder {path} has no file of posts. {_KINDS}")
            if others := [str(file.relative_to(path)) for file in inside if not inside[file]]:
                note(f"Not read as posts in {path}: {listed(others)}.")
        else:
            require_file(path)
            if ending(path) not in POST_ENDINGS:
                raise InputError(f"{path} is not a kind of file that can be read. {_KINDS}")
            found = dataset_files([path]) or [path]
            named.add(path.resolve())
        for file in found:
            files.setdefault(file.resolve(), file)
    if len(files) > 1:
        textless = [key for key, file in files.items() if key not in named and _lacks_text(file, chosen)]
        if 0 < len(textless) < len(files):
            skipped = [files.pop(key).name for key in textless]
            note(f"These files have no text column, and were not read: {listed(skipped)}.")
    # `folder/*.txt` takes in the list of classes too.
    return [file for file in files.values() if file.name != CLASS_FILE] or list(files.values())


def _holds_posts(file: Path) -> bool:
    return ending(file) in POST_ENDINGS and file.is_file() and not _ABOUT_THE_DATA.fullmatch(file.name)


def _lacks_text(file: Path, chosen: Mapping[str, str]) -> bool:
    """A damaged file does not count: it is refused when its turn comes."""
    try:
        if dataset_of(file) or read_export(file):
            return False
        if ending(file) == ".json" and not any(
            isinstance(top, dict | Failure) for top in islice(json_values(file), PEEK)
        ):
            return True
        return not any(
            first_named(table.columns, names_for("text", table.roles, chosen)) for table in _opened(file, "", chosen)
        )
    except InputError:
        return False


def _given(items: Iterator[Any], chosen: Mapping[str, str], features: Sequence[str]) -> list[PostTable]:
    top = list(islice(items, PEEK))
    if not export_of(top):
        return _given_rows(chain(top, items), chosen)
    rows = [*top, *items]
    export = export_of(rows)
    return [export_table(export, "The data", chosen, features)] if export else _given_rows(iter(rows), chosen)


def _given_rows(items: Iterator[Any], chosen: Mapping[str, str]) -> list[PostTable]:
    def entry(number: int, item: Any) -> Entry:
        if isinstance(item, str):
            return Post(str(number), item.strip())
        if isinstance(item, Mapping):
            return {str(name): cell for name, cell in item.items()}
        if isinstance(item, Post | Failure):
            return item
        return f"A post must be text, or an object with named fields, but found {item!r:.60}."

    table = PostTable("The data", (entry(number, item) for number, item in enumerate(items, 1)))
    table.peek()
    return [recognised(table, chosen)]


def _opened(path: Path, prefix: str, chosen: Mapping[str, str]) -> list[PostTable]:
    expected = [chosen["text"]] if "text" in chosen else [*POST_ROLES["text"], "clean title", *SUMMARY_COLUMNS]
    tables = []
    for table in _sheets(path, expected) if ending(path) == ".xlsx" else [_table(path, expected, chosen)]:
        table.prefix = prefix + f"{table.sheet}:" * bool(table.sheet)
        if top := table.peek():
            if not table.columns:
                raise InputError(f"{table.name} has no row that can be read. {top[0]}")
            tables.append(recognised(table, chosen))
    if not tables:
        raise InputError(f"{path} has no rows.")
    return tables


def _sheets(path: Path, expected: Sequence[str]) -> list[PostTable]:
    sheets, others = workbook_sheets(path, expected)
    notes = [f"These sheets of {path} are hidden or have no text column, and were not read: {listed(others)}."]
    notes = notes if others else []
    if len(sheets) == 1:
        return [PostTable(str(path), rows, path, notes=notes) for rows in sheets.values()]
    notes.append(f"These sheets of {path} have posts: {listed(list(sheets))}.")
    return [PostTable(f"{path}, sheet {name!r}", rows, path, name, notes=[*notes]) for name, rows in sheets.items()]


def _table(path: Path, expected: Sequence[str], chosen: Mapping[str, str]) -> PostTable:
    top = list(islice(text_lines(path), _TOP)) if ending(path) in (".txt", ".tsv") else []
    if table := headerless_table(path, top):
        return table
    if ending(path) != ".txt":
        return PostTable(str(path), plain_rows(path, expected), path)
    if "text" in chosen or any(_is_header(line, expected) for line in top[:5]):
        return PostTable(str(path), csv_rows(path, expected), path)
    return PostTable(str(path), ({"text": line} for line in text_lines(path)), path)


def _is_header(line: str, expected: Sequence[str]) -> bool:
    """A spreadsheet saves a table with tabs as .txt."""
    cells = re.split(r"[\t,;|]", line)
    others = [*POST_ROLES["id"], *POST_ROLES["label"]]
    return bool(first_named(cells, expected) and ("\t" in line or first_named(cells, others)))
