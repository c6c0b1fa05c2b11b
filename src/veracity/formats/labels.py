"""Labels as people type them."""

from typing import Any

from veracity.formats.cells import cell_text


def plain_label(value: Any) -> str:
    return " ".join(cell_text(value).casefold().split())
