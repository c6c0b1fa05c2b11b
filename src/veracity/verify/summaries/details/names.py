"""Names that the source lacks, or that stand where it has another."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from veracity.text.words import stem
from veracity.verify.summaries.details.lexicon import ALIASES, CALENDAR, TITLES
from veracity.verify.summaries.details.mismatch import Mismatch, replacement
from veracity.verify.summaries.details.prose import Prose
from veracity.verify.summaries.details.swaps import Slot, swaps

_NEAREST = 4  # sentences searched for the name's place
_OCCURRENCES = 30  # of one word, that are looked at
_CROSSED = 0.4  # what a word counts when it has moved to the other side of a name
_FAINT = 0.3  # below this strength, a name that the source has is as likely to be in its place
_LONGEST_ACRONYM = 8
_CAPITALISED_NOUNS = 0.3  # with more capitals than this share, as in German, they mark no names
# How readily a name of one kind takes the place of another kind.
_KINSHIP = {frozenset(("person", "body")): 0.6, frozenset(("place", "body")): 0.6, frozenset(("person", "place")): 0.4}
_JOINS = (" ", "-", "", ". ", ".", "'", "’", " & ", "\u00a0")


class Name(NamedTuple):
    place: range
    keys: frozenset[str]
    aliases: set[str]
    kind: str


class Names:
    def __init__(self, source: Prose) -> None:
        self._source = source
        self._common = _lower_case(source)
        self._inner = _inner_capitals(source)
        self.by_sentence: dict[int, list[range]] = defaultdict(list)
        self._by_key: dict[str, list[range]] = defaultdict(list)
        self._by_keys: dict[frozenset[str], list[range]] = defaultdict(list)
        self._read: dict[range, Name] = {}
        for name in self.find(source):
            if not self._is_common(source, name) or (len(name) > 1 and not _in_heading(source, name)):
                self.by_sentence[source.sentence_of(name)].append(name)
            own = frozenset(keys(source, name))
            self._by_keys[own].append(name)
            for key in own:
                self._by_key[key].append(name)

    def find(self, prose: Prose) -> list[range]:
        """Runs of capitalised words, without the titles before them."""
        common, inner = _lower_case(prose), _inner_capitals(prose)
        runs: list[range] = []
        for at, word in enumerate(prose.words):
            if not word.written[0].isupper() or not word.term or word.plain in CALENDAR:
                continue
            if (
                _opens(prose, at)
                and word.written[1:].islower()
                and not (word.plain in inner or word.plain in self._inner)
            ):
                following = prose.words[at + 1 : at + 2]
                joined = following and following[0].written[0].isupper() and prose.gap(at + 1) == " "
                if (
                    not joined
                    or word.term in common
                    or word.term in self._common
                    or word.plain.endswith(("ing", "ly", "ed"))
                ):
                    continue
            if (
                runs
                and runs[-1].stop == at
                and prose.gap(at) in _JOINS
                and at not in prose.sentences[word.sentence][:1]
            ):
                runs[-1] = range(runs[-1].start, at + 1)
            else:
                runs.append(range(at, at + 1))
        return [run for run in runs if keys(prose, run)]

    def mismatches(self, summary: Prose) -> Iterator[Mismatch]:
        if not summary.english and len(_inner_capitals(summary)) > _CAPITALISED_NOUNS * len(summary.vocabulary):
            return
        source, slots = self._source, []
        for place in self.find(summary):
            name, around = self._name(summary, place), summary.around(place)
            near = [
                self._name(source, each)
                for at, _ in source.nearest(set(around), _NEAREST)
                for each in self.by_sentence[at]
            ]
            rivals = [
                (
                    source.fit(around, each.place, crossed=_CROSSED)
                    * _KINSHIP.get(frozenset((each.kind, name.kind)), 1),
                    each,
                )
                for each in near
                if not self._same(name, each)
            ]
            # A name that the summary has close by is in its place already.
            free = [
                pair for pair in rivals if not any(around[key][0] > 0.5 for key in pair[1].aliases if key in around)
            ]
            best, rival = max(free, key=itemgetter(0), default=(0, None))
            if missing := self.missing(summary, place):
                strength = _novelty(summary, place, missing)
                if rival and best >= 0.6:
                    yield self._other(summary, name, rival, min(1, strength * (0.9 + best / 5)))
                else:
                    span = summary.span(place if len(missing) >= len(name.keys) else range(missing[0], missing[-1] + 1))
                    why = f"The source does not mention {summary.quoted(span)}."
                    yield Mismatch(*span, "new_name", strength, None, None, why)
                continue
            elsewhere = [self._name(source, each) for key in name.keys for each in self._by_key[key][:_OCCURRENCES]]
            mentions = [each.place for each in near + elsewhere if self._same(name, each)]
            if not mentions or (len(place) == 1 and self._is_common(summary, place)):
                continue
            slots.append(
                Slot(name, place, max(source.fit(around, each, crossed=_CROSSED) for each in mentions), rivals)
            )
            if rival:
                lead = best - max(source.fit(around, each, crossed=0.8) for each in mentions)
                if (lead := lead * self._room(name, rival)) >= 3 * _FAINT:
                    yield self._other(summary, name, rival, min(0.75, lead / 3))
        for name, rival, strength in swaps(summary, slots, self._same):
            if strength >= _FAINT:
                yield self._other(summary, name, rival, strength)

    def _room(self, name: Name, rival: Name) -> float:
        """Less than 1 when the rival's sentence may speak of the name as well."""
        source = self._source
        sentence = source.sentence_of(rival.place)
        if self.is_mentioned(name.aliases, sentence):
            return 0.5
        # "He" or "the firm" may stand for it.
        return 0.75 if sentence and self.is_mentioned(name.aliases, sentence - 1) else 1

    def _name(self, prose: Prose, place: range) -> Name:
        if prose is self._source and place in self._read:
            return self._read[place]
        name = Name(place, frozenset(keys(prose, place)), self.aliases(prose, place), self._kind(prose, place))
        if prose is self._source:
            self._read[place] = name
        return name

    def _same(self, one: Name, other: Name) -> bool:
        if len(one.keys) == len(other.keys) == 2 and one.keys != other.keys and self._uses(one.keys):
            return False  # two people of one family
        if not one.aliases.isdisjoint(other.keys) or not other.aliases.isdisjoint(one.keys):
            return True
        return any(key[:4] == another[:4] and _alike(key, another) for key in one.keys for another in other.keys)

    def _uses(self, own: frozenset[str]) -> list[range]:
        """Where the source has just this name."""
        return self._by_keys.get(own, [])[:_OCCURRENCES]

    def aliases(self, prose: Prose, name: range) -> set[str]:
        """Its keys and initials, and those of the source's fuller forms of it: "Ada" and "AQ" for "Quill"."""
        source, own = self._source, keys(prose, name)
        found = own | {stem(alias) for at in name for alias in ALIASES.get(prose.words[at].plain, ())}
        if len(name) > 1:
            found.add(_initials(prose, name))
        for key in own:
            for fuller in self._by_key[key][:_OCCURRENCES]:
                if own < (theirs := keys(source, fuller)) and len(theirs) <= 3:
                    found |= theirs
                if source.gap(fuller.start).endswith("("):  # the short form, after the long one
                    found |= source.terms(range(max(0, fuller.start - len(key)), fuller.start))
                elif fuller.stop < len(source.words) and source.gap(fuller.stop).endswith("(") and own <= theirs:
                    found.add(source.words[fuller.stop].term)
        return found - {""}

    def _kind(self, prose: Prose, name: range) -> str:
        """Place, body or person, by the words that come before it here and throughout the source."""
        leads = [self._source.plain_at(each.start - 1) for each in self._uses(frozenset(keys(prose, name)))]
        leads.append(prose.plain_at(name.start - 1))
        if 4 * sum(lead in ("in", "across", "near", "from") for lead in leads) >= len(leads):
            return "place"
        is_body = 3 * sum(lead in ("the", "a", "an") for lead in leads) >= len(leads)
        return "body" if is_body or prose.words[name[-1]].written.isupper() else "person"

    def _is_common(self, prose: Prose, name: range) -> bool:
        """Whether it is ordinary words in capitals, as in a heading."""
        return keys(prose, name) <= self._common

    def _other(self, summary: Prose, name: Name, rival: Name, strength: float) -> Mismatch:
        return replacement(
            "other_name", strength, summary, summary.span(name.place), self._source, self._source.span(rival.place)
        )

    def is_mentioned(self, aliases: set[str], sentence: int) -> bool:
        """Whether a sentence of the source has a name in any form."""
        source = self._source
        terms = source.terms(source.sentences[sentence]) | {
            _initials(source, each) for each in self.by_sentence[sentence]
        }
        return any(_alike(alias, term) for term in terms for alias in aliases if alias[0] == term[0])

    def missing(self, summary: Prose, name: range) -> list[int]:
        """The words of a name that the source has in no form."""
        missing = [at for at in name if _is_key(summary, at) and not self._has(summary, at)]
        if not missing:
            return []
        # "Reserve Bank of India" for RBI: any stretch of the capitals nearby may be what the source abbreviates.
        sentence = summary.sentences[summary.sentence_of(name)]
        nearby = range(max(sentence.start, name.start - 6), min(sentence.stop, name.stop + 6))
        capitals = [at for at in nearby if summary.words[at].written[0].isupper() and summary.words[at].term]
        for first in range(len(capitals)):
            for last in range(first + 2, min(len(capitals), first + _LONGEST_ACRONYM) + 1):
                stretch = range(capitals[first], capitals[last - 1] + 1)
                if not self._acronyms.isdisjoint(
                    (_initials(summary, stretch), _initials(summary, stretch, every=True))
                ):
                    missing = [at for at in missing if at not in stretch]
        return missing

    def _has(self, summary: Prose, at: int) -> bool:
        source, word = self._source, summary.words[at]
        if word.term in source.holders or word.plain in source.vocabulary:
            return True
        if any(f" {alias} " in source.running for alias in ALIASES.get(word.plain, ())):
            return True
        if word.written.removesuffix("s").isupper() and not (
            len(word.plain) > 4 and word.plain[:-1] in source.vocabulary
        ):
            letters = word.plain.removesuffix("s") if word.written.endswith("s") else word.plain
            return letters in source.vocabulary or self._spells_out(letters, summary, at)
        neighbours = (
            summary.words[max(0, at - 1)].plain + word.plain,
            summary.plain(range(at, min(at + 2, len(summary.words)))),
        )
        if any(each.replace(" ", "") in source.vocabulary for each in neighbours) or word.plain in self._joined:
            return True
        return any(
            _alike(word.plain, other) or _misspelt(word.plain, other) for other in self._by_start[word.plain[:2]]
        )

    @cached_property
    def _acronyms(self) -> frozenset[str]:
        return frozenset(word.plain for word in self._source.words if len(word.plain) > 1 and word.written.isupper())

    def _spells_out(self, letters: str, summary: Prose, at: int) -> bool:
        """Words in lower case count only near the subject, since a long text has every pair of initials somewhere."""
        source = self._source
        near = source.nearest(summary.terms(summary.sentences[summary.words[at].sentence]), 3 * _NEAREST)
        return letters in self._capitals or any(
            letters in _initials(source, source.sentences[sentence], every=every)
            for sentence, _ in near
            for every in (False, True)
        )

    @cached_property
    def _capitals(self) -> str:
        """The initials of the source's capitalised words, with a gap for every other term."""
        return "".join(word.plain[:1] if word.written[0].isupper() else " " for word in self._source.words if word.term)

    @cached_property
    def _joined(self) -> frozenset[str]:
        words = self._source.words
        return frozenset(one.plain + other.plain for one, other in pairwise(words))

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for word in {word.plain for word in self._source.words if word.written[0].isupper()}:
            found[word[:2]].append(word)
        return found


def keys(prose: Prose, name: range) -> set[str]:
    """The terms that tell a name from others."""
    return {prose.words[at].term for at in name if _is_key(prose, at)}


def _is_key(prose: Prose, at: int) -> bool:
    word = prose.words[at]
    return len(word.plain) > 1 and word.plain.removesuffix("s") not in TITLES and word.plain not in TITLES


def _novelty(summary: Prose, name: range, missing: list[int]) -> float:
    """A whole new name says more than a first name or an abbreviation that a writer knew."""
    if len(missing) < len(keys(summary, name)):
        return 0.6 if len(missing) > 1 else 0.35
    if len(missing) > 1:
        return 1
    return 0.4 if summary.words[missing[0]].written.isupper() else 0.65


def _in_heading(prose: Prose, name: range) -> bool:
    near = [word for word in prose.words[max(0, name.start - 4) : name.stop + 4] if word.term]
    return not any(word.written.islower() for word in near)


def _opens(prose: Prose, at: int) -> bool:
    gap = prose.gap(at)
    first = at == prose.sentences[prose.words[at].sentence].start
    return first or gap.endswith(("'", '"', "“", "‘")) or any(mark in gap for mark in ":\n*•")


def _lower_case(prose: Prose) -> set[str]:
    return {word.term for word in prose.words if word.written.islower()}


def _inner_capitals(prose: Prose) -> set[str]:
    return {word.plain for at, word in enumerate(prose.words) if word.written[0].isupper() and not _opens(prose, at)}


def _initials(prose: Prose, place: range, *, every: bool = False) -> str:
    return "".join(word.plain[:1] for at in place if (word := prose.words[at]).term or (every and word.plain != "s"))


def _alike(one: str, other: str) -> bool:
    """Whether they differ only in their endings, as a country and its people do."""
    shorter = min(len(one), len(other))
    root = max(4, shorter - 2)
    return one == other or (shorter >= 4 and one[:root] == other[:root])


def _misspelt(one: str, other: str) -> bool:
    return len(one) > 4 and abs(len(one) - len(other)) < 3 and SequenceMatcher(None, one, other).ratio() >= 0.8
