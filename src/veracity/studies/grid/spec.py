"""The format of a study file."""

import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from veracity.detect.prompting import choices
from veracity.detect.settings import Settings
from veracity.detect.training import FEWEST_POSTS
from veracity.formats.files import read_bytes
from veracity.records.errors import InputError

T = TypeVar("T")
Each = Annotated[list[T], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]
Value = bool | int | str
Count = Annotated[int, Field(ge=1)]

BEST = "best"  # the wording that does best on training rows
OVER = ("shots", "training_rows")  # what a line can be drawn over


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key, value in given.items() if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"there is no key {key!r}. The keys are {', '.join(cls.model_fields)}")
            if value == []:
                raise ValueError(f"the list {key} is empty")
        return given


class DataSpec(_Part):
    train: Each[str] = []
    test: Each[str] = []
    file: Each[str] = []
    folds: Annotated[int, Field(ge=2, le=20)] | None = None
    sample: Count | None = None
    labels: Each[str] = []
    columns: dict[Literal["text", "label", "id", "event", "time", "parent", "thread", "author"], str] = {}
    note: str = ""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.file) == bool(self.test) or (self.file and self.train):
            raise ValueError("give either test (with train, if there is one) or file")
        if self.folds and not self.file:
            raise ValueError("folds divide a file, and do not go with train and test")
        return self


class ModelSpec(_Part):
    llm: str | None = None
    llm_url: str | None = None
    method: str | None = None
    encoder: str | None = None
    epochs: Count | None = None
    training_rows: Each[Annotated[int, Field(ge=FEWEST_POSTS)]] = []
    data: Each[str] = []

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.llm) == bool(self.method):
            raise ValueError("give either llm or method")
        kind, others = ("llm", {"encoder", "epochs", "training_rows"}) if self.llm else ("method", {"llm_url"})
        if stray := others & self.model_fields_set:
            raise ValueError(f"{min(stray)} does not go with {kind}")
        if self.method == "prompt":
            raise ValueError("name a language model with llm")
        try:
            Settings(self.method or "auto", self.encoder, epochs=self.epochs).check()
        except InputError as error:
            raise ValueError(in_keys(error)) from None
        return self


class Grid(_Part):
    """The fields of `Prompting` other than the model. `Prompting.check` knows which values they take."""

    instruction: Each[str] = []
    wording: Each[int | Literal["best"]] = []
    language: Each[str] = []
    shots: Each[int] = []
    selection: Each[str] = []
    view: Each[str] = []
    refine: Each[bool] = []
    refine_llm: Each[str] = []
    refine_llm_url: Each[str] = []
    raw: Each[bool] = []
    context: Each[int] = []
    templates: Each[str] = []

    @model_validator(mode="after")
    def _usable(self) -> Self:
        for name in self.model_fields_set - {"refine", "refine_llm", "refine_llm_url", "templates"}:
            for value in getattr(self, name):
                choice: dict[str, Any] = {name: None if (name, value) == ("wording", BEST) else value}
                try:
                    choices.Prompting("", **choice).check()
                except InputError as error:
                    raise ValueError(in_keys(error)) from None
        return self


AXES = ("data", "model", "training_rows", *Grid.model_fields)
DEFAULTS: dict[str, Any] = {
    each.name: each.default for each in fields(choices.Prompting) if each.name in Grid.model_fields
} | {"wording": BEST, "templates": None}


class Published(_Part):
    credit: str
    headers: Annotated[list[str], Field(min_length=1)]
    rows: list[list[str | float]]

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if any(len(row) != len(self.headers) for row in self.rows):
            raise ValueError("each row needs as many entries as there are headers")
        return self


class TableSpec(_Part):
    title: str = "Results"
    note: str = ""
    data: Each[str] = []
    models: Each[str] = []
    grid: Each[Grid] = [Grid()]
    rows: Each[str] = []
    columns: Each[str] = []
    measure: Each[Literal["accuracy", "macro_f1", "weighted_f1", "balanced_accuracy"]] = ["macro_f1"]
    reference: dict[str, Value] = {}
    plot: Literal["bars", "lines"] | None = None
    per_label: bool = False
    order_audit: bool = False
    published: Published | None = None

    @model_validator(mode="after")
    def _laid_out(self) -> Self:
        placed = [*self.rows, *self.columns]
        for axis in (*placed, *self.reference):
            if axis not in AXES:
                raise ValueError(f"rows, columns and reference take {', '.join(AXES)}, not {axis!r}")
            if placed.count(axis) > 1:
                raise ValueError(f"{axis} stands twice in rows and columns")
        if "data" in self.reference:
            raise ValueError("a paired difference needs the same posts, so reference cannot name data")
        if self.plot == "lines" and not (self.columns and self.columns[-1] in OVER):
            raise ValueError(f"lines are drawn over the last of columns, which must be {' or '.join(OVER)}")
        return self


class StudySpec(_Part):
    title: str = "Study"
    about: str = ""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    data: Annotated[dict[str, DataSpec], Field(min_length=1)]
    models: dict[str, ModelSpec] = {}
    grid: Grid = Grid()
    table: Each[TableSpec] = [TableSpec()]

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        uses = [(f"models.{name}.data", model.data, list(self.data)) for name, model in self.models.items()]
        for number, table in enumerate(self.table, 1):
            uses.append((f"table {number}.data", table.data, list(self.data)))
            uses.append((f"table {number}.models", table.models, list(self.models)))
        for place, names, known in uses:
            if unknown := [name for name in names if name not in known]:
                raise ValueError(f"{place}: there is no {unknown[0]!r}, only {', '.join(known) or 'none'}")
        return self


def read_spec(path: Path) -> StudySpec:
    try:
        return StudySpec.model_validate(tomllib.loads(read_bytes(path).decode("utf-8-sig")))
    except ValidationError as error:
        raise InputError(f"{path}: {_first_problem(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a TOML file in UTF-8: {error}.") from None


def in_keys(error: InputError) -> str:
    """A message about options, for the keys of the same names."""
    words = str(error).removesuffix(".").split(" ")
    return " ".join(word[2:].replace("-", "_") if word.startswith("--") else word for word in words)


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    steps = list(problem["loc"])
    if steps[:1] == ["table"] and len(steps) > 1:
        steps[:2] = [f"table {int(steps[1]) + 1}"]
    # The other steps are places in a list, and the members of a union.
    place = ".".join(step for step in steps if isinstance(step, str) and step not in ("int", "str", "bool", "[key]"))
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "this is missing"
    elif problem["type"] == "model_type":
        cause = f"this should be a table of keys, not {problem['input']!r:.60}"
    else:
        cause = f"{problem['msg'].replace('Input', 'this', 1)}, not {problem['input']!r:.60}"
    return f"{place}: {cause}" if place else cause
