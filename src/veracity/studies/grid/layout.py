"""A study's results as sections of sentences and tables, the same for a terminal and a page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from veracity.studies.grid.cells import Place, named
from veracity.studies.grid.results import FLOOR, CellResult, DataSummary, Entry, Study, TableResult
from veracity.studies.grid.spec import AXES, DEFAULTS, Published
from veracity.studies.order_figures import OrderAudit
from veracity.studies.order_tables import order_introduction, order_tables
from veracity.studies.tables import UNITS, Table, p_value, percent, signed

MEASURES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "weighted_f1": "Weighted F1",
    "balanced_accuracy": "Balanced accuracy",
}
_NOT_RUN = "could not run"


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    text: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    plotted: TableResult | OrderAudit | None = None


def sections(study: Study) -> Iterator[Section]:
    """The first is the study's own heading."""
    troubled = sum(bool(cell.problem) for cell in study.cells)
    counts = f"Cells: {len(study.cells):,}, of which {sum(cell.kept for cell in study.cells):,} from an earlier run."
    warning = f"Cells that {_NOT_RUN}: {troubled:,}. The causes are under Cells."
    yield Section(study.title, [*filter(None, [study.about]), f"{counts} {UNITS}"], [warning] * bool(troubled))
    for table in study.tables:
        failed = any(entry.cell.failed_rows for entry in table.entries)
        warnings = ["* Some posts failed, and are scored as wrong. Their numbers are under Cells."] * failed
        text = [*filter(None, [table.spec.note]), *_shared(table)]
        yield Section(table.spec.title, text, warnings, [*_tables(study, table)], table)
        for audited in table.audits:
            title = f"Label order: {named(audited.place)}"
            if audit := audited.audit:
                text = [*audit.conclusion, order_introduction(audit)]
                yield Section(title, text, list(audit.notes), order_tables(audit), audit)
            else:
                yield Section(title, warnings=[f"The audit {_NOT_RUN}. {audited.problem}"])
    yield _data(study)
    yield _cells(study.cells)


def varying(table: TableResult) -> list[str]:
    """The axes that tell the table's cells apart: the model, those that the table lays out, and any that vary."""
    spec = table.spec
    places = [entry.place for entry in table.entries]
    changing = [axis for axis in AXES if axis == "model" or len({at[axis] for at in places if axis in at}) > 1]
    laid_out = [*spec.rows, *spec.columns]
    return [*(axis for axis in changing if axis not in laid_out), *laid_out]


def part(place: Place, axes: Iterable[str]) -> Place:
    return {axis: place[axis] for axis in axes if axis in place}


def _tables(study: Study, table: TableResult) -> Iterator[Table]:
    spec, axes = table.spec, varying(table)
    shown = {entry.place["data"] for entry in table.entries}
    floors = [_floor(data) for data in study.data if data.name in shown]
    down = [axis for axis in axes if axis not in spec.columns]
    for measure in spec.measure:
        title = MEASURES[measure]
        yield _pivot(title, [*table.entries, *floors], down, spec.columns, partial(_score, measure))
        if spec.reference:
            title += f" minus that of the reference ({named(spec.reference)}), on the same posts"
            yield _pivot(title, table.entries, down, spec.columns, partial(_difference, measure, {**spec.reference}))
    if spec.per_label:
        rows = [
            [f"{named(entry.place, axes)}: {label}", *map(percent, figures.values())]
            for entry in table.entries
            for label, figures in (entry.cell.scores.by_label.items() if entry.cell.scores else ())
        ]
        yield Table(["Label", "Precision", "Recall", "F1"], rows, "By label")
    if spec.published:
        yield _published(spec.published)


def _floor(data: DataSummary) -> Entry:
    place: Place = {"data": data.name, "model": FLOOR}
    return Entry(place, CellResult(place, "", data.floor))


def _shared(table: TableResult) -> list[str]:
    """What the rows and columns do not say."""
    told, places = varying(table), [entry.place for entry in table.entries]
    same = {axis: value for place in places for axis, value in place.items() if axis not in told}
    unusual = {axis: value for axis, value in same.items() if axis == "instruction" or value != DEFAULTS.get(axis)}
    return [f"Throughout: {named(unusual)}."] * bool(unusual)


def _pivot(
    title: str, entries: Sequence[Entry], down: Sequence[str], across: Sequence[str], text: Callable[[Entry], str]
) -> Table:
    """A cell to which the columns' axis does not apply, as shots to a trained model, stands in each column."""
    keys = _distinct(part(entry.place, across) for entry in entries)
    columns = [key for key in keys if not any(key.items() < other.items() for other in keys)]
    lines: dict[tuple[object, ...], tuple[str, list[Entry]]] = {}
    for entry in entries:
        lines.setdefault(tuple(part(entry.place, down).items()), (named(entry.place, down), []))[1].append(entry)
    rows = [
        [name, *(next((text(entry) for entry in line if _under(entry.place, key, across)), "") for key in columns)]
        for name, line in lines.values()
    ]
    return Table(
        ["", *(named(key, across) or "Score" for key in columns)], [row for row in rows if any(row[1:])], title
    )


def _under(place: Place, column: Place, across: Sequence[str]) -> bool:
    return part(place, across).items() <= column.items()


def _distinct(places: Iterable[Place]) -> list[Place]:
    return list({tuple(place.items()): place for place in places}.values())


def _score(measure: str, entry: Entry) -> str:
    cell = entry.cell
    return percent(cell.scores.overall[measure]) + "*" * bool(cell.failed_rows) if cell.scores else _NOT_RUN


def _difference(measure: str, reference: Place, entry: Entry) -> str:
    if gaps := entry.against_reference:
        return f"{signed(gaps[measure].difference)}, p {p_value(gaps[measure].p)}"
    return "reference" if entry.cell.scores and reference.items() <= entry.place.items() else ""


def _published(published: Published) -> Table:
    rows = [[cell if isinstance(cell, str) else f"{cell:g}" for cell in row] for row in published.rows]
    return Table(published.headers, rows, f"Published, not measured here: {published.credit}")


def _data(study: Study) -> Section:
    rows = [
        [
            data.name,
            f"{data.sample:,} of {data.test_posts:,}",
            f"{data.training_posts:,}" + f" (first of {data.folds} folds)" * (data.folds > 1),
            f"{100 / len(data.labels):.1f}",
            data.digest,
        ]
        for data in study.data
    ]
    text = [f"Seed: {study.seed}. All cells of a data set are scored on the same sample."]
    for data in study.data:
        counts = ", ".join(f"{label} {count:,}" for label, count in data.labels.items())
        text.append(" ".join([f"{data.name}: {counts}.", *data.notes]))
    headers = ["Data set", "Test posts", "Training posts", "Chance accuracy", "Digest"]
    return Section("Data", text, tables=[Table(headers, rows)])


def _cells(cells: Sequence[CellResult]) -> Section:
    versions = dict.fromkeys(f"{cell.place['model']}: {cell.version}" for cell in cells if cell.version)
    warnings = [
        f"{named(cell.place)}: {_NOT_RUN}. {cell.problem}"
        if cell.problem
        else f"{named(cell.place)}: failed posts: {cell.failed_rows:,}. The first was {cell.first_failure}"
        for cell in cells
        if cell.problem or cell.failed_rows
    ]
    return Section("Cells", list(versions), warnings)
