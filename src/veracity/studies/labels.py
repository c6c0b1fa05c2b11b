"""Predictions, and the tables and spellings that they share with gold labels."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

from veracity.formats.cells import cell_id, cell_text, cell_value
from veracity.formats.claims import CLAIM_ROLES
from veracity.formats.columns import find_columns, plain_name
from veracity.formats.labels import label_key, plain_label
from veracity.formats.tables import read_rows
from veracity.records.claims import Verdict
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row, to_row

T = TypeVar("T")
Rows = str | os.PathLike[str] | Iterable[Any]  # a table's path, or mappings or records such as Check

_SPELLINGS = {
    Verdict.SUPPORTED: ("supports", "support"),
    Verdict.REFUTED: ("refutes", "refute", "contradict", "contradicts", "contradicted"),
    Verdict.CONFLICTING: ("disputed", "conflicting evidence"),
    Verdict.NOT_ENOUGH_EVIDENCE: ("nei", "not enough info", "not enough information", "no info"),
    "not_supported": ("unsupported", "not supports"),
}
_KNOWN = {plain_name(other): str(label) for label, others in _SPELLINGS.items() for other in (label, *others)}
_PREDICTED_NAMES = ("verdict", "prediction", "predicted", "predicted label", "label")


class Spelling:
    """Gives the one spelling of a label. `aliases` are the user's own, as {"true": "supported"}."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._first: dict[str, str] = {}  # by the key that all spellings of a label share
        self._seen: dict[str, str] = {}
        meant = [self._usual(label) for label in aliases.values()]
        self._aliases = dict(zip(map(self._usual, aliases), meant, strict=True))

    def __call__(self, value: Any) -> str:
        if (text := cell_text(value)) not in self._seen:
            label = self._usual(text)
            self._seen[text] = self._aliases.get(label, label)
        return self._seen[text]

    def _usual(self, text: str) -> str:
        label = re.sub(r" |(?<=[^\W\d])-(?=[^\W\d])", "_", plain_label(text))
        return _KNOWN.get(label.replace("_", "")) or self._first.setdefault(label_key(text), label)


@dataclass(frozen=True, slots=True)
class Prediction:
    label: str  # empty where the row failed
    confidence: float | None
    probabilities: dict[str, float]


class Table:
    """The cells of the `wanted` columns. The rest, such as evidence, is not kept in memory."""

    def __init__(self, source: Rows, described: str, wanted: Iterable[str | None], id_column: str | None) -> None:
        id_names = [*([id_column] if id_column else []), *CLAIM_ROLES["id"]]
        names = [*id_names, *filter(None, wanted)]
        if isinstance(source, str | os.PathLike):
            self.name = str(source)
            rows: Iterable[Any] = read_rows(Path(source), names)
        else:
            self.name = described
            rows = (to_row(row) if is_dataclass(row) else row for row in source)
        kept = set(map(plain_name, names))
        self.columns: dict[str, None] = {}
        self.rows: dict[int, Row] = {}
        self.unreadable: list[Failure] = []
        for number, row in enumerate(rows, 1):
            if isinstance(row, Failure):
                self.unreadable.append(row)
            elif isinstance(row, Mapping):
                self.columns |= dict.fromkeys(map(str, row))
                self.rows[number] = {str(key): cell for key, cell in row.items() if plain_name(str(key)) in kept}
            else:
                raise InputError(f"{self.name}, row {number}: expected named fields, but found {row!r:.60}.")
        if not self.rows:
            cause = f" that can be read. {self.unreadable[0].failure}" if self.unreadable else "."
            raise InputError(f"{self.name} has no rows{cause}")
        self.id_column = self.column(id_names)

    def __len__(self) -> int:
        return len(self.rows) + len(self.unreadable)

    def column(self, names: Sequence[str]) -> str | None:
        return find_columns(self.columns, {"any": names}).get("any")

    def required(self, role: str, names: Sequence[str], chosen: str | None, option: str) -> str:
        choice = {role: chosen} if chosen else {}
        return find_columns(self.columns, {role: names}, choice, [role], self.name, option)[role]

    def by_id(self, read: Callable[[Row], T], shared: Collection[str] = (), prefix: str = "") -> dict[str, T]:
        return self.by_key(lambda key, row: read(row), shared, prefix)

    def by_key(self, read: Callable[[str, Row], T], shared: Collection[str] = (), prefix: str = "") -> dict[str, T]:
        """A row without an id goes by its number, as it does in a command's output. `shared` ids may repeat."""
        found: dict[str, T] = {}
        keys, text = Keys(shared), self.column(["text"]) or ""
        for number, row in self.rows.items():
            try:
                key = keys(cell_id(row.get(self.id_column or "")) or f"{prefix}{number}", row.get(text))
                if key in found:
                    raise InputError(f"The id {key!r:.60} appears twice, so rows cannot be matched by it.")
                found[key] = read(key, row)
            except InputError as error:
                raise InputError(f"{self.name}, row {number}: {error}") from None
        return found


class Keys:
    """Gives each row its id as a key. Posts that share an id are told apart by their text, and then by their turn."""

    def __init__(self, shared: Collection[str]) -> None:
        self._shared = shared
        self._turns: Counter[str] = Counter()

    def __call__(self, name: str, text: Any) -> str:
        if name not in self._shared:
            return name
        key = " ".join([f"{name}:", *cell_text(text).split()])
        self._turns[key] += 1
        return key if self._turns[key] == 1 else f"{key} ({self._turns[key]})"


def prediction_table(source: Rows, column: str | None, id_column: str | None, confidence_column: str | None) -> Table:
    wanted = [column, *_PREDICTED_NAMES, confidence_column, "confidence", "probabilities", "failure", "text"]
    wanted += ["error", "findings", "summary"]  # of a comparison
    wanted += ["matches"]
    return Table(source, "The list of predictions", wanted, id_column)


def read_predictions(
    table: Table, spell: Spelling, column: str | None, confidence_column: str | None, shared: Collection[str]
) -> dict[str, Prediction]:
    failure = table.column(["failure"]) or ""
    if all(row.get(failure) for row in table.rows.values()) and not table.column([column or "", *_PREDICTED_NAMES]):
        return table.by_id(lambda row: Prediction("", None, {}), shared)
    label = table.required("verdict or label", _PREDICTED_NAMES, column, "--column")
    # A row's confidence is about its verdict or label, not about another of its columns.
    usual = label == table.column(_PREDICTED_NAMES)
    confidence = table.column(["confidence"] if usual else []) or ""
    probabilities = table.column(["probabilities"] if usual else []) or ""
    if confidence_column:
        confidence = table.required("confidence", (), confidence_column, "--confidence-column")

    def read(row: Row) -> Prediction:
        predicted = spell(row.get(label))
        if not predicted or cell_text(row.get(failure)).strip():
            return Prediction("", None, {})
        listed = cell_value(row.get(probabilities))
        chances: dict[str, float] = {}
        for name, chance in listed.items() if isinstance(listed, Mapping) else ():
            chances[spell(name)] = chances.get(spell(name), 0) + (_probability(chance) or 0)
        stated = _probability(row.get(confidence))
        return Prediction(predicted, chances.get(predicted) if stated is None else stated, chances)

    return table.by_id(read, shared)


def _probability(value: Any) -> float | None:
    if isinstance(value, float) and 0 <= value <= 1:
        return value
    if not (text := cell_text(value).strip()):
        return None
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not -1e-6 <= number <= 1 + 1e-6:
        raise InputError(f"A confidence or probability must lie between 0 and 1, or end in %, but found {text!r:.40}.")
    return number
