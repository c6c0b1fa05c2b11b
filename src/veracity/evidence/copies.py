"""Keeping the copies of one passage from filling a list of results."""

from collections.abc import Iterable
from dataclasses import dataclass

from veracity.records.passages import Passage
from veracity.text.sentences import sentences
from veracity.text.words import terms, words

_ALIKE = 0.7  # the share of their words that two texts have in common
_VARIANTS = 2


@dataclass
class _Family:
    words: set[str]
    leaders: list[Passage]


def set_copies_apart(query: str, ranked: Iterable[Passage], limit: int) -> tuple[list[Passage], list[Passage]]:
    """The first `limit` passages that are not copies of a better one, and the copies that were passed over.

    A near-copy that says something else about the query, such as another number, keeps its place: it may be the
    correction. Only one does for each text, or a counter in a repeated message would be enough to fill the list.
    """
    asked = set(terms(query))
    families: list[_Family] = []
    distinct: list[Passage] = []
    copies: list[Passage] = []
    for passage in ranked:
        own = set(words(passage.text))
        family = next((each for each in families if len(own & each.words) >= _ALIKE * len(own | each.words)), None)
        if family is None:
            families.append(_Family(own, [passage]))
        elif _adds_to(family.leaders, passage, asked):
            family.leaders.append(passage)
        else:
            copies.append(passage)
            continue
        distinct.append(passage)
        if len(distinct) == limit:
            break
    return distinct, copies


def _adds_to(leaders: list[Passage], passage: Passage, asked: set[str]) -> bool:
    # Fact-checks of one claim are no copies of each other, nor of a page that makes the claim.
    if all(passage.review != leader.review or (passage.review and passage.date != leader.date) for leader in leaders):
        return True
    # Entries written to one pattern, such as those on two towns, are not copies if the query tells them apart.
    covered = {term for leader in leaders for term in terms(f"{leader.title} {leader.text}")}
    if asked.intersection(terms(f"{passage.title} {passage.text}")) - covered:
        return True
    return len(leaders) < _VARIANTS and all(_said(passage, asked) != _said(leader, asked) for leader in leaders)


def _said(passage: Passage, asked: set[str]) -> list[list[str]]:
    return [words(sentence) for sentence in sentences(passage.text) if asked.intersection(terms(sentence))]
