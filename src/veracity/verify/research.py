"""Looking up the evidence for a step."""

import datetime
from collections.abc import Sequence

from veracity.judge.case import Case, open_cases, published, surface_stance
from veracity.judge.selection import vocabulary
from veracity.records.passages import Passage, Source
from veracity.text.names import name_texts, names
from veracity.text.words import terms

_FIRST, _FOLLOW_UP = 4, 3  # passages
_REVIEWS = 8  # fact-checks, beside those
_DEEPEST = 1000  # results among which to look for passages that are old enough
_BRIEF = 6  # terms
_KEPT, _AS_CLOSE = 2, 0.05  # passages that stay by rank alone, and the gap in similarity within which others do
_ENOUGH = 0.8  # of the statement's words, in one passage
_SAME_MATTER = 0.6  # likewise, in one sentence
_LEADS = 4  # sentences whose names are followed


def gather(source: Source, texts: Sequence[str], as_of: datetime.date) -> list[list[Passage]]:
    """The passages to read for each text."""
    found = candidates(source, texts, as_of)
    general = [at for at, text in enumerate(texts) if _long_and_general(text)]
    for at, case in zip(general, open_cases([(texts[at], found[at]) for at in general], as_of), strict=True):
        found[at] = _closest(case, found[at])
    return found


def _long_and_general(text: str) -> bool:
    """With no names to hold it, the model finds such a statement settled by passages on a neighbouring subject."""
    return len(names(text)) < 2 and len(set(terms(text))) > _BRIEF


def _closest(case: Case, passages: list[Passage]) -> list[Passage]:
    similarity = case.selector.similarity
    bar = max(similarity.values(), default=0) - _AS_CLOSE
    close = {sentence.passage for sentence, cosine in similarity.items() if cosine >= bar}
    kept = {*passages[:_KEPT], *close}
    # However far down, a passage that could settle the statement stays if it looks like a dissent, or is the newest.
    leads = [max(reading.sentences, key=case.selector.relevance) for reading in case.alone]
    stances = {lead.passage: surface_stance(case.statement, lead) for lead in leads}
    heard = {stance for passage, stance in stances.items() if passage in kept}
    newest = max(map(published, kept), default=datetime.date.min)
    kept |= {
        lead.passage
        for lead in leads
        if (stances[lead.passage] not in heard or published(lead.passage) > newest)
        and case.selector.coverage([lead]) >= _SAME_MATTER
    }
    return [each for each in passages if each in kept or each in case.too_new or each.review]


def candidates(source: Source, texts: Sequence[str], as_of: datetime.date) -> list[list[Passage]]:
    """The results for each text. Where no one passage covers it, a second search follows the names in the first."""
    found = _search(source, texts, _FIRST, as_of)
    cases = open_cases(list(zip(texts, found, strict=True)), as_of)
    queries = {at: query for at, case in enumerate(cases) if (query := _follow_up(case))}
    for at, more in zip(queries, _search(source, list(queries.values()), _FIRST + _FOLLOW_UP, as_of), strict=True):
        found[at] += [passage for passage in more if passage not in found[at]][:_FOLLOW_UP]
    return found


def _search(source: Source, queries: Sequence[str], limit: int, as_of: datetime.date) -> list[list[Passage]]:
    """Passages published after `as_of` take no place. One is kept, last, so that the result can say so.

    Fact-checks have places of their own, so that they crowd out neither other evidence nor one that dissents.
    """
    found: dict[str, list[Passage]] = {}
    waiting, depth = list(queries), limit
    while waiting:
        deeper = []
        for query, passages in zip(waiting, source.search(waiting, depth), strict=True):
            known = [passage for passage in passages if passage.known_on(as_of)]
            plain, reviews = [each for each in known if not each.review], [each for each in known if each.review]
            later = [passage for passage in passages if not passage.known_on(as_of)]
            found[query] = plain[:limit] + reviews[:_REVIEWS] + later[:1]
            if len(plain) < limit and len(reviews) < _REVIEWS and len(passages) == depth < _DEEPEST:
                deeper.append(query)
        waiting, depth = deeper, 8 * depth
    return [list(found[query]) for query in queries]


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
