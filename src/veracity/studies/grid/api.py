"""Running a study file from Python."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from veracity.detect.prompting.choices import Prompting
from veracity.detect.protocol import Progress, silent
from veracity.records.errors import InputError, VeracityError
from veracity.studies.grid.cells import Cell, Place, Plan, fits, named, plans
from veracity.studies.grid.datasets import Dataset, data_files, load
from veracity.studies.grid.finding import study_file
from veracity.studies.grid.page import check_page_path, save_study
from veracity.studies.grid.results import Audited, CellResult, DataSummary, Entry, Study, TableResult
from veracity.studies.grid.running import Cost, Runner
from veracity.studies.grid.scoring import Scorer
from veracity.studies.grid.spec import StudySpec, read_spec
from veracity.studies.order import audit_model_order

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class _Ready:
    spec: StudySpec
    plans: list[Plan]
    datasets: dict[str, Dataset]
    cells: list[Cell]  # without repeats


def study(
    file: PathLike,
    *,
    data: PathLike | None = None,
    llm: str | Sequence[str] = (),
    llm_url: str | None = None,
    sample: int | None = None,
    out: PathLike | None = None,
    progress: Progress = silent,
) -> Study:
    """Runs a study file, or the shipped study of that name, and saves its report as the page `out`.

    `data` is the folder of the data files. `llm` replaces the file's language models, and `sample` its sample sizes.
    """
    if out is not None:
        check_page_path(Path(out), [study_file(file)])
    ready = _prepare(file, data, llm, llm_url, sample)
    spec, runner = ready.spec, Runner(ready.datasets, ready.spec.seed)
    scorers = {name: Scorer(dataset.sample, spec.seed) for name, dataset in ready.datasets.items()}
    runs, results = {}, {}
    for number, cell in enumerate(ready.cells, 1):
        within = _within(progress, f"{number} of {len(ready.cells)}: {named(cell.place())}")
        within("", 0, None)
        run = runs[cell] = runner.run(cell, within)
        scores = None if run.problem else scorers[cell.data].scores(run.labels)
        failed = run.labels.count(None)
        results[cell] = CellResult(cell.place(), run.version, scores, run.problem, failed, run.first_failure, run.kept)
    tables = []
    for plan in ready.plans:
        entries = []
        for place, cell in plan.entries:
            other = _reference(plan, place, cell)
            comparable = other and not runs[cell].problem and not runs[other].problem
            gap = scorers[cell.data].compare(runs[cell].labels, runs[other].labels) if other and comparable else None
            entries.append(Entry(place, results[cell], gap))
        tables.append(TableResult(plan.table, entries, list(_audits(plan, ready, runner, progress))))
    summaries = [_summary(name, dataset, scorers[name], spec) for name, dataset in ready.datasets.items()]
    found = Study(spec.title, spec.about, spec.seed, summaries, list(results.values()), tables)
    if out is not None:
        save_study(found, out)
    return found


def study_costs(
    file: PathLike,
    *,
    data: PathLike | None = None,
    llm: str | Sequence[str] = (),
    llm_url: str | None = None,
    sample: int | None = None,
) -> list[Cost]:
    """The calls and tokens that each cell and each order audit of `study` would take. No model is asked."""
    ready = _prepare(file, data, llm, llm_url, sample)
    runner = Runner(ready.datasets, ready.spec.seed)
    audited = dict.fromkeys(cell for plan in ready.plans for cell in _audited(plan))
    return [*map(runner.cost, ready.cells), *(runner.cost(cell, audit=True) for cell in audited)]


def _prepare(
    file: PathLike, data: PathLike | None, llm: str | Sequence[str], url: str | None, size: int | None
) -> _Ready:
    """Refuses whatever can be known to be wrong before a model runs."""
    if size is not None and size < 1:
        raise InputError("--sample must be more than 0.")
    path = study_file(file)
    spec = read_spec(path)
    folder = Path(data) if data is not None else path.parent if path == Path(file) else Path()
    with _at(str(file)):
        planned = plans(spec, path.parent, [llm] if isinstance(llm, str) else llm, url)
    used = dict.fromkeys(cell.data for plan in planned for _, cell in plan.entries)
    audited = {cell.data for plan in planned for cell in _audited(plan)}
    for name in used:
        with _at(f"{file}: data.{name}"):
            data_files(spec.data[name], folder)
            if name in audited and spec.data[name].folds:
                raise InputError("An order audit needs one split, so leave out folds.")
    datasets = {}
    for name in used:
        with _at(f"{file}: data.{name}"):
            datasets[name] = load(spec.data[name], folder, path.parent, size, spec.seed)
    for plan in planned:
        plan.entries[:] = [(at, cell if datasets[cell.data].threads else cell.for_posts()) for at, cell in plan.entries]
    return _Ready(spec, planned, datasets, list(dict.fromkeys(cell for plan in planned for _, cell in plan.entries)))


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _within(progress: Progress, title: str) -> Progress:
    return lambda stage, done, total: progress(title, done, total)


def _reference(plan: Plan, place: Place, cell: Cell) -> Cell | None:
    """The one other cell that is like this one in all but what the table's reference names."""
    if not (reference := plan.table.reference):
        return None
    found = {other for at, other in plan.entries if fits(at, place | reference)}
    return found.pop() if len(found) == 1 and cell not in found else None


def _audited(plan: Plan) -> list[Cell]:
    """An audit shows the raw and the debiased behaviour together. A yes/no question has no order."""
    entries = plan.entries if plan.table.order_audit else []
    listing = (
        replace(cell, how=replace(cell.how, raw=False))
        for _, cell in entries
        if isinstance(cell.how, Prompting) and cell.how.instruction != "binary"
    )
    return list(dict.fromkeys(listing))


def _audits(plan: Plan, ready: _Ready, runner: Runner, progress: Progress) -> Iterator[Audited]:
    for cell in _audited(plan):
        dataset, within = ready.datasets[cell.data], _within(progress, f"Order audit: {named(cell.place())}")
        try:
            model = runner.model(cell, dataset.splits[0], within)
            yield Audited(cell.place(), audit_model_order(model, dataset.sample, seed=ready.spec.seed, progress=within))
        except VeracityError as error:
            yield Audited(cell.place(), None, str(error))


def _summary(name: str, dataset: Dataset, scorer: Scorer, spec: StudySpec) -> DataSummary:
    train, given = dataset.splits[0].train, spec.data[name]
    return DataSummary(
        name,
        len(dataset.sample.posts),
        dataset.available,
        len(train.posts) if train else 0,
        given.folds or 1,
        dict(sorted(Counter(dataset.sample.labels).items())),
        dataset.digest[:12],
        scorer.scores(dataset.majority()),
        [given.note] * bool(given.note) + dataset.notes,
    )
