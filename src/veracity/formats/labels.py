"""Labels as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from veracity.formats.cells import cell_text

MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "<na>"})  # how pandas, R and spreadsheets write no value

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))
_WHOLE = re.compile(r"([+-]?\d+)(?:\.0+|,00?)")
_JOINT = re.compile(r"(?<=[^\W\d_])[\s_\-‐–]+(?=[^\W_])|(?<=\d)[\s_\-‐–]+(?=[^\W\d_])")  # not in "-1" or "1-2"


def plain_label(value: Any) -> str:
    """The same for "Fake", "fake " and "FAKE"; for 1, 1.0 and "1"; and for True and "TRUE"."""
    return _plain(cell_text(value))


def label_key(value: Any) -> str:
    """The same for all spellings of a label, such as "Half-true", "half true" and "HALF_TRUE"."""
    # Turkish capitals lose or gain the dot of their i when case is folded.
    return _JOINT.sub("", plain_label(value).removesuffix(".")).replace("ı", "i").replace("i\u0307", "i")


def merge_spellings(names: Sequence[str]) -> list[str]:
    """Each name in its commonest spelling, or the first in alphabetical order among equals."""
    counts = Counter(names)
    commonest: dict[str, str] = {}
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    merged = {name: commonest.setdefault(label_key(name), name) for name in ranked}
    return [merged[name] for name in names]


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).casefold().split())
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text
