"""An evaluation, laid out for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from veracity.cli.common import printable
from veracity.measure.resampling import Estimate
from veracity.studies.evaluation import Difference, Evaluation

_METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "balanced_accuracy": "Balanced accuracy"}
_WIDEST_CONFUSION = 6  # columns


def show_evaluation(report: Evaluation) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"Rows: {report.rows:,}. Scores are in percent, with 95% intervals in brackets.")
    for note in report.notes:
        console.print(printable(note), style="yellow")
    for table in _tables(report):
        console.print()
        console.print(table)


def _tables(report: Evaluation) -> Iterator[Table]:
    overall = [[title, _percent(getattr(report, name))] for name, title in _METRICS.items()]
    errors = {"stated confidence": report.calibration_error, "two-way probability": report.two_way_calibration_error}
    overall += [[f"Calibration error (0-1), {of}", _figure(error, ".3f")] for of, error in errors.items() if error]
    yield _table(["Measure", "Score"], overall)

    classes = report.classes.items()
    yield _table(
        ["Class", "Precision", "Recall", "F1", "Rows"],
        ([name, *(f"{100 * x:.1f}" for x in (of.precision, of.recall, of.f1)), f"{of.rows:,}"] for name, of in classes),
    )
    yield _confusion(report.confusion)

    parts = {value or "(empty)": scores for value, scores in report.breakdown.items()}
    if report.by:
        yield _table(
            [report.by, "Rows", "Accuracy", "Macro-F1"],
            ([value, f"{of.rows:,}", _percent(of.accuracy), _percent(of.macro_f1)] for value, of in parts.items()),
        )
    if report.comparison:
        compared = [(title, getattr(report, name), report.comparison[name]) for name, title in _METRICS.items()]
        compared += [
            (f"Macro-F1, {report.by} {value}", of.macro_f1, of.comparison["macro_f1"]) for value, of in parts.items()
        ]
        yield _table(["Comparison", "This run", "Other", "Difference", "p"], (_compared(*row) for row in compared))


def _confusion(counts: dict[str, dict[str, int]]) -> Table:
    columns = list(next(iter(counts.values())))
    if len(columns) > _WIDEST_CONFUSION:
        cells = ([gold, name, f"{rows:,}"] for gold, row in counts.items() for name, rows in row.items() if rows)
        return _table(["Gold", "Predicted", "Rows"], cells)
    table = _table(
        ["Gold ↓ Predicted →", *(name.replace("_", " ") for name in columns)],
        ([gold, *(f"{rows:,}" for rows in row.values())] for gold, row in counts.items()),
    )
    table.columns[0].width = max(18, min(24, max(map(len, counts))))  # let the headers wrap rather than the labels
    return table


def _compared(title: str, ours: Estimate, theirs: Difference) -> list[str]:
    p = f"{theirs.p:.3f}" if theirs.p >= 0.001 else "<0.001"
    return [title, f"{100 * ours.value:.1f}", f"{100 * theirs.other:.1f}", _figure(theirs.difference, "+.1f", 100), p]


def _percent(estimate: Estimate) -> str:
    return _figure(estimate, ".1f", 100)


def _figure(estimate: Estimate, form: str, scale: int = 1) -> str:
    value = f"{scale * estimate.value:{form}}"
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} [{scale * estimate.low:{form}}, {scale * estimate.high:{form}}]"


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, header in enumerate(headers):
        table.add_column(printable(header), justify="right" if at else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table
