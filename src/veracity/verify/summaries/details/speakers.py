"""Statements given to someone who did not make them, and quotations that the source lacks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from veracity.verify.summaries.details.lexicon import SAYING
from veracity.verify.summaries.details.mismatch import Mismatch
from veracity.verify.summaries.details.names import Names, keys
from veracity.verify.summaries.details.prose import Prose

_QUOTATION = re.compile(r"""(?<!\w)(?:["“]([^"“”\n]{12,600})["”]|['‘]((?:[^'‘’\n]|\b['’]\b){12,600})['’])(?!\w)""")
_SHORTEST_QUOTATION = 4  # words; fewer are a title or a term
_MATCH = 0.2  # the share of what is said that a sentence of the source must have
_MEMORY = 6  # sentences over which "he" or "the company" keeps its meaning
_SUBJECT_REACH = 14  # words between a speaker and the verb


class Saying(NamedTuple):
    speaker: list[range]  # the names in the subject, such as a person's and their employer's; none for "he"
    content: set[str]


class Speakers:
    def __init__(self, source: Prose, names: Names) -> None:
        self._source, self._names = source, names

    def mismatches(self, summary: Prose) -> Iterator[Mismatch]:
        by_sentence: dict[int, list[range]] = {}
        for name in self._names.find(summary):
            by_sentence.setdefault(summary.sentence_of(name), []).append(name)
        for sentence, names in by_sentence.items():
            for saying in _sayings(summary, sentence, names):
                if saying.speaker and (found := self._compare(summary, saying)):
                    yield found

    def _compare(self, summary: Prose, saying: Saying) -> Mismatch | None:
        source, names = self._source, self._names
        name = saying.speaker[0]
        span = summary.span(name)
        unknown = len(names.missing(summary, name)) == len(keys(summary, name))
        nearest = source.nearest(saying.content, 4)
        sentence, share = nearest[0] if nearest and len(saying.content) > 2 else (0, 0)
        if share < _MATCH:
            why = f"The source does not quote {summary.quoted(span)}."
            return Mismatch(*span, "other_speaker", 0.5, None, None, why) if unknown else None
        if not unknown and any(fit >= 0.8 * share and self._may_speak(summary, saying, at) for at, fit in nearest):
            return None
        rival = self._speaker_of(sentence)
        outright = rival is not None and source.sentence_of(rival) == sentence
        strength = min(1, (0.3 + share * 0.6) * (1 if outright else 0.7 if rival else 0.5) + 0.5 * unknown)
        instead = source.span(rival) if rival else None
        why = f"The source does not give this to {summary.quoted(span)}."
        if instead:
            why = f"The source gives this to {source.quoted(instead)}, not to {summary.quoted(span)}."
        return Mismatch(*span, "other_speaker", strength, source.spans[sentence], instead, why)

    def _may_speak(self, summary: Prose, saying: Saying, sentence: int) -> bool:
        """Whether the speaker is named in this sentence, or around it with no other speaker between."""

        aliases = {alias for name in saying.speaker for alias in self._names.aliases(summary, name)}
        earlier = range(sentence, max(-1, sentence - 2 * _MEMORY), -1)
        # A quotation's speaker often ends it, but "she added" points back.
        attributed = any(_sayings(self._source, sentence, []))
        later = range(sentence, sentence if attributed else min(len(self._source.spans), sentence + 4))
        for direction in earlier, later:
            for at in direction:
                if self._names.is_mentioned(aliases, at):
                    return True
                if self._named_speaker(at):
                    break
        return False

    def _speaker_of(self, sentence: int) -> range | None:
        """Who speaks in this sentence, if it says that anyone does."""
        if not any(_sayings(self._source, sentence, [])):
            return None
        earlier = range(sentence, max(-1, sentence - _MEMORY), -1)
        return next((name for at in earlier if (name := self._named_speaker(at))), None)

    def _named_speaker(self, sentence: int) -> range | None:
        sayings = _sayings(self._source, sentence, self._names.by_sentence[sentence])
        return next((saying.speaker[0] for saying in sayings if saying.speaker), None)


def _sayings(prose: Prose, sentence: int, names: list[range]) -> Iterator[Saying]:
    place = prose.sentences[sentence]
    for at in place:
        word = prose.words[at]
        if word.plain == "according" or (word.plain == "per" and prose.plain_at(at - 1) == "as"):
            speaker = [name for name in names if 0 < name.start - at <= 5]
        elif word.plain in SAYING and word.written.islower():
            speaker = _subject(prose, at, names)
        else:
            continue
        own = {index for name in speaker for index in name}
        after = prose.terms(index for index in range(at + 1, place.stop) if index not in own)
        before = prose.terms(index for index in range(place.start, at) if index not in own)
        yield Saying(speaker, after if len(after) > 3 else before | after)


def _subject(prose: Prose, verb: int, names: list[range]) -> list[range]:
    """The names that stand for the subject of a verb of saying, the likeliest first."""
    first = prose.sentences[prose.words[verb].sentence].start
    before = [prose.words[at].plain for at in range(max(first, verb - 2), verb)]
    if {"he", "she", "they", "it", "i", "we", "was", "were", "been", "be", "is", "are", "and"} & set(before):
        return []
    following = [name for name in names if 0 < name.start - verb <= 3]
    if (
        following
        and prose.gap(verb).strip()
        and (not names or names[0] == following[0] or set(prose.gap(verb)) & set("'\"”’"))
    ):
        return following  # '"...," said Ada Quill'
    near = [name for name in names if 0 <= verb - name.stop <= _SUBJECT_REACH]
    if near and (verb - near[-1].stop <= 2 or "," in prose.gap(verb)):
        direct = "," not in prose.gap(verb)
        # In "the Orlan chancellor said" the name only describes the speaker.
        described = direct and prose.words[near[-1].stop].term and prose.plain_at(near[-1].start - 1) == "the"
        return [] if described and near[-1].stop < verb else near[::-1] if direct else near
    return []


def new_quotations(summary: Prose, source: Prose) -> Iterator[Mismatch]:
    for found in _QUOTATION.finditer(summary.text):
        place = summary.place(*found.span())
        if len(place) < _SHORTEST_QUOTATION:
            continue
        pairs = [f" {summary.plain(range(at, at + 2))} " in source.running for at in place[:-1]]
        if (lacking := 1 - sum(pairs) / len(pairs)) > 0.4:
            nearest = source.nearest(summary.terms(place), 1)
            sentence = source.spans[nearest[0][0]] if nearest and nearest[0][1] >= 0.5 else None
            strength = lacking * min(1, 0.3 + len(place) / 12)
            why = "The source does not have these quoted words."
            yield Mismatch(*summary.span(place), "new_quotation", strength, sentence, None, why)
