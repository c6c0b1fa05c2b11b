"""Looking up the evidence for a step."""

import datetime
from collections.abc import Sequence

from veracity.judge.case import Case, open_cases
from veracity.judge.selection import vocabulary
from veracity.records.passages import Passage, Source
from veracity.text.names import name_texts
from veracity.text.words import terms

_FIRST, _FOLLOW_UP = 4, 3  # passages
_ENOUGH = 0.8  # of the statement's words, in one passage
_LEADS = 4  # sentences whose names are followed


def gather(source: Source, texts: Sequence[str], as_of: datetime.date) -> list[list[Passage]]:
    """The passages for each text. Where no one passage covers it, a second search follows the names in the first."""
    found = source.search(texts, _FIRST)
    cases = open_cases(list(zip(texts, found, strict=True)), as_of)
    queries = {at: query for at, case in enumerate(cases) if (query := _follow_up(case))}
    for at, more in zip(queries, source.search(list(queries.values()), _FIRST + _FOLLOW_UP), strict=True):
        found[at] += [passage for passage in more if passage not in found[at]][:_FOLLOW_UP]
    return found


def _follow_up(case: Case) -> str | None:
    if not case.together:
        return None
    leads = case.together.sentences[:_LEADS]
    first = [sentence for sentence in case.consulted if sentence.passage == leads[0].passage]
    if case.selector.coverage(first) >= _ENOUGH:
        return None
    known, claimed = vocabulary(leads), set(terms(case.statement))
    open_words = [word for word in case.statement.split() if not known.issuperset(terms(word))]
    new_names = [name for each in leads for name in name_texts(each.span.text) if not claimed.issuperset(terms(name))]
    return " ".join(dict.fromkeys(open_words + new_names)) if new_names else None
