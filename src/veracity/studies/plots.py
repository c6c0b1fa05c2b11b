"""A report's plots. Figures are made without pyplot, so they need no display."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter
from matplotlib.typing import RcKeyType

from veracity.measure.curves import Bin
from veracity.measure.resampling import Estimate
from veracity.measure.scores import BINS, confidence_bins
from veracity.studies.evaluation import Evaluation
from veracity.studies.moments import EarlyWarning, Moment
from veracity.studies.rankings import RankingEvaluation
from veracity.studies.tables import Report, legible
from veracity.studies.trend import LearningCurve, Point

Plot = Callable[[Axes], None]

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # told apart by colour-blind readers
GREY = "#777777"
_LONGEST_LABEL = 28
_STYLE: dict[RcKeyType, object] = {
    "text.parse_math": False,  # a label may hold dollar signs
    "text.usetex": False,
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "veracity",  # the same report gives the same file
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
}
_UNDATED = {"svg": {"Date": None, "Creator": None, "Format": None, "Type": None}, "pdf": {"CreationDate": None}}
_FULL_SCALE = (-0.02, 1.02)


def plots(report: Report) -> list[Plot]:
    """Empty for predictions that have neither probabilities nor a confidence."""
    if isinstance(report, RankingEvaluation):
        return []
    if isinstance(report, LearningCurve):
        return [partial(_learning, report)]
    if isinstance(report, EarlyWarning):
        return [partial(_moments, report, title, moments) for title, moments in report.series().items()]
    names, most = list(report.curves), len(COLOURS)
    found: list[Plot] = [partial(_precision_recall, report, names[at : at + most]) for at in range(0, len(names), most)]
    for of, bins, error in (
        ("stated confidence", report.reliability, report.calibration_error),
        ("two-way probability", report.two_way_reliability, report.two_way_calibration_error),
    ):
        found += [partial(_reliability, of, bins, error)] if error else []
    return found


def draw(chosen: Sequence[Plot], kind: str) -> bytes:
    """The plots side by side, as "png", "svg" or "pdf"."""
    across = min(3, len(chosen))
    down = -(-len(chosen) // across)
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `_choose_fonts` says so, once
        figure = Figure(figsize=(5.2 * across, 5.6 * down), layout="constrained")
        for at, plot in enumerate(chosen, 1):
            plot(figure.add_subplot(down, across, at))
        if kind != "svg":
            _choose_fonts(figure.findobj(Text))
        figure.savefig(stream := io.BytesIO(), format=kind, dpi=150, metadata=_UNDATED.get(kind))
    return stream.getvalue()


def _precision_recall(report: Evaluation, names: Sequence[str], axes: Axes) -> None:
    keys = []
    for name, colour in zip(names, COLOURS, strict=False):
        curve, scores = report.curves[name], report.classes[name]
        label = f"{short(name)}: average precision {scores.average_precision:.1%}"
        keys += axes.step([0, *curve.recall], [curve.precision[0], *curve.precision], color=colour, label=label)
        axes.plot(scores.recall, scores.precision, "o", color=colour, markeredgecolor="white", markersize=8, zorder=3)
        axes.axhline(scores.rows / report.rows, color=colour, linewidth=1, linestyle=":")
    keys += axes.plot([], [], "o:", color=GREY, label="dot: the predicted labels; dotted: chance")
    axes.set(title="Precision and recall", xlabel="Recall", ylabel="Precision", xlim=_FULL_SCALE)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    finish(axes, keys)


def _reliability(of: str, bins: Sequence[Bin], error: Estimate, axes: Axes) -> None:
    said, right, rows = np.array([(part.confidence, part.accuracy, part.rows) for part in bins]).T
    middles = (confidence_bins(said) + 0.5) / BINS
    bars = axes.bar(
        middles, rows / rows.sum(), 0.94 / BINS, color="#d5dce3", label=f"share of the {rows.sum():,.0f} rows"
    )
    ideal = axes.plot([0, 1], [0, 1], ":", color=GREY, label="perfect calibration")
    found = axes.plot(said, right, "o-", color=COLOURS[0], label=f"accuracy: calibration error {error.value:.3f}")
    axes.set(title=f"Reliability of the {of}", xlabel="Confidence", ylabel="Accuracy", xlim=_FULL_SCALE)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    finish(axes, [*found, *ideal, bars])


def _learning(report: LearningCurve, axes: Axes) -> None:
    axes.set(title=f"Learning curve: {report.method}", xlabel="Training posts", xscale="log")
    _over_floor(report, report.points, {point.size: f"{point.size:,}" for point in report.points}, axes)


def _moments(report: EarlyWarning, title: str, moments: Sequence[Moment], axes: Axes) -> None:
    """Evenly spaced, since neither 0 nor the whole thread has a place on a log scale."""
    axes.set(title="Early warning", xlabel=f"{title} (not to scale)")
    _over_floor(report, moments, dict(enumerate([*(moment.name for moment in moments[:-1]), "all"])), axes)


def _over_floor(
    report: LearningCurve | EarlyWarning, points: Sequence[Point | Moment], ticks: dict[int, str], axes: Axes
) -> None:
    places, keys = list(ticks), []
    for name, estimates, floor, colour, style in (
        ("macro-F1", [point.macro_f1 for point in points], report.majority_macro_f1, COLOURS[0], "o-"),
        ("accuracy", [point.accuracy for point in points], report.majority_accuracy, COLOURS[1], ".--"),
    ):
        keys.append(band(axes, places, estimates, name, colour, style))
        keys.append(axes.axhline(floor.value, color=colour, linestyle=":", label=f"{name} of the majority floor"))
    axes.set_ylabel("Score")
    axes.set_xticks(places, list(ticks.values()), rotation=45, rotation_mode="xtick")
    axes.minorticks_off()
    finish(axes, keys)


def band(
    axes: Axes, places: Sequence[int], estimates: Sequence[Estimate], name: str, colour: str, style: str
) -> Line2D:
    """A line within its intervals. Returns its key for the legend."""
    value, low, high = np.array([(of.value, of.low, of.high) for of in estimates], dtype=np.float64).T
    axes.fill_between(places, low, high, color=colour, alpha=0.15, linewidth=0)
    return axes.plot(places, value, style, color=colour, label=f"{name}, with its 95% interval")[0]


def finish(axes: Axes, keys: Sequence[Any]) -> None:
    axes.set_ylim(_FULL_SCALE)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(0, -0.18), borderaxespad=0, fontsize=9)


def short(label: str) -> str:
    """The tables have the whole label."""
    return legible(label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 9]}…{label[-8:]}")


def _choose_fonts(texts: Sequence[Text]) -> None:
    """Adds installed fonts for the scripts that matplotlib's own lacks."""
    families, missing = [], {ord(character) for text in texts for character in text.get_text()}
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: (entry.name != "DejaVu Sans", entry.name)):
        if missing and entry.weight == 400 and entry.style == "normal" and not entry.name.startswith("Last Resort"):
            font = font_manager.get_font(entry.fname)
            if covered := set(filter(font.get_char_index, missing)):
                families.append(entry.name)
                missing -= covered
    for text in texts:
        text.set_fontfamily(families)
    if missing:
        logging.getLogger(__name__).warning(
            "No installed font has %r, so the plot shows boxes. Install one, or save as .svg or .html.",
            "".join(map(chr, sorted(missing)[:10])),
        )
