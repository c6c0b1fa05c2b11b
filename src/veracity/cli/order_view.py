"""An audit of label order, laid out for a terminal."""

from dataclasses import replace

from rich.console import Console

from veracity.cli.common import printable
from veracity.cli.eval_view import laid_out
from veracity.studies.order_figures import OrderAudit
from veracity.studies.order_tables import PREFERENCE, order_introduction, order_tables, ranked
from veracity.studies.tables import Table

_LISTED = 6  # orders; more are left to the page
_MOST_FIGURES = 5  # positions; with more, the heat map has only its shades
_SHADES = "·░▒▓█"
_KEY = "Accuracy from: " + "  ".join(f"{shade} {100 * at // len(_SHADES)}%" for at, shade in enumerate(_SHADES))
_BAR = 20  # characters, for all of the choices


def show_order(audit: OrderAudit) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for at, sentence in enumerate(audit.conclusion):
        console.print(printable(sentence), style="" if at else "bold")
    console.print()
    console.print(printable(order_introduction(audit)), style="dim")
    for note in audit.notes:
        console.print(printable(note), style="yellow")
    for table in order_tables(audit, each_order=len(audit.orders) <= _LISTED):
        console.print()
        console.print(table.title, style="bold")
        drawn = _shaded(table) if table.heat else _with_bars(table, audit) if table.title == PREFERENCE else table
        console.print(laid_out(drawn))
        if table.heat:
            console.print(_KEY, style="dim")
    if audit.scores and len(audit.orders) > _LISTED:
        best, *_, worst = (", ".join(audit.orders[at]) for at in ranked(audit.scores))
        console.print(printable(f"Best order: {best}.\nWorst order: {worst}."), style="dim")


def _shaded(table: Table) -> Table:
    rows, size = [], len(table.heat[0])
    for (label, *figures, posts), heat in zip(table.rows, table.heat, strict=True):
        shades = [_SHADES[min(int(share * len(_SHADES)), len(_SHADES) - 1)] for share in heat]
        cells = [f"{3 * shade} {figure:>5}" for shade, figure in zip(shades, figures, strict=True)]
        rows.append([label, *(cells if size <= _MOST_FIGURES else ["".join(shades)]), posts])
    first, *places, last = table.headers
    return Table([first, *(places if size <= _MOST_FIGURES else [f"At 1 to {size}"]), last], rows)


def _with_bars(table: Table, audit: OrderAudit) -> Table:
    bars = ["█" * round(_BAR * share.value) for share in audit.choices.by_position] + ["", ""]
    rows = [[f"{name:<2} {bar}", *cells] for (name, *cells), bar in zip(table.rows, bars, strict=True)]
    return replace(table, rows=rows)
