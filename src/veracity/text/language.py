"""Whether the English models can read a text."""

from functools import cache
from typing import Any

import regex

_LETTER = regex.compile(r"\p{L}")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_WORD = regex.compile(r"\p{L}+")
# Frequent in English and rare in every other language of the Latin script, unlike "in", "a", "is" or "was".
_ENGLISH_ONLY = frozenset(
    "the and with that which this from were been has his their they who not than it its there would".split()  # noqa: SIM905
)
_SAMPLE = 2000


def is_english(text: str) -> bool:
    """False only when the text is plainly in another language: names and short fragments count as English."""
    text = text[:_SAMPLE]
    # One character of a script such as Chinese says as much as several Latin letters.
    if not text.isascii() and 3 * len(_OTHER_SCRIPT.findall(text)) > len(_LETTER.findall(text)):
        return False
    found = _WORD.findall(text)
    if 15 * sum(word.lower() in _ENGLISH_ONLY for word in found) >= len(found):
        return True
    common = [word for word in found if not word[0].isupper()]
    if not common and not text.isupper():
        return True
    # Names mislead the identifier, so the words between them must look foreign too.
    return _english_chance(text.lower()) > 0.01 or (len(common) > 2 and _english_chance(" ".join(common)) > 0.2)


def _english_chance(text: str) -> float:
    ranked = dict(_identifier().rank(text))
    return float(ranked["en"] / max(ranked.values()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
