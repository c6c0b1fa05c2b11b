"""A study's report as one page that needs no other file."""

import os
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from veracity.formats.output import check_path
from veracity.records.errors import InputError
from veracity.studies.grid.layout import Section, sections
from veracity.studies.grid.results import Study, TableResult
from veracity.studies.tables import legible


def check_page_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_path(path, inputs, (".html",))


def save_study(study: Study, path: str | os.PathLike[str]) -> None:
    check_page_path(Path(path))
    environment = Environment(
        loader=PackageLoader("veracity.studies"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: legible(" ".join(value.split())) if type(value) is str else value,
    )
    drawn = [(section, _drawn(study, section)) for section in sections(study)]
    page = environment.get_template("study.html").render(title=study.title, sections=drawn)
    try:
        Path(path).write_bytes(page.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _drawn(study: Study, section: Section) -> list[str]:
    from veracity.studies.grid.charts import charts
    from veracity.studies.order_plots import order_plots
    from veracity.studies.plots import draw

    if (source := section.plotted) is None:
        return []
    plots = charts(study, source) if isinstance(source, TableResult) else order_plots(source)
    return [svg[svg.index("<svg") :] for svg in (draw([plot], "svg").decode() for plot in plots)]
