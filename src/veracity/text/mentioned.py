"""Who and what an English sentence names, and which words are its subject."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex

from veracity.text import reference_words as known
from veracity.text.words import STOP_WORDS

_WORD = (
    r"(?:\p{Lu}\.(?:\p{Lu}\.)*|(?:Mrs?|Ms|Dr|St|Prof|Sen|Gov|Rep|Gen|Lt|Sgt|Jr)\.|\p{Lu}\w*(?:[-&]\w+|['’]\p{Lu}\w+)*)"
)
_NAME = regex.compile(rf"(?<![\w-]){_WORD}(?: (?:(?:van|von|de|der|da|bin|al|&) )*{_WORD}){{0,7}}")
_OF_NAME = regex.compile(rf" (?:of|for)(?: the)? {_WORD}(?: (?:and )?{_WORD}){{0,3}}")
_PLACED = re.compile(r"\b(?:in|at|near|across|into|throughout|outside|(?:north|south|east|west)(?:ern| of)) $", re.I)
_ARTICLE = re.compile(r"\b(?:([Tt]he)|[Aa]n?) $")
_NOUN_BEFORE = re.compile(r"\b([a-z]+),? $")
_NOUN_AFTER = re.compile(
    r"(?:,| is| was) (?:an?|the)(?: [\w-]+){0,3}? ([a-z]+)(?=[,.;]| (?:of|in|at|for|from|who|that|and|based)\b)"
)
_SUBJECT = re.compile(
    r"(?:(?:In|On|By|Since|Last)\b[\w \x01]{0,24}, )?"
    r"((?:(?:[Tt]he )?\x01+ and )?(?:[Tt]he )?\x01+|[Tt]he(?: [\w\x01-]+){1,3}?)"
    rf"(?=(?:, [^,]{{1,80}},)? (?:(?:also|now|\w+ly) )?(?:{known.AUXILIARY}|{known.PAST}|(?<=\x01 )[a-z]+s)\b)"
)


class Mention(NamedTuple):
    start: int
    end: int
    text: str  # with any title
    name: str  # without it
    phrase: str  # with its article
    kind: Literal["person", "thing", "unknown"]
    gender: str | None
    nouns: list[str]  # by which it may be called later: "bridge", "minister"


def mentions(sentence: str) -> Iterator[Mention]:
    position = 0
    while found := _NAME.search(sentence, position):
        start, end = found.span()
        words = found[0].split(" ")
        opens = not any(map(str.isalnum, sentence[max(0, start - 3) : start]))
        while words and (_is_common(words[0].lower()) and not words[0][1:].isupper()):
            start += len(words.pop(0)) + 1
            opens = False
        if words and words[-1].lower() in known.THINGS and (more := _OF_NAME.match(sentence, end)):
            end = more.end()
        position = end
        # One capitalised word that opens a sentence may be any word.
        if words and not (opens and len(words) == 1 and _is_ordinary(words[0].lower(), sentence[end : end + 24])):
            yield _mention(sentence, start, end, words)


def subject_of(masked: str) -> tuple[int, int] | None:
    """Where a plain subject stands, in a sentence whose names are written as runs of \\x01."""
    found = _SUBJECT.match(masked)
    return found.span(1) if found else None


def _is_common(word: str) -> bool:
    return word in STOP_WORDS or word in known.NOT_NAMES


def _is_ordinary(word: str, after: str) -> bool:
    follows = re.match(rf"['’]s|, (?:an?|the|who|\d)|,? (?:and [A-Z]|(?:also |\w+ly )?{known.VERB}\b)", after)
    return not follows or word in known.PEOPLE or word in known.THINGS or word.endswith("ing")


def _mention(sentence: str, start: int, end: int, words: list[str]) -> Mention:
    before, text = sentence[max(0, start - 24) : start], sentence[start:end]
    lower = [word.lower().rstrip(".") for word in words]
    titles = [at for at, word in enumerate(lower[:-1]) if word in known.PEOPLE]
    nouns = [noun[1]] if (noun := _NOUN_BEFORE.search(before)) and not before.endswith(", ") else []
    if said := _NOUN_AFTER.match(sentence, end):
        nouns = [said[1], *nouns]
    nouns = [noun for noun in nouns if noun in known.PEOPLE or noun in known.THINGS]
    article = _ARTICLE.search(before)
    is_thing = any(word in known.THINGS or word in known.PLACES for word in lower[titles[-1] + 1 if titles else 0 :])
    if not is_thing and (titles or (nouns and nouns[0] in known.PEOPLE)):
        nouns += [lower[at] for at in titles[-1:]]
        name = " ".join(words[titles[-1] + 1 :]) if titles else text
        gender = next((known.PEOPLE[noun] for noun in nouns if len(known.PEOPLE.get(noun, "")) == 1), None)
        return Mention(start, end, text, name, name if " " in name else text, "person", gender, nouns)
    if is_thing or nouns or article or _PLACED.search(before) or words[-1].isupper() or known.PEOPLE_OF.search(text):
        nouns = [noun for noun in nouns + lower[-1:] * (" " in text) if noun in known.THINGS]
        if article and article[1]:
            return Mention(start - 4, end, text, text, f"the {text}", "thing", None, nouns)
        return Mention(start, end, text, text, text, "thing", None, nouns)
    is_person = 2 <= len(words) <= 3 and lower[-1] not in known.PEOPLE
    return Mention(start, end, text, text, text, "person" if is_person else "unknown", None, [])
