"""Whether the English models can read a text."""

from functools import cache
from typing import Any

import regex

from veracity.text.words import STOP_WORDS

_LETTER = regex.compile(r"\p{L}")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_WORD = regex.compile(r"\p{L}+")
_SAMPLE = 2000

# A language identifier is unreliable on one short sentence, where the commonest words are not.
_ENGLISH = STOP_WORDS - set("a also am an as at be do her i in me my on over s so t to was we will".split())
_FOREIGN = frozenset(
    """der die das den dem ein eine ist sind und nicht von mit hat wurde im zu auf le la les un une des du est sont et
    dans pas au sur el los las una es está fue en de del que y por se il di che è della sono não os um uma foi na da em
    het een van zijn niet är och det er og ikke jest nie się je bir ve bu için yang dan adalah tidak
    là của và""".split()
)


def is_english(text: str) -> bool:
    """False only when the text is plainly in another language: names and fragments count as English."""
    text = text[:_SAMPLE]
    # One character of a script such as Chinese says as much as several Latin letters.
    if not text.isascii() and 3 * len(_OTHER_SCRIPT.findall(text)) > len(_LETTER.findall(text)):
        return False
    found = _WORD.findall(text)
    common = [word for word in found if not word[0].isupper()] or [word.lower() for word in found if text.isupper()]
    telling = [*(word.lower() for word in found[:1] if found[0] not in common), *common]
    lead = sum((word in _ENGLISH) - (word in _FOREIGN) for word in telling)
    if lead >= 2 or (lead == 1 and len(found) < 15):
        return True
    if lead <= -2 and len(common) > 2 - lead:
        return False
    if len(common) < 2 and lead == 0 and "".join(common).isascii():
        return True
    # Names mislead the identifier, so the words between them must look foreign too.
    doubt = 0.5 if lead < 0 else 0.02
    return max(_english_chance(text.lower()), _english_chance(" ".join(common)) / 5) > doubt


def _english_chance(text: str) -> float:
    """As a share of the likeliest language's."""
    ranked = dict(_identifier().rank(text))
    return float(ranked["en"] / max(ranked.values()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
