"""Tables of phrases, looked up just before or just after a position in lower-case text."""

import re
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")

# Letters of the scripts that put spaces between words, where a phrase must not end inside a word.
LETTER = "a-zß-öø-ɏα-ωа-џ"
_IS_LETTER = re.compile(f"[{LETTER}]").match


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of the phrases that does not stop inside a word, branching letter by letter."""
    rests: dict[str, list[str]] = {}
    for phrase in phrases:
        rests.setdefault(phrase[:1], []).append(phrase[1:])
    branches = [re.escape(first) + any_of(rest) for first, rest in rests.items() if first]
    if "" in rests:
        branches.append(f"(?!(?<=[{LETTER}])[{LETTER}])")
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def spellings(table: Mapping[str, Meaning]) -> dict[str, Meaning]:
    """Each spelling with its meaning, from keys that list them with spaces between and "_" for a space."""
    return {phrase.replace("_", " "): meaning for listed, meaning in table.items() for phrase in listed.split()}


class Following(Generic[Meaning]):
    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self._meanings = meanings
        self._pattern = re.compile(f"[ -]?({any_of(meanings)})")

    def at(self, text: str, position: int) -> tuple[Meaning, int] | None:
        """The meaning of the phrase that comes next, and where it ends."""
        found = self._pattern.match(text, position)
        return (self._meanings[found[1]], found.end()) if found else None


class Preceding(Generic[Meaning]):
    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self._meanings = {phrase[::-1]: meaning for phrase, meaning in meanings.items()}
        self._longest = max(map(len, meanings)) + 2
        self._pattern = re.compile(f" ?({any_of(self._meanings)})")

    def at(self, text: str, position: int) -> tuple[Meaning, int] | None:
        """The meaning of the phrase that came last, and where it starts."""
        found = self._pattern.match(text[max(0, position - self._longest) : position][::-1])
        return (self._meanings[found[1]], position - found.end()) if found else None
