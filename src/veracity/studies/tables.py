"""A report as sentences and tables of text, the same for a terminal and a page."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from veracity.measure.resampling import Estimate
from veracity.studies.evaluation import ClassScores, Evaluation
from veracity.studies.intervals import Difference
from veracity.studies.moments import EarlyWarning, Moment
from veracity.studies.rankings import RankingEvaluation
from veracity.studies.trend import LearningCurve, Point

Report = Evaluation | RankingEvaluation | LearningCurve | EarlyWarning

CONFUSION_CORNER = "Gold ↓ Predicted →"
UNITS = "Scores are in percent, with 95% intervals in brackets."

_METRICS = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "weighted_f1": "Weighted F1",
    "balanced_accuracy": "Balanced accuracy",
}
_RANKING_METRICS = {"mrr_at_5": "MRR@5", "precision_at_1": "Precision at 1", "recall_at_5": "Recall at 5"}
_WIDEST_CONFUSION = 6  # columns


@dataclass(frozen=True, slots=True)
class Table:
    headers: list[str]
    rows: list[list[str]]
    title: str = ""
    heat: Sequence[Sequence[float]] = ()  # from 0 to 1, to shade the cells that follow each row's name


def introduction(report: Report) -> str:
    if isinstance(report, Evaluation | RankingEvaluation):
        return f"Rows: {report.rows:,}. {UNITS}"
    if isinstance(report, EarlyWarning):
        untimed = f"{report.untimed:.1%}{', counted only in the whole thread' * bool(report.untimed)}"
        return f"Model: {report.model}. Threads: {report.threads:,}. Replies with no time: {untimed}. {UNITS}"
    method = f"{report.method} ({report.encoder})" if report.encoder else report.method
    repeats = len(report.points[0].repeats)
    return f"Method: {method}. Models for each size: {repeats}. Test posts: {report.test_posts:,}. {UNITS}"


def tables(report: Report) -> list[Table]:
    if isinstance(report, EarlyWarning):
        return [_moments(report, title, moments) for title, moments in report.series().items()]
    if isinstance(report, LearningCurve):
        return [_learning(report)]
    if isinstance(report, RankingEvaluation):
        overall = Table(["Measure", "Score"], _scores(report, _RANKING_METRICS))
        return [overall, *_parts_and_comparison(report, _RANKING_METRICS, "mrr_at_5")]
    return [*_evaluation(report), *_summary_tables(report)]


def percent(estimate: Estimate) -> str:
    return _figure(estimate, ".1f", 100)


def signed(difference: Estimate) -> str:
    return _figure(difference, "+z.1f", 100)


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def legible(text: str) -> str:
    """Control codes have no place in a page, and make an SVG file invalid."""
    return "".join("\ufffd" if unicodedata.category(mark) in ("Cc", "Cs", "Cn") else mark for mark in text)


def _learning(report: LearningCurve) -> Table:
    points = report.points
    more = {"Seconds": [f"{point.seconds:,.1f}" for point in points]}
    if len(points[0].repeats) > 1:
        more["Macro-F1 range"] = [f"{100 * min(of.repeats):.1f} to {100 * max(of.repeats):.1f}" for of in points]
    return _over_floor(report, "Training posts", [(f"{point.size:,}", point) for point in points], more)


def _moments(report: EarlyWarning, title: str, moments: list[Moment]) -> Table:
    known = {"Mean replies known": [f"{moment.replies:,.1f}" for moment in moments]}
    return _over_floor(report, title, [(moment.name, moment) for moment in moments], known)


def _over_floor(
    report: LearningCurve | EarlyWarning,
    title: str,
    points: Sequence[tuple[str, Point | Moment]],
    more: dict[str, list[str]],
) -> Table:
    rows = [["Majority floor", percent(report.majority_macro_f1), percent(report.majority_accuracy), *[""] * len(more)]]
    for (name, point), *cells in zip(points, *more.values(), strict=True):
        rows.append([name, percent(point.macro_f1), percent(point.accuracy), *cells])
    return Table([title, "Macro-F1", "Accuracy", *more], rows)


def _evaluation(report: Evaluation) -> Iterator[Table]:
    overall = _scores(report, _METRICS)
    errors = {"stated confidence": report.calibration_error, "two-way probability": report.two_way_calibration_error}
    overall += [[f"Calibration error (0-1), {of}", _figure(error, ".3f")] for of, error in errors.items() if error]
    yield Table(["Measure", "Score"], overall)
    yield _classes(report.classes, ranked=bool(report.curves))
    yield _confusion(report.confusion)
    yield from _parts_and_comparison(report, _METRICS, "macro_f1")


def _summary_tables(report: Evaluation) -> Iterator[Table]:
    if errors := report.errors:
        first, *rest = _evaluation(errors)
        yield replace(first, title=f"Kind of error. Rows: {errors.rows:,}.")
        yield from rest
    if spans := report.spans:
        scores = _scores(spans, {"precision": "Precision", "recall": "Recall", "f1": "F1"})
        yield Table(["Measure", "Score"], scores, f"Spans, by characters. Rows: {spans.rows:,}.")


def _scores(of: object, metrics: dict[str, str]) -> list[list[str]]:
    return [[title, percent(getattr(of, name))] for name, title in metrics.items()]


def _parts_and_comparison(
    report: Evaluation | RankingEvaluation, metrics: dict[str, str], main: str
) -> Iterator[Table]:
    parts = {value or "(empty)": scores for value, scores in report.breakdown.items()}
    if report.by:
        shown = list(metrics)[:3]  # more would not fit a terminal
        yield Table(
            [report.by, "Rows", *(metrics[name] for name in shown)],
            [[value, f"{of.rows:,}", *(percent(getattr(of, name)) for name in shown)] for value, of in parts.items()],
        )
    if report.comparison:
        compared = [(title, getattr(report, name), report.comparison[name]) for name, title in metrics.items()]
        compared += [
            (f"{metrics[main]}, {report.by} {value}", getattr(of, main), of.comparison[main])
            for value, of in parts.items()
        ]
        yield Table(["Comparison", "This run", "Other", "Difference", "p"], [_compared(*row) for row in compared])


def _classes(classes: dict[str, ClassScores], ranked: bool) -> Table:
    def row(name: str, of: ClassScores) -> list[str]:
        figures = [of.precision, of.recall, of.f1, *[of.average_precision] * ranked]
        return [name, *("" if figure is None else f"{100 * figure:.1f}" for figure in figures), f"{of.rows:,}"]

    headers = ["Class", "Precision", "Recall", "F1", *["Average precision"] * ranked, "Rows"]
    return Table(headers, [row(name, of) for name, of in classes.items()])


def _confusion(counts: dict[str, dict[str, int]]) -> Table:
    columns = list(next(iter(counts.values())))
    if len(columns) > _WIDEST_CONFUSION:
        cells = [[gold, name, f"{rows:,}"] for gold, row in counts.items() for name, rows in row.items() if rows]
        return Table(["Gold", "Predicted", "Rows"], cells)
    return Table(
        [CONFUSION_CORNER, *(name.replace("_", " ") for name in columns)],
        [[gold, *(f"{rows:,}" for rows in row.values())] for gold, row in counts.items()],
    )


def _compared(title: str, ours: Estimate, theirs: Difference) -> list[str]:
    return [title, f"{100 * ours.value:.1f}", f"{100 * theirs.other:.1f}", signed(theirs.difference), p_value(theirs.p)]


def _figure(estimate: Estimate, form: str, scale: int = 1) -> str:
    value = f"{scale * estimate.value:{form}}"
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} [{scale * estimate.low:{form}}, {scale * estimate.high:{form}}]"
