"""From a study file's grids to cells: one model, with one strategy, on one data set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from veracity.detect.prompting.choices import Prompting, is_loopback
from veracity.detect.prompting.phrases import Phrases, read_templates
from veracity.detect.settings import Settings
from veracity.records.errors import InputError
from veracity.studies.grid.spec import AXES, BEST, DEFAULTS, ModelSpec, StudySpec, TableSpec, Value, in_keys

MOST_CELLS = 2000

Place = dict[str, Value | None]  # a value for each axis that applies: a trained model has no shots

_WORDS = {("raw", True): "raw", ("raw", False): "debiased", ("refine", True): "refined", ("refine", False): "unrefined"}


@dataclass(frozen=True, slots=True)
class Cell:
    data: str
    model: str
    how: Prompting | Settings
    training_rows: int | None = None

    def __hash__(self) -> int:
        return hash(repr(self))

    def place(self) -> Place:
        """With only those choices that are not the default."""
        place: Place = {"data": self.data, "model": self.model}
        if isinstance(self.how, Settings):
            return place | ({"training_rows": self.training_rows} if self.training_rows else {})
        usual = Prompting("")
        chosen = {axis: value for axis in DEFAULTS if (value := getattr(self.how, axis)) != getattr(usual, axis)}
        return place | chosen | ({"templates": ", ".join(self.how.templates)} if self.how.templates else {})

    def for_posts(self) -> "Cell":
        """The same run, where no post has replies."""
        if isinstance(self.how, Settings):
            return self
        how = replace(self.how, view=DEFAULTS["view"], refine=False, refine_llm=None, refine_llm_url=None)
        return replace(self, how=how)


@dataclass(frozen=True, slots=True)
class Plan:
    table: TableSpec
    entries: list[tuple[Place, Cell]]


def named(place: Mapping[str, Value | None], axes: Sequence[str] = AXES) -> str:
    def words(axis: str, value: Any) -> str:
        if axis in ("data", "model", "instruction", "selection", "view"):
            return str(value)
        if axis == "shots":
            return f"{value}-shot"
        return _WORDS.get((axis, value)) or f"{axis.replace('_', ' ')} {'default' if value is None else value}"

    return ", ".join(words(axis, place[axis]) for axis in axes if axis in place)


def fits(place: Place, wanted: Place) -> bool:
    return all(wanted[axis] == value for axis, value in place.items() if axis in wanted)


def plans(spec: StudySpec, folder: Path, llms: Sequence[str], url: str | None) -> list[Plan]:
    """`llms`, on the server at `url`, replace the file's language models. `folder` holds the file's templates."""
    found, room = [], MOST_CELLS
    for number, table in enumerate(spec.table, 1):
        models = _models(spec, table, llms, url)
        entries = []
        try:
            for entry in _entries(spec, table, models, folder):
                entries.append(entry)
                if (room := room - 1) < 0:
                    raise InputError(f"The study has more than {MOST_CELLS:,} cells. Shorten its lists, or split it.")
            if not entries:
                raise InputError("There is no model to run. Add one under [models], or give --llm.")
            found.append(Plan(_referring(spec, table, llms, [place for place, _ in entries]), entries))
        except InputError as error:
            raise InputError(f"table {number}: {error}") from None
    _check_servers([cell.how for plan in found for _, cell in plan.entries], url)
    return found


def _models(spec: StudySpec, table: TableSpec, llms: Sequence[str], url: str | None) -> dict[str, ModelSpec]:
    models = {name: spec.models[name] for name in table.models or spec.models}
    if not llms or (table.models and not any(model.llm for model in models.values())):
        return models
    trained = {name: model for name, model in models.items() if model.method}
    if not all(llms) or trained.keys() & set(llms):
        raise InputError("--llm needs the name of a model, other than those of the study's trained models.")
    return trained | {name: ModelSpec(llm=name, llm_url=url) for name in llms}


def _entries(
    spec: StudySpec, table: TableSpec, models: Mapping[str, ModelSpec], folder: Path
) -> Iterator[tuple[Place, Cell]]:
    shared = {axis: [value] for axis, value in DEFAULTS.items()} | spec.grid.model_dump(exclude_unset=True)
    for data, (name, model) in product(table.data or spec.data, models.items()):
        place: Place = {"data": data, "model": name}
        if model.data and data not in model.data:
            continue
        if model.method:
            settings = Settings(model.method, model.encoder, epochs=model.epochs, seed=spec.seed)
            sizes: Sequence[int | None] = model.training_rows or [None]
            for rows in sizes:
                yield place | ({"training_rows": rows} if rows else {}), Cell(data, name, settings, rows)
            continue
        for grid in table.grid:
            lists = shared | grid.model_dump(exclude_unset=True)
            for values in product(*lists.values()):
                chosen = dict(zip(lists, values, strict=True))
                yield place | chosen, Cell(data, name, _prompting(model, chosen, folder))


def _prompting(model: ModelSpec, chosen: dict[str, Any], folder: Path) -> Prompting:
    """A choice that cannot matter gets its default, so that combinations which are the same run are equal."""
    chosen = chosen | {"wording": None if chosen["wording"] == BEST else chosen["wording"]}
    if file := chosen.pop("templates"):
        chosen["templates"] = read_templates(folder / file)
        Phrases(chosen["language"], chosen["templates"])
    how = Prompting(model.llm or "", model.llm_url, **chosen)
    if not how.shots:
        how = replace(how, selection=DEFAULTS["selection"])
    if how.view == "source" or not how.refine:
        how = replace(how, refine=False, refine_llm=None, refine_llm_url=None)
    try:
        how.check()
    except InputError as error:
        raise InputError(f"{in_keys(error)}.") from None
    return how


def _referring(spec: StudySpec, table: TableSpec, llms: Sequence[str], places: Sequence[Place]) -> TableSpec:
    reference = dict(table.reference)
    if llms and (model := spec.models.get(str(reference.get("model")))) and model.llm:
        reference["model"] = llms[0]
    if not any(reference.items() <= place.items() for place in places):
        raise InputError(f"No cell fits the reference ({named(reference)}).")
    return table.model_copy(update={"reference": reference})


def _check_servers(hows: Sequence[Prompting | Settings], allowed: str | None) -> None:
    """A study file may come from anyone, and must not send the user's posts or key where it likes."""
    urls = {url for how in hows if isinstance(how, Prompting) for url in (how.llm_url, how.refine_llm_url)}
    used = {url.rstrip("/") for url in urls if url is not None}
    for url in sorted(used - {(allowed or "").rstrip("/")}):
        if not is_loopback(url):
            raise InputError(f"The study would send posts to {url}. To allow that, give the same address as --llm-url.")
    if allowed is not None and allowed.rstrip("/") not in used:
        raise InputError("The study has no model on the server of --llm-url. Name one with --llm.")
