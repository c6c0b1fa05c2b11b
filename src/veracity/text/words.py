"""The words of a text, reduced so that their variants compare equal."""

import unicodedata
from functools import lru_cache

import regex
import Stemmer

STOP_WORDS = frozenset(
    """a about after all also am an and another any are as at be because been before being between both but by can could
    did do does during each either for from had has have having he her hers him his how i if in into is it its may me
    might my of on onto or other our over s shall she should so some such t than that the their theirs them then there
    these they this those through to under until upon us was we were what when where whether which while who whom whose
    why will with within would you your""".split()
)

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"([{UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+)", regex.V1)
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")


def words(text: str) -> list[str]:
    """Lower-case words without accents. A script written without spaces gives overlapping pairs of characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    found = []
    for run, word in _WORD.findall(text.casefold()):
        if word:
            found.append(word)
        else:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return found


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and making one is cheap.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))
