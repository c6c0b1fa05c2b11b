"""Users' text in the terminal and in pages, where it must stay text."""

import re
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from veracity.cli.common import printable


def plain(text: str, style: str = "") -> Text:
    """On one line, with no markup and no control codes."""
    return Text(re.sub(r"[^\S ]+", " ", printable(text)), style, overflow="fold")


def percent(confidence: float) -> str:
    # Rounding must not turn "very likely" into "certain".
    return ">99%" if 0.995 <= confidence < 1 else f"{confidence:.0%}"


def hanging(marker: Text, body: RenderableType) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(marker, body)
    return grid


def page(template: str, **values: object) -> Iterator[str]:
    """A page that needs no other file, in pieces, reading each row only when its turn comes."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("veracity.cli"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.get_template(template).generate(**values)
