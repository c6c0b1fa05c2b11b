"""What `compare` writes, and its gold, as labels, kinds of error and spans."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from veracity.formats.cells import cell_id, cell_text, cell_value
from veracity.formats.pair_labels import ERROR_COLUMNS, FAITHFUL, UNFAITHFUL, error_name, is_known, row_error
from veracity.formats.pairs import CORRECT, INCORRECT, PAIR_ROLES
from veracity.measure.resampling import Estimate, bootstrap
from veracity.measure.scores import Floats
from veracity.records.errors import InputError
from veracity.records.rows import Row
from veracity.records.summaries import Error
from veracity.studies.gold import Gold, GoldColumns, GoldSet, gold_tables
from veracity.studies.labels import Prediction, Rows, Spelling, Table
from veracity.studies.notes import listed

Spans = list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class SpanScores:
    """Over the characters of all summaries whose gold has spans."""

    rows: int
    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True, slots=True)
class SummaryGold(Gold):
    error: str  # empty where the row does not tell which
    spans: Spans | None


def is_comparison(table: Table) -> bool:
    return bool(table.column(["findings"]) and table.column(["error"]))


def read_summary_gold(source: Rows, predictions: Table, spell: Spelling, columns: GoldColumns) -> GoldSet:
    """Without a group, the summaries of one source are resampled together, since they are not independent."""
    compared = predictions.by_id(lambda row: cell_text(row.get("summary")).split())

    def rows_of(table: Table, prefix: str) -> Mapping[str, Gold]:
        table.id_column = table.column([columns.id] if columns.id else PAIR_ROLES["id"])
        error, spans = table.column(ERROR_COLUMNS) or "", table.column(["spans"]) or ""
        correct = table.column([INCORRECT]) and table.column([CORRECT])
        label = table.column(PAIR_ROLES["label"]) or ""
        if columns.label or not error:
            label = table.required("label", PAIR_ROLES["label"], columns.label, "--gold-column")
        by = table.required("by", (), columns.by, "--by") if columns.by else ""
        group = table.column(PAIR_ROLES["source"]) or ""
        if columns.group:
            group = table.required("group", (), columns.group, "--group")

        def read(key: str, row: Row) -> SummaryGold:
            kind = row_error(_kind(row.get(error), spell), _kind(row.get(label), spell, label))
            if correct and compared.get(key) == cell_text(row.get(correct)).split():
                kind = Error.NONE.value
            marked = _spans(row.get(spans))
            return SummaryGold(
                label=kind and (FAITHFUL if kind == Error.NONE else UNFAITHFUL),
                part=cell_text(row.get(by)).strip(),
                group=cell_id(row.get(group)),
                error="" if kind == UNFAITHFUL else kind,
                spans=marked if marked or (spans and kind == Error.NONE) else None,
            )

        return table.by_key(read, prefix=prefix)

    wanted = [*(name for role in ("source", "id", "error", "label") for name in PAIR_ROLES[role]), "spans", CORRECT]
    found = gold_tables(source, columns, wanted, rows_of)
    kinds = {row.error or UNFAITHFUL for row in found.rows.values() if isinstance(row, SummaryGold) and row.label}
    if Error.NONE not in kinds and not all(map(is_known, kinds)):
        raise InputError(
            f"The labels of {found.name} are {listed(sorted(kinds))}, and none means faithful. "
            "Say which does with --alias LABEL=faithful."
        )
    sources = {row.group for row in found.rows.values() if row.label}
    if not columns.group and sources - {""}:
        found.notes.append(f"Summaries of the same source are resampled together. Sources: {len(sources):,}.")
    return found


def by_label(predicted: Mapping[str, Prediction]) -> dict[str, Prediction]:
    """A comparison's probabilities are those of its errors."""

    def chances(of: dict[str, float]) -> dict[str, float]:
        return {FAITHFUL: of[Error.NONE], UNFAITHFUL: 1 - of[Error.NONE]} if Error.NONE in of else {}

    return {key: replace(row, probabilities=chances(row.probabilities)) for key, row in predicted.items()}


def by_error(table: Table, predicted: Mapping[str, Prediction], spell: Spelling) -> dict[str, Prediction]:
    errors = table.by_id(lambda row: _kind(row.get("error"), spell))
    return {
        key: Prediction(errors[key], row.probabilities.get(errors[key]), row.probabilities) if row.label else row
        for key, row in predicted.items()
    }


def gold_errors(truth: Mapping[str, Gold]) -> dict[str, Gold]:
    """The rows that tell their kind of error, unless none does, or they only name one other label."""
    kinds = {key: replace(row, label=row.error) for key, row in truth.items() if isinstance(row, SummaryGold)}
    named = {row.label for row in kinds.values()} - {"", Error.NONE}
    return {key: row for key, row in kinds.items() if row.label} if len(named) > 1 or named & set(Error) else {}


def span_scores(table: Table, truth: Mapping[str, Gold], resamples: int, seed: int) -> SpanScores | None:
    """A row that failed or is missing has marked nothing."""
    gold = {key: row.spans for key, row in truth.items() if isinstance(row, SummaryGold) and row.spans is not None}
    if not any(gold.values()):
        return None
    marked = table.by_id(lambda row: _spans(row.get("findings")))
    sums: dict[str | int, Floats] = {}  # by group; a row with none is its own
    for at, (key, spans) in enumerate(gold.items()):
        ours = marked.get(key, [])
        group = truth[key].group or at
        sums[group] = sums.get(group, 0) + np.array([_length(ours), _length(spans), _length(ours + spans)], dtype=float)
    lengths = np.array(list(sums.values()))

    def statistics(weights: Floats) -> Floats:
        ours, theirs, either = (weights @ lengths).T
        both = ours + theirs - either
        wholes = np.column_stack([ours, theirs, ours + theirs]).clip(1)
        return np.asarray(np.column_stack([both, both, 2 * both]) / wholes)

    return SpanScores(len(gold), *bootstrap(statistics, np.arange(len(lengths)), resamples, seed))


def _kind(cell: Any, spell: Spelling, column: str = "") -> str:
    return error_name(spell(error_name(cell, column)))


def _spans(cell: Any) -> Spans:
    spans = cell_value(cell)
    if isinstance(spans, str) and spans.lstrip().startswith("[["):
        spans = cell_value(f'{{"spans": {spans}}}')["spans"]
    if not isinstance(spans, list | tuple):
        spans = [spans] if isinstance(spans, Mapping) or cell_text(spans).strip() else []
    return [_span(span) for span in spans]


def _span(span: Any) -> tuple[int, int]:
    match span:
        case {"start": int(start), "end": int(end)} | [int(start), int(end)] if 0 <= start <= end:
            return start, end
    raise InputError(f'A span must be like {{"start": 4, "end": 9}} or [4, 9], but found {span!r:.60}.')


def _length(spans: Spans) -> int:
    """The characters that at least one span covers."""
    total = reached = 0
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total
