"""Scores a command's output against gold rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from veracity.measure import scores
from veracity.measure.curves import Bin, PrecisionRecall, precision_recall, reliability
from veracity.measure.resampling import Estimate
from veracity.measure.scores import Codes, Floats
from veracity.records.claims import Verdict
from veracity.records.errors import InputError
from veracity.studies import rankings, summaries
from veracity.studies.gold import Gold, GoldColumns, GoldSet, read_gold
from veracity.studies.intervals import Difference, Sample, check_draws
from veracity.studies.labels import Prediction, Rows, Spelling, Table, prediction_table, read_predictions
from veracity.studies.notes import listed, note

NO_PREDICTION = "(no prediction)"
MOST_VALUES = 200  # of labels, and of a breakdown's column

_CURVE_POINTS = 200


@dataclass(frozen=True, slots=True)
class Scores:
    rows: int
    accuracy: Estimate
    macro_f1: Estimate
    weighted_f1: Estimate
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
    average_precision: float | None  # None where the predictions give the class no probability


@dataclass(frozen=True, slots=True)
class Curve:
    """Precision and recall when rows are flagged from each probability up, at enough of them to draw it."""

    thresholds: list[float]
    precision: list[float]
    recall: list[float]


@dataclass(frozen=True, slots=True)
class Evaluation(Scores):
    """Figures are fractions. Rows that failed or are missing count as wrong."""

    classes: dict[str, ClassScores]
    confusion: dict[str, dict[str, int]]  # by gold label, then by prediction
    curves: dict[str, Curve]  # of the classes that have an average precision
    reliability: list[Bin]  # of the stated confidence
    two_way_reliability: list[Bin]
    by: str | None
    breakdown: dict[str, Scores]
    failed: tuple[str, ...]  # ids
    missing: tuple[str, ...]
    notes: tuple[str, ...]
    resamples: int
    seed: int
    errors: "Evaluation | None" = None  # of comparisons' kinds of error, where the gold has them
    spans: summaries.SpanScores | None = None  # likewise


@dataclass(frozen=True, slots=True)
class _Run:
    """Predictions in the order of the gold rows."""

    labels: list[str]
    confidence: Floats  # here and below, NaN where a row has none
    two_way_confidence: Floats
    probabilities: dict[str, Floats]  # by class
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
    text_column: str | None = None,
    confidence_column: str | None = None,
    aliases: Mapping[str, str] = {},
    resamples: int = 1000,
    seed: int = 0,
) -> Evaluation | rankings.RankingEvaluation:
    """Each of `predictions`, `gold` and `against` is the path of a table, or its rows. `gold` may also be several
    paths, or anything else that `train` reads.

    `by` and `group` name gold columns: one to break the figures down by, and one whose rows are resampled together.
    """
    check_draws(resamples, seed)
    spell = Spelling(aliases)
    table = prediction_table(predictions, column, id_column, confidence_column)
    columns = GoldColumns(gold_column, id_column, text_column, by, group)
    if rankings.is_ranking(table, column):
        others = [] if against is None else [prediction_table(against, column, id_column, None)]
        return _ranking_report([table, *others], gold, columns, resamples, seed)
    if compared := summaries.is_comparison(table) and not column:
        gold_set = summaries.read_summary_gold(gold, table, spell, columns)
    else:
        scanned = bool(table.column(["text"])) and not table.column(["verdict"])
        gold_set = read_gold(gold, spell, columns, scanned=scanned)
    truth = {key: row for key, row in gold_set.rows.items() if row.label}
    if not truth:
        raise InputError(f"{gold_set.name} has no row with a label.")
    classes = _distinct((row.label for row in truth.values()), f"The labels of {gold_set.name}")
    positive = next((label for label in classes if set(classes) == {label, f"not_{label}"}), None)
    kinds, known = summaries.gold_errors(truth), {*gold_set.rows, *gold_set.unread}

    def joined(table: Table) -> tuple[_Run, _Run | None]:
        """By label, and by kind of error."""
        predicted = read_predictions(table, spell, column, confidence_column, gold_set.shared)
        _require_match(table, predicted, gold_set, truth)
        if not compared or not summaries.is_comparison(table):
            return _join(table, predicted, truth, known, positive), None
        run = _join(table, summaries.by_label(predicted), truth, known, None)
        return run, _join(table, summaries.by_error(table, predicted, spell), kinds, known, None) if kinds else None

    run, kind_run = joined(table)
    spans = summaries.span_scores(table, truth, resamples, seed)
    del table  # so that two runs' rows are never held at once
    other, other_kinds = (
        (None, None) if against is None else joined(prediction_table(against, column, id_column, confidence_column))
    )
    notes = [*_gold_notes(gold_set, positive, group), *run.notes]
    notes += [f"In the other run: {remark}" for remark in other.notes] if other else []
    if kinds:
        notes += note("Gold rows with no kind of error, left out of its scores", [k for k in truth if k not in kinds])
    if spans and spans.rows < len(truth):
        notes.append(f"Gold rows with no spans, left out of their scores: {len(truth) - spans.rows:,}.")
    errors = _report(kinds, kind_run, other_kinds, by, resamples, seed) if kind_run else None
    return replace(_report(truth, run, other, by, resamples, seed), notes=tuple(notes), errors=errors, spans=spans)


def _report(
    truth: Mapping[str, Gold], run: _Run, other: _Run | None, by: str | None, resamples: int, seed: int
) -> Evaluation:
    classes = _distinct((row.label for row in truth.values()), "The gold labels")
    scorer = _Scorer(list(truth.values()), run, other, resamples, seed)
    parts = defaultdict(list)
    for at, row in enumerate(truth.values()):
        parts[row.part].append(at)
    values = _distinct(parts, f"The rows of the column {by}") if by else []
    everything = scorer.scores(np.arange(len(truth)))
    curves = {name: scorer.curve(name) for name in classes if name in run.probabilities}
    thinned = {name: curve.thinned(_CURVE_POINTS) for name, curve in curves.items()}
    return Evaluation(
        **{name: getattr(everything, name) for name in Scores.__slots__},
        classes=scorer.class_scores(classes, curves),
        confusion=scorer.confusion(classes),
        curves={
            name: Curve(of.thresholds.tolist(), of.precision.tolist(), of.recall.tolist())
            for name, of in thinned.items()
        },
        reliability=reliability(run.confidence, scorer.correct),
        two_way_reliability=reliability(run.two_way_confidence, scorer.correct),
        by=by,
        breakdown={value: scorer.scores(np.array(parts[value])) for value in values},
        failed=run.failed,
        missing=run.missing,
        notes=(),
        resamples=resamples,
        seed=seed,
    )


def _ranking_report(
    tables: list[Table], gold: Rows, columns: GoldColumns, resamples: int, seed: int
) -> rankings.RankingEvaluation:
    runs = list(map(rankings.read_rankings, tables))
    found = {name for run in runs for ranking in run.values() for name in ranking or ()}
    gold_set = rankings.read_ranking_gold(gold, columns, found)
    truth = {key: row for key, row in gold_set.rows.items() if isinstance(row, rankings.RankingGold) and row.relevant}
    if not truth:
        raise InputError(f"{gold_set.name} has no row with a relevant id.")
    for table, run in zip(tables, runs, strict=True):
        _require_match(table, run, gold_set, truth)
    known = {*gold_set.rows, *gold_set.unread}
    (failed, missing, notes), *others = (
        _gaps(table, {key: ranking is not None for key, ranking in run.items()}, truth, known)
        for table, run in zip(tables, runs, strict=True)
    )
    notes = [*_gold_notes(gold_set, None, columns.group, "relevant id"), *notes]
    notes += [f"In the other run: {remark}" for *_, remarks in others for remark in remarks]
    relevant = {name for row in truth.values() for name in row.relevant}
    if found and found.isdisjoint(relevant):
        notes.append(f"No match has a relevant id: they have {listed(sorted(found))}, not {listed(sorted(relevant))}.")
    parts: dict[str, dict[str, rankings.RankingGold]] = defaultdict(dict)
    for key, row in truth.items():
        parts[row.part][key] = row
    values = _distinct(parts, f"The rows of the column {columns.by}") if columns.by else []
    everything = rankings.ranking_scores(truth, runs, resamples, seed)
    return rankings.RankingEvaluation(
        **{name: getattr(everything, name) for name in rankings.RankingScores.__slots__},
        by=columns.by,
        breakdown={value: rankings.ranking_scores(parts[value], runs, resamples, seed) for value in values},
        failed=failed,
        missing=missing,
        notes=tuple(notes),
        resamples=resamples,
        seed=seed,
    )


def _require_match(table: Table, predicted: Collection[str], gold_set: GoldSet, truth: Collection[str]) -> None:
    if gold_set.shared and not table.column(["text"]):
        raise InputError(
            f"{gold_set.name}: The id {min(gold_set.shared)!r:.60} appears twice, so rows cannot be matched by it."
        )
    if not table.id_column and (gold_set.has_ids or len(table) != len(gold_set.rows) + len(gold_set.unread)):
        raise InputError(
            f"{table.name} has no ids, so its {len(table):,} rows cannot be matched to those of {gold_set.name}. "
            "Give it an id column, or name one with --id-column."
        )
    if not any(key in predicted for key in truth):
        hint = "" if gold_set.has_ids else " The gold rows go by number; name their ids with --id-column."
        raise InputError(
            f"{table.name} and {gold_set.name} have no id in common: "
            f"one has {listed(predicted)}, the other {listed(truth)}.{hint}"
        )


def _join(
    table: Table, predicted: dict[str, Prediction], truth: dict[str, Gold], known: Collection[str], positive: str | None
) -> _Run:
    absent = Prediction("", None, {})
    rows = [predicted.get(key, absent) for key in truth]
    labels = [row.label or NO_PREDICTION for row in rows]
    stated = np.array([row.confidence for row in rows], dtype=np.float64)
    classes = {row.label for row in truth.values()}
    chances = {
        name: np.array([row.probabilities.get(name) for row in rows], dtype=np.float64)
        for name in classes & {name for row in rows for name in row.probabilities}
    }
    two_way = np.full(len(rows), np.nan)
    if positive:
        labels = [label if label in (positive, NO_PREDICTION) else f"not_{positive}" for label in labels]
        if positive in chances:
            chances[f"not_{positive}"] = 1 - chances[positive]
            two_way = np.where([label == positive for label in labels], chances[positive], 1 - chances[positive])

    given = set(_distinct(labels, f"The predictions of {table.name}")) - {NO_PREDICTION}
    if given and len(classes) > 1 and given.isdisjoint(classes) and not classes <= set(Verdict):
        raise InputError(
            f"{table.name} predicts {listed(sorted(given))}, but the gold labels are {listed(sorted(classes))}. "
            "Say which mean the same with --alias LABEL=LABEL."
        )
    failed, missing, notes = _gaps(table, {key: bool(row.label) for key, row in predicted.items()}, truth, known)
    outside = Counter(label for label in labels if label in given and label not in classes)
    unsure = [key for key, row in zip(truth, rows, strict=True) if row.label and row.confidence is None]
    if not np.isnan(stated).all():
        notes += note("Predictions with no confidence, left out of the calibration error", unsure)
    if chances:
        unranked = [key for key, row in zip(truth, rows, strict=True) if row.label and not row.probabilities]
        notes += note("Predictions with no probabilities, counted as missed in average precision", unranked)
    if outside:
        notes.append(
            f"Predictions outside the gold's classes: {outside.total():,} ({listed(outside)}). "
            "They count as wrong; macro-F1 is the mean over the gold's classes."
        )
    return _Run(labels, stated, two_way, chances, failed, missing, notes)


def _gaps(
    table: Table, succeeded: Mapping[str, bool], truth: Collection[str], known: Collection[str]
) -> tuple[tuple[str, ...], tuple[str, ...], list[str]]:
    """The gold rows that failed, those that are missing, and notes on all that could not be scored."""
    failed = tuple(key for key in truth if not succeeded.get(key, True))
    missing = tuple(key for key in truth if key not in succeeded)
    notes = [
        *note("Failed rows, counted as wrong", failed),
        *note("Gold rows with no prediction, counted as wrong", missing),
        *note("Predicted rows that could not be read", [row.id for row in table.unreadable]),
        *note("Predictions with no gold row, left out", [key for key in succeeded if key not in known]),
    ]
    return failed, missing, notes


def _gold_notes(gold_set: GoldSet, positive: str | None, group: str | None, answer: str = "label") -> Iterator[str]:
    rows = gold_set.rows
    if positive:
        yield f"The gold has two labels, so every prediction but {positive} counts as not_{positive}."
    yield from gold_set.notes
    if not gold_set.has_ids:
        yield "The gold has no ids, so its rows are matched by number, from 1."
    if group:
        groups = len({row.group for row in rows.values() if row.label})
        yield f"Rows with the same {group} are resampled together. Groups: {groups:,}."
    yield from note(f"Gold rows with no {answer}, left out", [key for key, row in rows.items() if not row.label])
    yield from note("Gold rows that could not be read or used, left out", gold_set.unread)


class _Scorer:
    def __init__(self, truth: Sequence[Gold], run: _Run, other: _Run | None, resamples: int, seed: int) -> None:
        gold = [row.label for row in truth]
        self._names = sorted({*gold, *run.labels, *(other.labels if other else ())})
        self._gold, self._predicted = self._codes(gold), self._codes(run.labels)
        self._other = self._codes(other.labels) if other else None
        self._run = run
        self.correct = self._gold == self._predicted
        numbers: dict[str | int, int] = {}  # a row with no group is its own
        self._groups = np.array([numbers.setdefault(row.group or at, len(numbers)) for at, row in enumerate(truth)])
        self._draws = resamples, seed
        self._matrix = scores.confusion(self._gold, self._predicted, len(self._names), np.ones((1, len(gold))))[0]

    def scores(self, rows: Codes) -> Scores:
        sample = Sample(self._gold[rows], len(self._names), self._groups[rows], *self._draws)
        predicted, correct = self._predicted[rows], self.correct[rows]
        return Scores(
            rows=len(rows),
            **sample.metrics([predicted]),
            calibration_error=sample.calibration_error(self._run.confidence[rows], correct),
            two_way_calibration_error=sample.calibration_error(self._run.two_way_confidence[rows], correct),
            comparison={} if self._other is None else sample.compare(predicted, self._other[rows]),
        )

    def curve(self, name: str) -> PrecisionRecall:
        return precision_recall(self._run.probabilities[name], self._gold == self._names.index(name))

    def class_scores(self, classes: Sequence[str], curves: Mapping[str, PrecisionRecall]) -> dict[str, ClassScores]:
        figures = zip(
            *(by_class(self._matrix).tolist() for by_class in (scores.precision, scores.recall, scores.f1)), strict=True
        )
        found = zip(self._names, figures, self._matrix.sum(1), strict=True)
        areas = {name: curve.average_precision for name, curve in curves.items()}
        by_name = {name: ClassScores(p, r, f1, int(rows), areas.get(name)) for name, (p, r, f1), rows in found}
        return {name: by_name[name] for name in classes}

    def confusion(self, classes: Sequence[str]) -> dict[str, dict[str, int]]:
        at = {name: code for code, name in enumerate(self._names)}
        others = [name for name in self._names if name not in classes and self._matrix[:, at[name]].any()]
        columns = [*classes, *sorted(others, key=NO_PREDICTION.__eq__)]
        return {gold: {name: int(self._matrix[at[gold], at[name]]) for name in columns} for gold in classes}

    def _codes(self, labels: Sequence[str]) -> Codes:
        codes = {name: code for code, name in enumerate(self._names)}
        return np.array([codes[label] for label in labels])


def _distinct(values: Iterable[str], described: str) -> list[str]:
    """In an order that puts 2 before 10."""
    found = set(values)
    if len(found) > MOST_VALUES:
        raise InputError(f"{described} have {len(found):,} different values; at most {MOST_VALUES} can be reported.")
    return sorted(found, key=lambda value: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), value), value))
