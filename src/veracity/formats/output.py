"""Writing rows to a file in the format that its ending names."""

import csv
import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from veracity.formats.cells import CONTINUED, defuse
from veracity.records.errors import InputError
from veracity.records.rows import Row

Html = Callable[[Iterable[Row]], Iterable[str]]

SHEET_ROWS = 1_048_575  # below the header
_SHEET_COLUMNS = 16_384
_CELL_LIMIT = 32_767  # in UTF-16 units, of which one character may take two


def check_output(path: Path, inputs: Iterable[Path] = (), html: Html | None = None, rows: int = 0) -> None:
    """Refuses, before any work is done, a path to which that many rows could not or should not be written."""
    endings = [".jsonl", *_TABLE_WRITERS, *[".html"] * (html is not None)]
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
    if path.suffix.lower() == ".xlsx" and rows > SHEET_ROWS:
        raise InputError(f"Cannot write {path}: a sheet holds {SHEET_ROWS:,} rows. Use .csv, .parquet or .jsonl.")


def write_rows(path: Path, rows: Iterable[Row], html: Html | None = None, scratch: Path | None = None) -> None:
    """Replaces `path` only once the file is whole. It is drafted beside it, or in `scratch` on the same disk."""
    check_output(path, html=html)
    kind, target = path.suffix.lower(), path.resolve()
    try:
        with TemporaryDirectory(prefix=".writing-", dir=scratch or target.parent) as folder:
            draft = Path(folder, "draft")
            if kind in _TABLE_WRITERS:
                table = _Table(rows, Path(folder, "rows"))
                check_output(path, rows=table.height)
                _TABLE_WRITERS[kind](table, draft)
            else:
                with _create(draft) as stream:
                    stream.writelines(html(rows) if html and kind == ".html" else map(json_line, rows))
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def json_line(row: Row) -> str:
    return json.dumps(row, ensure_ascii=False) + "\n"


def _create(path: Path, encoding: str = "utf-8") -> TextIO:
    return path.open("w", encoding=encoding, errors="backslashreplace", newline="")


class _Table:
    """Rows with lists and objects as JSON text, held on disk: the columns are known only after the last row."""

    def __init__(self, rows: Iterable[Row], path: Path) -> None:
        self.path, self.height = path, 0
        self.kinds: dict[str, set[type]] = {"id": {str}}
        self.longest: dict[str, int] = {}
        with _create(path) as stream:
            for row in rows:
                stream.write(json_line({name: self._cell(name, value) for name, value in row.items()}))
                self.height += 1
        # For a reader's eye: plain values first, then why a row failed, then the JSON.
        self.columns = sorted(self.kinds, key=lambda name: (bool(self.kinds[name] & {list, dict}), name == "failure"))

    def __iter__(self) -> Iterator[Row]:
        with self.path.open("rb") as stream:
            yield from map(json.loads, stream)

    def _cell(self, name: str, value: Any) -> Any:
        kinds = self.kinds.setdefault(name, set())
        if value is None:
            return None
        value = str(value) if name == "id" else value
        kinds.add(str if isinstance(value, str) else list if isinstance(value, tuple) else type(value))
        if isinstance(value, list | tuple | dict):
            value = json.dumps(value, ensure_ascii=False)
        if isinstance(value, str):
            value = value.encode(errors="backslashreplace").decode()
            self.longest[name] = max(self.longest.get(name, 0), len(value))
        return value


def _write_csv(table: _Table, path: Path) -> None:
    with _create(path, "utf-8-sig") as stream:  # without the mark, Excel misreads all but ASCII
        # With all text quoted, a spreadsheet that splits at semicolons cannot find a formula inside a cell.
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(defuse, table.columns))
        for row in table:
            writer.writerow(defuse(cell) if isinstance(cell, str) else cell for cell in map(row.get, table.columns))


def _write_xlsx(table: _Table, path: Path) -> None:
    import xlsxwriter

    piece = _CELL_LIMIT // 2
    # Each column is a name and which piece of its values it holds.
    columns = [(name, 0) for name in table.columns]
    columns += [(name, at // piece) for name in table.columns for at in range(piece, table.longest.get(name, 0), piece)]
    if len(columns) > _SHEET_COLUMNS:
        raise InputError("The rows are too large for a sheet. Use .csv, .parquet or .jsonl.")
    try:
        with xlsxwriter.Workbook(
            path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True, "nan_inf_to_errors": True}
        ) as book:
            sheet, bold = book.add_worksheet("Results"), book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, table.height, len(columns) - 1)
            for at, (name, part) in enumerate(columns):
                sheet.set_column(at, at, min(60, max(len(name), table.longest.get(name, 0)) + 4))
                sheet.write_string(0, at, name + CONTINUED.format(part) if part else name, bold)
            for number, row in enumerate(table, 1):
                for at, (name, part) in enumerate(columns):
                    if isinstance(value := row.get(name), str):
                        _write_text(sheet, number, at, value[part * piece : (part + 1) * piece])
                    elif value is not None and not part:
                        sheet.write(number, at, value)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from error


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


def _write_parquet(table: _Table, path: Path) -> None:
    import polars

    def column_type(kinds: set[type]) -> type[polars.DataType]:
        for allowed, chosen in (({bool}, polars.Boolean), ({int}, polars.Int64), ({int, float}, polars.Float64)):
            if kinds and kinds <= allowed:
                return chosen
        return polars.String

    schema = {name: column_type(table.kinds[name]) for name in table.columns}
    with table.path.open("rb") as stream:
        (polars.scan_ndjson(stream, schema=schema) if table.height else polars.LazyFrame(schema=schema)).sink_parquet(
            path
        )


_TABLE_WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".parquet": _write_parquet}
