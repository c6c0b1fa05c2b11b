"""Users' text in the terminal and in pages, where it must stay text."""

import re
from collections.abc import Iterator

from rich.text import Text

from veracity.cli.common import printable


def plain(text: str, style: str = "") -> Text:
    """On one line, with no markup and no control codes."""
    return Text(re.sub(r"[^\S ]+", " ", printable(text)), style, overflow="fold")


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
