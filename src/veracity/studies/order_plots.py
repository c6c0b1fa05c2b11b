"""The plots of an audit of label order."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from veracity.measure.resampling import Estimate
from veracity.studies.order_figures import OrderAudit, OrderScores
from veracity.studies.order_tables import ranked
from veracity.studies.plots import COLOURS, GREY, Plot, band, finish, short

_MOST_WRITTEN = 10  # positions, past which the figures do not fit in the cells
_DARK = 0.55
_POSITION = "Position in the list of labels"


def order_plots(audit: OrderAudit) -> list[Plot]:
    curve = partial(_preference, audit)
    return [partial(_heat, audit.scores), curve, partial(_orders, audit.scores)] if audit.scores else [curve]


def _heat(scores: OrderScores, axes: Axes) -> None:
    heat = np.array(list(scores.accuracy_by_position.values()))
    rows, size = heat.shape
    mesh = axes.pcolormesh(np.arange(size + 1) + 0.5, np.arange(rows + 1) - 0.5, 100 * heat, cmap="Blues")
    mesh.set_clim(0, 100)
    if size <= _MOST_WRITTEN:
        mesh.set(edgecolor="white", linewidth=1.5)
        for (row, place), share in np.ndenumerate(heat):
            ink = "white" if share > _DARK else "black"
            axes.text(place + 1, row, f"{100 * share:.0f}", ha="center", va="center", color=ink)
    else:
        axes.figure.colorbar(mesh, ax=axes)
    axes.set_yticks(range(rows), [short(label) for label in scores.posts], fontsize=min(10, 250 / rows))
    axes.set(title="Accuracy by label and position (%)", xlabel="Position of the right label", ylim=(rows - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(visible=False)
    _whole_numbers(axes)


def _preference(audit: OrderAudit, axes: Axes) -> None:
    size = len(audit.labels)
    keys = [
        band(axes, range(1, size + 1), audit.choices.by_position, "share of choices", COLOURS[0], "o-"),
        band(axes, range(1, size + 1), audit.probability.by_position, "mean probability", COLOURS[1], ".--"),
        axes.axhline(1 / size, color=GREY, linestyle=":", label=f"no bias: 1 in {size}"),
    ]
    axes.set(title="Preference by position", xlabel=_POSITION, ylabel="Share")
    _finish(axes, keys, [*audit.choices.by_position, *audit.probability.by_position])


def _orders(scores: OrderScores, axes: Axes) -> None:
    each, default = [scores.by_order[at].macro_f1 for at in ranked(scores)], scores.debiased.macro_f1
    keys = [
        band(axes, range(1, len(each) + 1), each, "one order", COLOURS[0], "o"),
        axes.axhline(scores.mean.macro_f1.value, color=COLOURS[0], linestyle=":", label="mean of the orders"),
        band(axes, [1, len(each)], [default] * 2, "debiased", COLOURS[2], "-"),
    ]
    axes.set(title="Macro-F1 of each order", xlabel="Orders, best first", ylabel="Macro-F1")
    axes.set_xlim(0.5, len(each) + 0.5)
    _finish(axes, keys, [*each, default])


def _finish(axes: Axes, keys: Sequence[Any], shown: Sequence[Estimate]) -> None:
    """From zero, so that a small effect looks small, but not up to 100% if that would hide it."""
    finish(axes, keys)
    top = min(1, max(0.1, 1.3 * max(of.high or of.value for of in shown)))
    axes.set_ylim(-0.02 * top, 1.02 * top)
    _whole_numbers(axes)


def _whole_numbers(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
