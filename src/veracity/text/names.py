"""The names in a text, as far as capital letters tell."""

import regex

from veracity.text.words import terms

_WORD = r"\p{Lu}[\p{L}\p{M}\p{N}]*(?:[-'’&.]\p{L}[\p{L}\p{M}\p{N}]*)*"
_NAME = regex.compile(rf"(?<![\p{{L}}\p{{N}}]){_WORD}(?:(?:(?<=\b\p{{Lu}}|\bSt)\.)? {_WORD})*")
_SENTENCE_START = regex.compile(r"(?:^|[.!?:]\s)[\s\"“‘'(\[]*$")
_CALENDAR = frozenset(
    terms(
        """January February March April May June July August September October November December
        Monday Tuesday Wednesday Thursday Friday Saturday Sunday"""
    )
)


def names(text: str, *, openers: bool = False) -> list[frozenset[str]]:
    """The terms of each name, in order."""
    return [own for name in name_texts(text, openers=openers) if (own := frozenset(terms(name)) - _CALENDAR)]


def name_texts(text: str, *, openers: bool = False) -> list[str]:
    """Runs of capitalised words. A lone one that opens a sentence counts only with `openers`."""
    if not any(word[0].islower() for word in text.split()):  # a headline
        return []
    return [
        name[0]
        for name in _NAME.finditer(text)
        if openers
        or " " in name[0]
        or not (name[0][1:].islower() and _SENTENCE_START.search(text[max(0, name.start() - 6) : name.start()]))
    ]
