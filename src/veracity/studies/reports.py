"""Saving a report, as a page or as plots."""

import os
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from veracity.formats.output import check_path
from veracity.records.errors import InputError
from veracity.studies.moments import EarlyWarning
from veracity.studies.order_figures import OrderAudit
from veracity.studies.order_tables import order_introduction, order_tables
from veracity.studies.rankings import RankingEvaluation
from veracity.studies.tables import Report, introduction, legible, tables
from veracity.studies.trend import LearningCurve

ENDINGS = (".html", ".png", ".svg", ".pdf")

_TITLES = {LearningCurve: "Learning curve", EarlyWarning: "Early warning", OrderAudit: "Label order"}


def check_report_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuses before any work is done. No input has one of these endings, but a link to an input may."""
    check_path(path, inputs, ENDINGS)


def save_report(report: Report | OrderAudit, path: str | os.PathLike[str]) -> None:
    """A page with the tables and plots for .html; the plots alone for .png, .svg and .pdf."""
    from veracity.studies.order_plots import order_plots
    from veracity.studies.plots import draw, plots

    path = Path(path)
    check_report_path(path)
    kind, chosen = path.suffix.lower()[1:], order_plots(report) if isinstance(report, OrderAudit) else plots(report)
    if kind != "html" and isinstance(report, RankingEvaluation):
        raise InputError(f"Cannot write {path}: the scores of matches have no plots. Use .html for the tables.")
    if kind != "html" and not chosen:
        raise InputError(
            f"Cannot write {path}: the predictions have no probabilities or confidence to plot. "
            "Use .html for the tables, or name a column with --confidence-column."
        )
    content = _page(report, [draw([plot], "svg").decode() for plot in chosen]) if kind == "html" else draw(chosen, kind)
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _page(report: Report | OrderAudit, drawn: Iterable[str]) -> bytes:
    environment = Environment(
        loader=PackageLoader("veracity.studies"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["legible"] = legible
    page = environment.get_template("report.html").render(
        title=_TITLES.get(type(report), "Evaluation"),
        conclusion=report.conclusion if isinstance(report, OrderAudit) else [],
        advice=report.advice if isinstance(report, LearningCurve) else None,
        introduction=order_introduction(report) if isinstance(report, OrderAudit) else introduction(report),
        notes=report.notes,
        tables=order_tables(report) if isinstance(report, OrderAudit) else tables(report),
        plots=[svg[svg.index("<svg") :] for svg in drawn],
    )
    return page.encode()
