"""Names that the source lacks, or that stand where it has another."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property

from veracity.text.words import stem
from veracity.verify.summaries.details.lexicon import ALIASES, CALENDAR, TITLES
from veracity.verify.summaries.details.mismatch import Mismatch
from veracity.verify.summaries.details.prose import Prose

_NEAREST = 4  # sentences searched for the name's place
_OCCURRENCES = 30  # of one word, that are looked at
_LONGEST_ACRONYM = 8
_CAPITALISED_NOUNS = 0.3  # with more capitals than this share, as in German, they mark no names
_JOINS = (" ", "-", "", ". ", ".", "'", "’", " & ", "\u00a0")


class Names:
    def __init__(self, source: Prose) -> None:
        self._source = source
        self._common = _lower_case(source)
        self._inner = _inner_capitals(source)
        self.by_sentence: dict[int, list[range]] = defaultdict(list)
        self._by_key: dict[str, list[range]] = defaultdict(list)
        for name in self.find(source):
            self.by_sentence[source.sentence_of(name)].append(name)
            for key in keys(source, name):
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
        for name in self.find(summary):
            if found := self._compare(summary, name):
                yield found

    def _compare(self, summary: Prose, name: range) -> Mismatch | None:
        source, own = self._source, keys(summary, name)
        missing = self.missing(summary, name)
        around = summary.around(name)
        said = summary.terms(summary.sentences[summary.sentence_of(name)])
        near = [each for sentence, _ in source.nearest(set(around), _NEAREST) for each in self.by_sentence[sentence]]
        rivals = [(source.fit(around, each), each) for each in near if not keys(source, each) & said]
        fit, rival = max(rivals, key=lambda pair: pair[0], default=(0, None))
        if missing:
            span = summary.span(name if len(missing) == len(own) else range(missing[0], missing[-1] + 1))
            strength = _novelty(summary, name, missing)
            if rival and fit >= 1:
                return self._other(summary, name, rival, min(1, strength * (0.7 + fit / 6)))
            why = f"The source does not mention {summary.quoted(span)}."
            return Mismatch(*span, "new_name", strength, None, None, why)
        if rival is None or self.is_mentioned(summary, name, source.sentence_of(rival)):
            return None
        rarest = min(own, key=lambda key: (len(self._by_key[key]) or _OCCURRENCES, key))
        mentions = [each for each in near if keys(source, each) & own] + self._by_key[rarest][:_OCCURRENCES]
        lead = fit - max((source.fit(around, each) for each in mentions), default=fit)
        if lead < 1:
            return None
        return self._other(summary, name, rival, min(0.7, lead / 5))

    def _other(self, summary: Prose, name: range, rival: range, strength: float) -> Mismatch:
        source = self._source
        span, instead = summary.span(name), source.span(rival)
        why = f"The source has {source.quoted(instead)} here, not {summary.quoted(span)}."
        return Mismatch(*span, "other_name", strength, source.spans[source.sentence_of(rival)], instead, why)

    def is_mentioned(self, summary: Prose, name: range, sentence: int) -> bool:
        """Whether a sentence of the source has the name, in part or as initials."""
        source, own = self._source, keys(summary, name)
        if any(_alike(key, term) for term in source.terms(source.sentences[sentence]) for key in own):
            return True
        initials = _initials(summary, name)
        return any(
            _initials(source, each) in own or initials in keys(source, each) for each in self.by_sentence[sentence]
        )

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
        if word.written.removesuffix("s").isupper():
            letters = word.plain.removesuffix("s") if word.written.endswith("s") else word.plain
            return letters in source.vocabulary or any(letters in each for each in self._initials)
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

    @cached_property
    def _initials(self) -> tuple[str, ...]:
        """The first letters of the source's words, with and without the small ones."""
        every = range(len(self._source.words))
        return _initials(self._source, every), _initials(self._source, every, every=True)

    @cached_property
    def _joined(self) -> frozenset[str]:
        words = self._source.words
        return frozenset(one.plain + other.plain for one, other in zip(words, words[1:], strict=False))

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
    return 0.5 if summary.words[missing[0]].written.isupper() else 0.65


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
    return one == other or (shorter >= 4 and one[:root] == other[:root]) or stem(one) == stem(other)


def _misspelt(one: str, other: str) -> bool:
    return len(one) > 4 and abs(len(one) - len(other)) < 3 and SequenceMatcher(None, one, other).ratio() >= 0.8
