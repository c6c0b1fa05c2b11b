"""Running cells, and keeping their predictions so that none is run twice."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import msgspec

from veracity.detect.model import Model
from veracity.detect.prompting.api import prompted_model
from veracity.detect.prompting.billing import Bill
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.detector import Prompted, calls_to_fit
from veracity.detect.prompting.label_sets import define, read_labels
from veracity.detect.prompting.phrases import Phrases
from veracity.detect.protocol import Progress, silent
from veracity.detect.settings import Settings
from veracity.detect.training import learn, usable
from veracity.models.hub import model_version
from veracity.models.language import language_model
from veracity.records.cache import cache_folder
from veracity.records.errors import InputError, ModelError, VeracityError
from veracity.records.rows import Failure
from veracity.studies.grid.cells import Cell, Place
from veracity.studies.grid.datasets import Dataset, Split, drawn
from veracity.studies.order import OrderPlan

_BILLED = ("calls", "most_calls", "tokens", "too_long")


@dataclass(frozen=True, slots=True)
class Run:
    version: str = ""
    labels: tuple[str | None, ...] = ()  # for each post of the sample; None where it failed
    first_failure: str | None = None
    problem: str | None = None  # why the cell could not run
    kept: bool = False  # from an earlier run


@dataclass(frozen=True, slots=True)
class Cost:
    place: Place
    calls: int = 0
    most_calls: int = 0  # with those that compare wordings and find hard examples
    tokens: int = 0
    remark: str = ""
    problem: str | None = None


class Runner:
    def __init__(self, datasets: Mapping[str, Dataset], seed: int) -> None:
        self._datasets, self._seed = datasets, seed
        self._versions: dict[tuple[str, str | None], str] = {}
        self._stopped: dict[object, str] = {}  # servers that are unreachable or out of quota, with the cause

    def run(self, cell: Cell, progress: Progress) -> Run:
        how = cell.how
        served = isinstance(how, Prompting) and (how.llm_url or how.refine_llm_url)
        server = (how.llm, how.llm_url, how.refine_llm, how.refine_llm_url) if isinstance(how, Prompting) else None
        try:
            versions, file = self._identity(cell)
            if kept := _kept(file):
                return kept
            if server in self._stopped:
                return Run(problem=self._stopped[server])
            run = self._predict(cell, versions, progress)
        except VeracityError as error:
            if served and isinstance(error, ModelError):
                self._stopped[server] = str(error)
            return Run(problem=str(error))
        if not any(run.labels):
            return Run(versions, problem=f"Every post failed. The first was {run.first_failure}")
        if served and run.first_failure:  # the cause may pass, and the other replies are cached
            return run
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_bytes(msgspec.json.encode(run))
        draft.replace(file)
        return run

    def cost(self, cell: Cell, audit: bool = False) -> Cost:
        """Asks no model, so wordings are not compared and hard examples are stood in for by ordinary ones."""
        how, data = cell.how, self._datasets[cell.data]
        try:
            if not audit and _kept(self._identity(cell)[1]):
                return Cost(cell.place(), remark="kept from an earlier run")
            if isinstance(how, Settings):
                return Cost(cell.place(), remark="trains on this machine")
            bills = [self._bill(replace(cell, how=how.rehearsed()), split, audit) for split in data.splits]
        except VeracityError as error:
            return Cost(cell.place(), problem=str(error))
        calls, most, tokens, too_long = (sum(getattr(bill, name) for bill in bills) for name in _BILLED)
        if not audit:
            most += sum(calls_to_fit(how, len(set(split.train.labels))) for split in data.splits if split.train)
        remarks = ["order audit"] * audit + [f"posts too long: {too_long:,}"] * bool(too_long)
        return Cost(cell.place(), calls, most, tokens, ", ".join(remarks))

    def model(self, cell: Cell, split: Split, progress: Progress = silent) -> Model:
        train = split.train
        if train is None and (isinstance(cell.how, Settings) or cell.how.shots):
            raise InputError("This needs training rows, and the data set has no train file.")
        if isinstance(cell.how, Prompting):
            return prompted_model(cell.how, self._datasets[cell.data].labels, train, seed=self._seed, progress=progress)
        assert train
        if (cell.training_rows or 0) > len(train.posts):
            raise InputError(f"There are only {len(train.posts):,} training rows.")
        chosen = train.take(drawn(train, cell.training_rows, self._seed))
        return learn(chosen, cell.how, measure=False, progress=progress)

    def _bill(self, cell: Cell, split: Split, audit: bool) -> Bill:
        model, sample = self.model(cell, split), self._datasets[cell.data].sample.take(split.rows)
        assert isinstance(model.detector, Prompted)
        return OrderPlan.of(model, sample, None).bill() if audit else model.detector.bill(usable(sample).posts)

    def _predict(self, cell: Cell, versions: str, progress: Progress) -> Run:
        data = self._datasets[cell.data]
        labels: list[str | None] = [None] * len(data.sample.posts)
        failure, names = None, []
        for split in data.splits:
            model = self.model(cell, split, progress)
            names.append(model.name)
            progress("Labelling", 0, None)
            found = model.findings(data.sample.take(split.rows).posts, explain=False)
            for row, finding in zip(split.rows, found, strict=True):
                if isinstance(finding, Failure):
                    failure = failure or f"{finding.id}: {finding.failure}"
                else:
                    labels[row] = finding.label
        return Run(versions or ", ".join(names), tuple(labels), failure)

    def _identity(self, cell: Cell) -> tuple[str, Path]:
        """The versions of the cell's pretrained models, and a file named after all that decides its predictions."""
        how, data, wording = cell.how, self._datasets[cell.data], None
        if isinstance(how, Prompting):
            taught = sorted({label for split in data.splits if split.train for label in split.train.labels})
            labels = read_labels(data.labels, how.language) if data.labels else define(taught, None, how.language)
            wording = Phrases(how.language, how.templates).texts, labels
            versions = self._version(how.llm, how.llm_url)
            if how.refine_llm:
                versions += f", refined by {self._version(how.refine_llm, how.refine_llm_url)}"
        else:
            versions = model_version(how.encoder) if how.encoder else ""
            if how.encoder and (folder := Path(how.encoder)).is_dir():
                versions += f" {max((file.stat().st_mtime_ns for file in folder.iterdir()), default=0)}"
        decisive = [version("veracity"), data.digest, self._seed, cell.training_rows]
        key = sha256(msgspec.json.encode([*decisive, how, wording, versions], order="sorted")).hexdigest()
        return versions, cache_folder("studies") / f"{key}.json"

    def _version(self, name: str, url: str | None) -> str:
        if (name, url) not in self._versions:
            self._versions[name, url] = language_model(name, url).version
        return self._versions[name, url]


def _kept(file: Path) -> Run | None:
    try:
        return replace(msgspec.json.decode(file.read_bytes(), type=Run), kept=True)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
