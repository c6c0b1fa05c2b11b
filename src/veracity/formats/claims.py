"""Claims from a file or from Python values. Only the columns with a role are read, so gold labels stay behind."""

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from veracity.formats.cells import cell_id, cell_text, cell_value
from veracity.formats.columns import Roles
from veracity.formats.files import ending, open_text
from veracity.formats.passages import passages_from, role_fields
from veracity.formats.tables import read_roles
from veracity.records.claims import Claim
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure, Row

CLAIM_ROLES: Roles = {
    "claim": ("claim", "claim text", "statement", "claims", "assertion", "hypothesis", "text", "sentence"),
    "id": ("id", "claim id", "uid", "statement id"),
    "evidence": ("evidence", "evidence text", "evidences", "passages", "premise"),
    "program": ("program",),
}


def read_claims(path: Path, columns: Mapping[str, str] = {}) -> Iterator[Claim | Failure]:
    """One item for each row. A bad path, an empty file or a missing column raises InputError at the call."""
    rows = _lines(path) if ending(path) == ".txt" else read_roles(path, CLAIM_ROLES, columns, required=["claim"])
    first = next(rows, None)
    if first is None:
        raise InputError(f"{path} has no claims.")
    numbered = enumerate(chain([first], rows), 1)
    return (row if isinstance(row, Failure) else _claim(row, number) for number, row in numbered)


def claim_from(value: str | Mapping[str, Any] | Claim, number: int) -> Claim | Failure:
    """`number` counts from 1, and serves as the id where the value has none."""
    if isinstance(value, Claim):
        return value
    if isinstance(value, str):
        return _claim({"claim": value}, number)
    if isinstance(value, Mapping):
        return _claim(role_fields(value, CLAIM_ROLES), number)
    return Failure(str(number), f"A claim must be text, or an object with a 'claim' field, but found {value!r:.60}.")


def _lines(path: Path) -> Iterator[Row | Failure]:
    with open_text(path) as stream:
        yield from ({"claim": line} for line in stream if line.strip())


def _claim(fields: Row, number: int) -> Claim | Failure:
    name = str(number)
    try:
        name = cell_id(fields.get("id")) or name
        if not (text := cell_text(fields.get("claim")).strip()):
            raise InputError("The row has no claim.")
        return Claim(name, text, _evidence(fields.get("evidence")), cell_text(fields.get("program")).strip() or None)
    except InputError as error:
        return Failure(name, str(error))


def _evidence(value: Any) -> tuple[Passage, ...] | None:
    if value is None or value != value:  # NaN is how pandas writes an empty cell
        return None
    value = cell_value(value)
    pieces = value if isinstance(value, list | tuple) else [value]
    return tuple(passage for piece in pieces for passage in passages_from(piece) if passage.text.strip())
