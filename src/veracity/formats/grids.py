"""CSV files and workbooks: finding the table among the cells that people save."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, tee, zip_longest
from pathlib import Path
from typing import Any

from veracity.formats.cells import CONTINUED, EXACT_NUMBERS, undo_defuse
from veracity.formats.columns import plain_name
from veracity.formats.files import open_text, read_bytes
from veracity.records.errors import InputError
from veracity.records.rows import Row

Cells = list[Any]  # None for an empty cell, and none of those at the end

_TOP = 50  # rows among which the header is sought
_TRAIL = 100  # lines are let go this many at a time, which is quicker than one by one
_ONE_COLUMN = "\x1f"  # a separator that text does not hold
_SEPARATORS = (",", "\t", ";", "|")
_SPACE_AFTER_QUOTE = re.compile(r"""(?<=[^",;\t|])((?:"")*") +$""")
_KEY = re.compile(r"([a-z]+[ _])?(id|label) *", re.IGNORECASE)
_NUMBER = re.compile(r"[\d.,:/ -]+")

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def csv_rows(path: Path, expected: Collection[str]) -> Iterator[Row | str]:
    """Each row, or what is wrong with it."""
    with open_text(path) as stream:
        top = list(islice(stream, 4 * _TOP))
        separator = _separator(top, expected)
        yield from _named(_split(chain(top, stream), separator), expected, path, ragged=False)


def workbook_rows(path: Path, expected: Collection[str]) -> Iterator[Row | str]:
    """The rows of the sheet that has an expected column, or else of the largest."""
    sheets, _ = workbook_sheets(path, expected)
    if len(sheets) > 1:
        names = ", ".join(map(repr, sheets))
        raise InputError(f"{path} has several sheets that could be the table: {names}. Save each as its own file.")
    return chain.from_iterable(sheets.values())


def workbook_sheets(path: Path, expected: Collection[str]) -> tuple[dict[str, Iterator[Row | str]], list[str]]:
    """The rows of each visible sheet that has an expected column, or else of the largest; and the others' names."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        hidden = [sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible]
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.name not in hidden
        ]
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}.") from error

    def grid(sheet: Any) -> Iterator[Cells]:
        return filter(None, map(_sheet_cells, sheet.iter_rows()))

    sheets = [sheet for sheet in sheets if sheet.height]
    fitting = [sheet for sheet in sheets if _header(list(islice(grid(sheet), _TOP)), expected)[1]]
    fitting = fitting or sorted(sheets, key=lambda sheet: -sheet.height * sheet.width)[:1]
    tables = {sheet.name: _rejoined(_named(grid(sheet), expected, path, ragged=True)) for sheet in fitting}
    return tables, [sheet.name for sheet in sheets if sheet.name not in tables] + hidden


def _sheet_cells(cells: Cells) -> Cells:
    for at, cell in enumerate(cells):
        if isinstance(cell, str):
            if not cell or cell.isspace():
                cells[at] = None
        elif isinstance(cell, float) and cell.is_integer() and abs(cell) < EXACT_NUMBERS:
            cells[at] = int(cell)
    return _trimmed(cells)


def _rejoined(rows: Iterator[Row | str]) -> Iterator[Row | str]:
    continued = None
    for row in rows:
        if isinstance(row, dict):
            if continued is None:
                continued = [name for name in row if name + CONTINUED.format(1) in row]
            for name in continued:
                pieces = [row[name]]
                while (column := name + CONTINUED.format(len(pieces))) in row:
                    pieces.append(row.pop(column))
                if any(pieces[1:]):
                    row[name] = "".join(str(piece or "") for piece in pieces)
        yield row


def _trimmed(cells: Cells) -> Cells:
    while cells and cells[-1] is None:
        cells.pop()
    return cells


def _separator(top: list[str], expected: Collection[str]) -> str:
    """The one that reveals an expected column, or else splits the header and most rows alike."""

    def fit(separator: str) -> tuple[int, ...]:
        rows = [cells for cells in islice(_split(top, separator), _TOP) if isinstance(cells, list)]
        if not rows:
            return ()
        at, named = _header(rows, expected)
        width = len(rows[at])
        clean = not any(other in (cell or "") for cell in rows[at] for other in _SEPARATORS)
        return named, width > 1, clean, sum(len(cells) == width for cells in rows[at:]), width

    return max((_ONE_COLUMN, *_SEPARATORS), key=fit)


def _split(source: Iterable[str], separator: str) -> Iterator[Cells | str]:
    """The cells of each row that has any. After a stray quote, the lines that it swallowed are read again."""
    lines: Iterator[str] = (_closed(line) if line[-2:] == " \n" else line for line in source)
    before = 0  # the lines that earlier readers took
    while True:
        ahead, lines = tee(lines)  # `lines` trails behind, at the start of a recent row
        reader = csv.reader(ahead, delimiter=separator, skipinitialspace=True, strict=True)
        read = dropped = 0
        try:
            for cells in reader:
                read = reader.line_num
                if read - dropped > _TRAIL:
                    deque(islice(lines, read - dropped), maxlen=0)
                    dropped = read
                if filled := _text_cells(cells):
                    yield filled
            return
        except csv.Error:
            line = next(islice(lines, read - dropped, None))
            before += read + 1
        if separator not in ("\t", _ONE_COLUMN):
            yield f"Line {before} has a quotation mark that is not closed, or not doubled inside a quoted cell."
        elif filled := _text_cells(line.rstrip("\n").split(separator)):  # such files often have no quoting at all
            yield filled


def _closed(line: str) -> str:
    """Without the spaces after a closing quote at its end."""
    return _SPACE_AFTER_QUOTE.sub(r"\1", line) if line.rstrip().endswith('"') else line


def _text_cells(cells: Cells) -> Cells:
    for cell in cells:
        if cell < "(" or cell.isspace():  # one quick test for all that is empty, blank or starts with an apostrophe
            return _trimmed([undo_defuse(cell) if cell.strip() else None for cell in cells])
    return cells


def _header(rows: Sequence[Cells], expected: Collection[str]) -> tuple[int, bool]:
    """Which row is the header, and whether it has an expected name."""
    if not rows:
        return 0, False
    filled = [sum(cell is not None for cell in cells) for cells in rows]
    wanted = {plain_name(name) for name in expected}
    usual = max(Counter(filled).items(), key=lambda pair: (pair[1], pair[0]))[0]
    # pandas leaves the first column, its index, without a name.
    first_full = next(at for at, count in enumerate(filled) if count + (rows[at][0] is None and count > 1) >= usual)

    def is_header(at: int) -> bool:
        names = [(column, cell) for column, cell in enumerate(rows[at]) if cell is not None]
        hits = [(column, cell) for column, cell in names if len(str(cell)) < 200 and plain_name(str(cell)) in wanted]
        if not hits or at <= first_full:
            return bool(hits)
        # Further down, "text" may be a mere value: one that stands beside numbers, or comes again in its column.
        others = (*rows[:at], *rows[at + 1 :])
        repeated = any(cells[column : column + 1] == [cell] for column, cell in hits for cells in others)
        return not repeated and not any(_NUMBER.fullmatch(str(cell)) for _, cell in names)

    if named := [at for at in range(min(len(rows), first_full + 10)) if is_header(at)]:
        # "Title, Our export" above a table of two columns is as full as its header.
        return max(named, key=lambda at: (filled[at], any(_KEY.fullmatch(str(cell)) for cell in rows[at]))), True
    return first_full, False


def _named(grid: Iterator[Cells | str], expected: Collection[str], path: Path, *, ragged: bool) -> Iterator[Row | str]:
    top = list(islice(grid, _TOP))
    readable = [at for at, cells in enumerate(top) if isinstance(cells, list)]
    if not readable:
        if top:
            raise InputError(f"{path} has no header. {top[0]}")
        return
    at = readable[_header([list(top[at]) for at in readable], expected)[0]]
    names = _column_names(list(top[at]), expected, path)
    width = len(names)
    for cells in chain(top[at + 1 :], grid):
        if isinstance(cells, str):
            yield cells
        elif len(cells) <= width:
            yield dict(zip_longest(names, cells))
        elif not ragged:
            yield (
                f"The row that starts {cells[0]!r:.40} has {len(cells)} cells, but the header has {len(names)}. "
                "Put quotes around text that holds the separator."
            )
        else:
            yield dict(zip(names, cells, strict=False))


def _column_names(header: Cells, expected: Collection[str], path: Path) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = f"column {number}" if cell is None else str(cell).strip()
        if name in names and plain_name(name) in map(plain_name, expected):
            raise InputError(f"{path} has two columns named {name!r}. Rename one.")
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)
