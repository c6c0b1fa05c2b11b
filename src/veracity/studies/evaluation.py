"""Scores a command's output against gold rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from veracity.measure import scores
from veracity.measure.resampling import Estimate, bootstrap, swap_test
from veracity.measure.scores import Codes, Floats
from veracity.records.claims import Verdict
from veracity.records.errors import InputError
from veracity.studies.labels import Gold, Prediction, Rows, Spelling, Table, read_gold, read_predictions

NO_PREDICTION = "(no prediction)"
MOST_VALUES = 200  # of labels, and of a breakdown's column
RESAMPLES = range(100, 100_001)

_METRICS = {"accuracy": scores.accuracy, "macro_f1": scores.macro_f1, "balanced_accuracy": scores.balanced_accuracy}


@dataclass(frozen=True, slots=True)
class Difference:
    """This run minus the other, on the same rows."""

    other: float
    difference: Estimate
    p: float


@dataclass(frozen=True, slots=True)
class Scores:
    rows: int
    accuracy: Estimate
    macro_f1: Estimate
    balanced_accuracy: Estimate
    calibration_error: Estimate | None  # of the stated confidence
    two_way_calibration_error: Estimate | None  # of the probability of X, where the gold is X or not_X
    comparison: dict[str, Difference]  # by metric; empty without another run


@dataclass(frozen=True, slots=True)
class ClassScores:
    precision: float
    recall: float
    f1: float
    rows: int


@dataclass(frozen=True, slots=True)
class Evaluation(Scores):
    """Figures are fractions. Rows that failed or are missing count as wrong."""

    classes: dict[str, ClassScores]
    confusion: dict[str, dict[str, int]]  # by gold label, then by prediction
    by: str | None
    breakdown: dict[str, Scores]
    failed: tuple[str, ...]  # ids
    missing: tuple[str, ...]
    notes: tuple[str, ...]
    resamples: int
    seed: int


@dataclass(frozen=True, slots=True)
class _Run:
    """Predictions in the order of the gold rows."""

    labels: list[str]
    confidences: dict[str, Floats]  # by the name of their calibration error; NaN where a row has none
    failed: tuple[str, ...]
    missing: tuple[str, ...]
    notes: list[str]


def evaluate(
    predictions: Rows,
    gold: Rows,
    *,
    by: str | None = None,
    against: Rows | None = None,
    group: str | None = None,
    column: str | None = None,
    gold_column: str | None = None,
    id_column: str | None = None,
    confidence_column: str | None = None,
    aliases: Mapping[str, str] = {},
    resamples: int = 1000,
    seed: int = 0,
) -> Evaluation:
    """Each of `predictions`, `gold` and `against` is the path of a table, or its rows.

    `by` and `group` name gold columns: one to break the figures down by, and one whose rows are resampled together.
    """
    if resamples not in RESAMPLES or seed < 0:
        raise InputError(f"Give {RESAMPLES[0]} to {RESAMPLES[-1]:,} resamples, and a seed that is not negative.")
    spell = Spelling(aliases)
    gold_table, every_row = read_gold(gold, spell, gold_column, id_column, by, group)
    truth = {key: row for key, row in every_row.items() if row.label}
    if not truth:
        raise InputError(f"{gold_table.name} has no row with a label.")
    classes = _distinct((row.label for row in truth.values()), f"The labels of {gold_table.name}")
    positive = next((label for label in classes if set(classes) == {label, f"not_{label}"}), None)

    def joined(source: Rows) -> _Run:
        table, predicted = read_predictions(source, spell, column, id_column, confidence_column)
        _require_match(table, predicted, gold_table, truth)
        return _join(table, predicted, truth, every_row, positive)

    run, other = joined(predictions), None if against is None else joined(against)
    scorer = _Scorer(list(truth.values()), run, other, resamples, seed)
    parts = defaultdict(list)
    for at, row in enumerate(truth.values()):
        parts[row.part].append(at)
    values = _distinct(parts, f"The rows of the column {by}") if by else []
    notes = [*_gold_notes(gold_table, every_row, positive, group), *run.notes]
    notes += [f"In the other run: {note}" for note in other.notes] if other else []
    everything = scorer.scores(np.arange(len(truth)))
    return Evaluation(
        **{name: getattr(everything, name) for name in Scores.__slots__},
        classes=scorer.class_scores(classes),
        confusion=scorer.confusion(classes),
        by=by,
        breakdown={value: scorer.scores(np.array(parts[value])) for value in values},
        failed=run.failed,
        missing=run.missing,
        notes=tuple(notes),
        resamples=resamples,
        seed=seed,
    )


def _require_match(table: Table, predicted: Collection[str], gold_table: Table, truth: Collection[str]) -> None:
    if not table.id_column and (gold_table.id_column or len(table) != len(gold_table)):
        raise InputError(
            f"{table.name} has no ids, so its {len(table):,} rows cannot be matched to those of {gold_table.name}. "
            "Give it an id column, or name one with --id-column."
        )
    if not any(key in predicted for key in truth):
        hint = "" if gold_table.id_column else " The gold rows go by number; name their ids with --id-column."
        raise InputError(
            f"{table.name} and {gold_table.name} have no id in common: "
            f"one has {_listed(predicted)}, the other {_listed(truth)}.{hint}"
        )


def _join(
    table: Table, predicted: dict[str, Prediction], truth: dict[str, Gold], known: Collection[str], positive: str | None
) -> _Run:
    rows = [predicted.get(key, Prediction("", None, {})) for key in truth]
    labels = [row.label or NO_PREDICTION for row in rows]
    stated = [row.confidence if row.label else None for row in rows]
    confidences = {"calibration_error": stated}
    if positive:
        labels = [label if label in (positive, NO_PREDICTION) else f"not_{positive}" for label in labels]
        chances = [(row.label == positive, row.probabilities.get(positive) if row.label else None) for row in rows]
        confidences["two_way_calibration_error"] = [p if chosen or p is None else 1 - p for chosen, p in chances]

    classes = {row.label for row in truth.values()}
    given = set(_distinct(labels, f"The predictions of {table.name}")) - {NO_PREDICTION}
    if given and len(classes) > 1 and given.isdisjoint(classes) and not classes <= set(Verdict):
        raise InputError(
            f"{table.name} predicts {_listed(sorted(given))}, but the gold labels are {_listed(sorted(classes))}. "
            "Say which mean the same with --alias LABEL=LABEL."
        )
    failed = tuple(key for key in truth if key in predicted and not predicted[key].label)
    missing = tuple(key for key in truth if key not in predicted)
    outside = Counter(label for label in labels if label in given and label not in classes)
    unsure = [key for key, row in zip(truth, rows, strict=True) if row.label and row.confidence is None]
    notes = [
        *_note("Failed rows, counted as wrong", failed),
        *_note("Gold rows with no prediction, counted as wrong", missing),
        *_note("Predicted rows that could not be read", [row.id for row in table.unreadable]),
        *_note("Predictions with no gold row, left out", [key for key in predicted if key not in known]),
    ]
    if any(confidence is not None for confidence in stated):
        notes += _note("Predictions with no confidence, left out of the calibration error", unsure)
    if outside:
        notes.append(
            f"Predictions outside the gold's classes: {outside.total():,} ({_listed(outside)}). "
            "They count as wrong; macro-F1 is the mean over the gold's classes."
        )
    arrays = {name: np.array(values, dtype=np.float64) for name, values in confidences.items()}
    return _Run(labels, arrays, failed, missing, notes)


def _gold_notes(table: Table, rows: dict[str, Gold], positive: str | None, group: str | None) -> Iterator[str]:
    if positive:
        yield f"The gold has two labels, so every prediction but {positive} counts as not_{positive}."
    if not table.id_column:
        yield "The gold has no ids, so its rows are matched by number, from 1."
    if group:
        groups = len({row.group for row in rows.values() if row.label})
        yield f"Rows with the same {group} are resampled together. Groups: {groups:,}."
    yield from _note("Gold rows with no label, left out", [key for key, row in rows.items() if not row.label])
    yield from _note("Gold rows that could not be read, left out", [row.id for row in table.unreadable])


class _Scorer:
    def __init__(self, truth: Sequence[Gold], run: _Run, other: _Run | None, resamples: int, seed: int) -> None:
        gold = [row.label for row in truth]
        self._names = sorted({*gold, *run.labels, *(other.labels if other else ())})
        self._gold, self._predicted = self._codes(gold), self._codes(run.labels)
        self._other = self._codes(other.labels) if other else None
        self._confidences = run.confidences
        numbers: dict[str | int, int] = {}  # a row with no group is its own
        self._groups = np.array([numbers.setdefault(row.group or at, len(numbers)) for at, row in enumerate(truth)])
        self._draws = resamples, seed
        self._matrix = scores.confusion(self._gold, self._predicted, len(self._names), np.ones((1, len(gold))))[0]

    def scores(self, rows: Codes) -> Scores:
        gold, predicted = self._gold[rows], self._predicted[rows]
        groups = np.unique(self._groups[rows], return_inverse=True)[1]
        stated = {name: values[rows] for name, values in self._confidences.items() if not np.isnan(values[rows]).all()}

        def statistics(weights: Floats) -> Floats:
            errors = (scores.calibration_error(values, gold == predicted, weights) for values in stated.values())
            return np.column_stack([_metrics(scores.confusion(gold, predicted, len(self._names), weights)), *errors])

        found = dict(zip([*_METRICS, *stated], bootstrap(statistics, groups, *self._draws), strict=True))
        return Scores(
            rows=len(rows),
            **{name: found[name] for name in _METRICS},
            calibration_error=found.get("calibration_error"),
            two_way_calibration_error=found.get("two_way_calibration_error"),
            comparison={} if self._other is None else self._compare(gold, predicted, self._other[rows], groups),
        )

    def class_scores(self, classes: Sequence[str]) -> dict[str, ClassScores]:
        figures = zip(
            *(by_class(self._matrix).tolist() for by_class in (scores.precision, scores.recall, scores.f1)), strict=True
        )
        found = zip(self._names, figures, self._matrix.sum(1), strict=True)
        by_name = {name: ClassScores(p, r, f1, int(rows)) for name, (p, r, f1), rows in found}
        return {name: by_name[name] for name in classes}

    def confusion(self, classes: Sequence[str]) -> dict[str, dict[str, int]]:
        at = {name: code for code, name in enumerate(self._names)}
        others = [name for name in self._names if name not in classes and self._matrix[:, at[name]].any()]
        columns = [*classes, *sorted(others, key=NO_PREDICTION.__eq__)]
        return {gold: {name: int(self._matrix[at[gold], at[name]]) for name in columns} for gold in classes}

    def _compare(self, gold: Codes, ours: Codes, theirs: Codes, groups: Codes) -> dict[str, Difference]:
        def matrices(weights: Floats) -> list[Floats]:
            return [scores.confusion(gold, predicted, len(self._names), weights) for predicted in (ours, theirs)]

        def resampled(weights: Floats) -> Floats:
            first, second = matrices(weights)
            return _metrics(first) - _metrics(second)

        our_matrix, their_matrix = matrices(np.ones((1, len(gold))))

        def swapped(swaps: Floats) -> Floats:
            given, taken = matrices(swaps)
            return _metrics(our_matrix - given + taken) - _metrics(their_matrix - taken + given)

        figures = _metrics(their_matrix)[0].tolist()
        differences, p_values = bootstrap(resampled, groups, *self._draws), swap_test(swapped, groups, *self._draws)
        return dict(zip(_METRICS, map(Difference, figures, differences, p_values), strict=True))

    def _codes(self, labels: Sequence[str]) -> Codes:
        codes = {name: code for code, name in enumerate(self._names)}
        return np.array([codes[label] for label in labels])


def _metrics(matrices: Floats) -> Floats:
    return np.column_stack([metric(matrices) for metric in _METRICS.values()])


def _distinct(values: Iterable[str], described: str) -> list[str]:
    """In an order that puts 2 before 10."""
    found = set(values)
    if len(found) > MOST_VALUES:
        raise InputError(f"{described} have {len(found):,} different values; at most {MOST_VALUES} can be reported.")
    return sorted(found, key=lambda value: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), value), value))


def _note(what: str, ids: Collection[str]) -> list[str]:
    return [f"{what}: {len(ids):,} ({_listed(ids)})."] if ids else []


def _listed(values: Collection[str]) -> str:
    return ", ".join(repr(value[:40]) for value in islice(values, 4)) + ", ..." * (len(values) > 4)
