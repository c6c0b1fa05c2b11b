"""One source of any length, read once, from which each of many statements gets the sentences that bear on it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veracity.judge.figures import harmonise
from veracity.judge.hearsay import Report
from veracity.judge.selection import Selector, Sentence, split
from veracity.judge.similarity import vectors
from veracity.records.passages import PAGE_BREAK, Passage
from veracity.text.language import is_english
from veracity.text.names import name_texts
from veracity.text.references import stand_alone
from veracity.text.words import terms

TOKENS = 220  # of a premise; more cost time and distract most models
# Outside English, and most of all across languages, the right sentences are harder to find. In characters:
_FOREIGN, _TRANSLATED = 1200, 3000
_SHORTLIST = 60  # sentences by meaning, and as many by words
_SAMPLES = 9  # places at which the language is looked at
_CLOSE = 1  # closeness, from which a sentence is about the same thing
_REPEATED = 0.6  # the share of a statement's terms
_REPORTING = re.compile(r"\b(?:claim|sa(?:y|id)|wr[io]te|alleg|rumou?r|myth|hoax|post|den[iy]|debunk|false)", re.I)
_HEADING = re.compile(r".{0,60}\w")
_POSSESSIVE = re.compile(r"['’]s\b.*")


@dataclass(frozen=True, slots=True)
class Grounds:
    premise: str
    nearest: Passage  # the sentence that bears most on the statement
    closeness: float  # in words and in meaning, each from 0 to 1
    english: bool  # the statement and the premise


class LongSource:
    def __init__(self, text: str) -> None:
        self.sentences = split(Passage(text, page=1 if PAGE_BREAK in text else None))
        self._english = all(is_english(text[len(text) * at // _SAMPLES :][:2000]) for at in range(_SAMPLES - 1))
        spans = [(each.span.start, each.span.start + len(each.span.text)) for each in self.sentences]
        self._alone = dict(zip(self.sentences, stand_alone(text, spans), strict=True))
        self._vectors: dict[bool, np.ndarray] = {}
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._full_names: dict[str, set[str]] = defaultdict(set)  # by their last word
        for at, sentence in enumerate(self.sentences):
            for name in name_texts(sentence.span.text):
                if " " in (name := _POSSESSIVE.sub("", name)):
                    self._full_names[name.rpartition(" ")[2]].add(name)
            for term in sentence.terms:
                self._holders[term].append(at)

    def lacks(self, term: str) -> bool:
        return term not in self._holders

    def grounds(self, statements: Sequence[str], english: bool, tokens: int = TOKENS) -> list[Grounds]:
        """`english` is whether the statements are."""
        found = self._all_grounds(statements, english and self._english, tokens)
        if english and not self._english:  # of a source in two languages, the English part gets the better models
            own = [at for at, each in enumerate(found) if each.closeness >= _CLOSE and is_english(each.nearest.text)]
            for at, grounds in zip(own, self._all_grounds([statements[at] for at in own], True, tokens), strict=True):
                found[at] = grounds
        return found

    def _all_grounds(self, statements: Sequence[str], english: bool, tokens: int) -> list[Grounds]:
        if not statements:
            return []
        if english not in self._vectors:
            self._vectors[english] = vectors([each.span.text for each in self.sentences], english)
        return [
            self._grounds(statement, self._vectors[english] @ vector, english, tokens)
            for statement, vector in zip(statements, vectors(statements, english), strict=True)
        ]

    def _grounds(self, statement: str, cosines: np.ndarray, english: bool, tokens: int) -> Grounds:
        asked = set(terms(statement))
        by_words = np.zeros(len(cosines))
        for term in asked & self._holders.keys():
            by_words[self._holders[term]] += np.log(1 + len(cosines) / len(self._holders[term]))
        shortlist = np.union1d(np.argsort(-cosines)[:_SHORTLIST], np.argsort(-by_words)[:_SHORTLIST]).tolist()
        selector = Selector(statement, {self.sentences[at]: float(cosines[at]) for at in shortlist})
        ranked = sorted(selector.similarity, key=selector.relevance, reverse=True)
        if english:
            chosen = selector.choose(ranked, tokens)
        else:
            room = _FOREIGN if selector.coverage(ranked) > 0.3 else _TRANSLATED
            chosen = ranked[: 1 + int(np.searchsorted(np.cumsum([len(each.span.text) for each in ranked]), room))]
        denied = {each: each.report for each in chosen if english and each.report and _repeats(statement, each.report)}
        rebuttals = [report.rebuttal for report in denied.values()]
        premise = " ".join(
            f"It is not true that {denied[each].content}" if each in denied else self._text(each, chosen)
            for each in sorted(chosen, key=lambda each: each.span.start)
            if each in denied or each.span not in rebuttals
        )
        premise = harmonise(statement, self._named_in_full(statement, premise))
        nearest = next((each for each in ranked[:3] if not _HEADING.fullmatch(each.span.text)), ranked[0])
        return Grounds(premise, nearest.span, selector.relevance(ranked[0]), english)

    def _named_in_full(self, statement: str, premise: str) -> str:
        """A source gives a full name once. Without that sentence, a model doubts that the surname is the same."""
        for name in name_texts(statement):
            name = _POSSESSIVE.sub("", name)
            surname = name.rpartition(" ")[2]
            known = self._full_names.get(surname, ())
            if (
                name not in premise
                and any(name in full for full in known)
                and len({full.split()[-2] for full in known}) == 1
            ):
                premise = re.sub(rf"\b{re.escape(surname)}\b", name, premise, count=1)
        return premise

    def _text(self, sentence: Sentence, chosen: Sequence[Sentence]) -> str:
        """After a gap, "he" would seem to mean someone else."""
        return " ".join((sentence.span.text if sentence.previous in chosen else self._alone[sentence]).split())


def _repeats(statement: str, report: Report) -> bool:
    """Whether the statement gives as a fact what the source passes on only to debunk."""
    own = set(terms(statement))
    shared = own.intersection(terms(report.content))
    return report.debunked and len(shared) >= _REPEATED * len(own) and not _REPORTING.search(statement)
