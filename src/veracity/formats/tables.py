"""The rows of a table in any format, as a stream."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from veracity.formats.columns import OPTION, Roles, find_columns, names_for
from veracity.formats.files import ending, read_bytes, require_file
from veracity.formats.grids import csv_rows, workbook_rows
from veracity.formats.json_rows import json_rows
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson", ".json")
PEEK = 1000  # JSON rows may leave fields out, so the columns are those of this many rows
_PARQUET_ROWS = 100_000


def read_rows(path: Path, expected: Collection[str] = ()) -> Iterator[Row | Failure]:
    """Each row under the file's own column names, or a Failure whose id is the row's number.

    `expected` are names of which the header should have one: they tell it from a title, and its sheet from notes.
    CSV cells are text and empty cells None; `formats.cells` turns any format's value into text, an id or a list.
    A file that cannot be read or has no rows is an InputError.
    """
    rows = plain_rows(path, expected)
    first = next(rows, None)
    if first is None:
        raise InputError(f"{path} has no rows.")
    numbered = enumerate(chain([first], rows), 1)
    return (Failure(str(number), row) if isinstance(row, str) else row for number, row in numbered)


def plain_rows(path: Path, expected: Collection[str]) -> Iterator[Row | str]:
    """Each row, or what is wrong with it."""
    require_file(path)
    match ending(path):
        case ".csv" | ".tsv":
            return csv_rows(path, expected)
        case ".xlsx":
            return workbook_rows(path, expected)
        case ".parquet":
            return _parquet_rows(path)
        case ".jsonl" | ".ndjson" | ".json":
            return json_rows(path)
    raise InputError(f"{path} is not a table: its name should end in {', '.join(TABLE_ENDINGS)}.")


def read_roles(
    path: Path, roles: Roles, chosen: Mapping[str, str] = {}, required: Collection[str] = (), option: str = OPTION
) -> Iterator[Row | Failure]:
    """Like `read_rows`, but each row holds only the columns that have a role, under the role's name."""
    rows = read_rows(path, [name for role in required for name in names_for(role, roles, chosen)])
    top = list(islice(rows, PEEK))
    seen = {name: None for row in top if isinstance(row, dict) for name in row}
    if not seen and isinstance(top[0], Failure):
        raise InputError(f"{path} has no row that can be read. {top[0].failure}")
    columns = find_columns(seen, roles, chosen, required, path, option)

    def by_role(row: Row | Failure) -> Row | Failure:
        if isinstance(row, Failure):
            return row
        if not row.keys() <= seen.keys():
            vacant = {role: names for role, names in roles.items() if role not in columns}
            columns.update(find_columns([name for name in row if name not in seen], vacant))
            seen.update(dict.fromkeys(row))
        return {role: row.get(name) for role, name in columns.items()}

    return map(by_role, chain(top, rows))


def frame_rows(source: Any) -> Any:
    """The rows of a polars or pandas data frame. Anything else is given back."""
    if hasattr(source, "iter_rows"):
        return source.iter_rows(named=True)
    return source.to_dict("records") if hasattr(source, "itertuples") else source


def _parquet_rows(path: Path) -> Iterator[Row | str]:
    import polars

    try:
        table = polars.scan_parquet(read_bytes(path) if path.suffix.lower() == ".gz" else path, glob=False)
        # Polars' own batches read ahead of a slow consumer, up to the whole file.
        for start in range(0, table.select(polars.len()).collect().item(), _PARQUET_ROWS):
            yield from table.slice(start, _PARQUET_ROWS).collect().iter_rows(named=True)
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {str(error).splitlines()[0]}.") from error
