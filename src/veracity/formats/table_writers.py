"""Writing a table as CSV, xlsx or Parquet, a block of rows at a time."""

import codecs
from pathlib import Path
from typing import TYPE_CHECKING, Any

from veracity.formats.cells import CONTINUED, defuse
from veracity.formats.staged_table import Column, StagedTable
from veracity.records.errors import InputError

if TYPE_CHECKING:
    import polars

SHEET_ROWS = 1_048_575  # below the header
_SHEET_COLUMNS = 16_384
_CELL_LIMIT = 32_767  # in UTF-16 units, of which one character may take two
_ROW_GROUP = 10_000  # rows that a Parquet writer holds in memory


def _write_csv(table: StagedTable, path: Path) -> None:
    import polars

    columns = table.filled_columns
    schema = {defuse(name): _type(column) for name, column in columns.items()}
    # With all text quoted, a spreadsheet that splits at semicolons cannot find a formula inside a cell.
    style: dict[str, Any] = {"quote_style": "non_numeric", "line_terminator": "\r\n"}
    with path.open("wb") as stream:
        stream.write(codecs.BOM_UTF8)  # without the mark, Excel misreads all but ASCII
        polars.DataFrame(schema=schema).write_csv(stream, **style)
        for block in table.blocks():
            cells = [
                [defuse(cell) if type(cell) is str else cell for cell in block[name]]
                if str in column.kinds
                else block[name]
                for name, column in columns.items()
            ]
            polars.DataFrame(cells, schema, strict=False, orient="col").write_csv(stream, include_header=False, **style)


def _write_parquet(table: StagedTable, path: Path) -> None:
    import polars
    from polars.io.plugins import register_io_source

    schema = {name: _type(column) for name, column in table.columns.items()}
    frames = (polars.DataFrame(block, schema, strict=False) for block in table.blocks())
    try:
        with path.open("wb") as stream:
            register_io_source(lambda *_: frames, schema=schema).sink_parquet(stream, row_group_size=_ROW_GROUP)
    except polars.exceptions.ComputeError as error:  # as which a full disk arrives
        raise OSError(str(error)) from error


def _type(column: Column) -> "type[polars.DataType]":
    import polars

    for allowed, chosen in (({bool}, polars.Boolean), ({int}, polars.Int64), ({int, float}, polars.Float64)):
        if column.kinds and column.kinds <= allowed:
            return chosen
    return polars.String


def _write_xlsx(table: StagedTable, path: Path) -> None:
    import xlsxwriter

    piece = _CELL_LIMIT // 2
    longest = {name: column.longest for name, column in table.filled_columns.items()}
    # Each column is a name and which piece of its values it holds.
    columns = [(name, 0) for name in longest]
    columns += [(name, at // piece) for name in longest for at in range(piece, longest[name], piece)]
    if len(columns) > _SHEET_COLUMNS:
        raise InputError("The rows are too large for a sheet. Use .csv, .parquet or .jsonl.")
    rows = (row for block in table.blocks() for row in zip(*(block[name] for name, _ in columns), strict=True))
    try:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
        sheet, bold = book.add_worksheet("Results"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, len(columns) - 1)
        for at, (name, part) in enumerate(columns):
            sheet.set_column(at, at, min(60, max(len(name), longest[name]) + 4))
            sheet.write_string(0, at, name + CONTINUED.format(part) if part else name, bold)
        for number, row in enumerate(rows, 1):
            for at, (value, (_, part)) in enumerate(zip(row, columns, strict=True)):
                if isinstance(value, str):
                    _write_text(sheet, number, at, value[part * piece : (part + 1) * piece])
                elif value is not None and not part:
                    sheet.write(number, at, value)
        book.close()  # not on an interrupt, which would then wait for a draft to be compressed
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from error


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


TABLE_WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".parquet": _write_parquet}
