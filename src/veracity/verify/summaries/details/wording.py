"""Words changed in a sentence that otherwise follows the source, and loaded words that the source lacks."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from veracity.verify.summaries.details.lexicon import CONDITIONS, HEDGES, LOADED, NEGATIONS, NEGATIVE_SENSE, OPPOSITES
from veracity.verify.summaries.details.mismatch import Mismatch, replacement
from veracity.verify.summaries.details.prose import Prose

_NEAREST = 3
_LONGEST_CHANGE = 3  # words
_NOT_DENIED = ("only", "just", "solely", "merely", "out", "doubt", "matter", "less", "fewer", "more")
_PARTICLES = ("yet", "even", "re", "anti", "out")
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")


def reversals(summary: Prose, source: Prose) -> Iterator[Mismatch]:
    """Words that the source has in the same place with the other polarity, or whose opposite it has there."""
    for sentence in summary.sentences:
        said = summary.terms(sentence)
        near = [
            at
            for other, _ in source.nearest(said, _NEAREST + 2)
            for at in source.sentences[other]
            if source.words[at].term
        ]
        by_term: dict[str, list[int]] = {}
        for at in near:
            by_term.setdefault(source.words[at].term, []).append(at)
        for at in sentence:
            word = summary.words[at]
            if not word.term or not word.written.islower() or word.plain in NEGATIONS or word.plain in _PARTICLES:
                continue
            opposites = [other for term in sorted(_opposites(word.term) - said) for other in by_term.get(term, ())]
            if found := _reversal(summary, at, source, by_term.get(word.term, []), opposites):
                yield found


def _reversal(summary: Prose, at: int, source: Prose, same: list[int], opposites: list[int]) -> Mismatch | None:
    negation = _negation(summary, at)
    if negation is not None:
        against = [other for other in same if not _may_be_denied(source, other)]
    else:
        against = [other for other in same if _negation(source, other) is not None]
        if "-" not in summary.gap(at):  # "high-end"
            against += [other for other in opposites if not _may_be_denied(source, other)]
        if against and _may_be_denied(summary, at):
            return None
    if not against:
        return None
    around = summary.around(range(at, at + 1))
    fits = {other: source.fit(around, range(other, other + 1), crossed=0.5) for other in same + opposites}
    best = max(against, key=fits.__getitem__)
    lead = fits[best] - 1.5 * max((fit for other, fit in fits.items() if other not in against), default=0)
    if not any(_neighbour(summary, at, step) == _neighbour(source, best, step) != "" for step in (-1, 1)):
        lead /= 2
    if lead < 0.8:
        return None
    span = summary.span(range(at if negation is None else negation, at + 1))
    denial = _negation(source, best)
    instead = source.span(range(best if denial is None else denial, best + 1))
    return replacement("reversal", min(1, lead / 3), summary, span, source, instead)


def _neighbour(prose: Prose, at: int, step: int) -> str:
    """The next term on one side."""
    sentence = prose.sentences[prose.words[at].sentence]
    side = (prose.words[other] for other in range(at + step, at + 5 * step, step) if other in sentence)
    return next((word.term for word in side if word.term and word.plain not in NEGATIONS), "")


def _negation(prose: Prose, at: int) -> int | None:
    """The negation whose first telling word this is."""
    for before in range(at - 1, max(at - 4, prose.sentences[prose.words[at].sentence].start - 1), -1):
        word = prose.words[before]
        if prose.gap(before + 1).strip():
            return None
        if word.plain in NEGATIONS:
            return None if prose.plain_at(before + 1) in _NOT_DENIED else before
        if word.term:
            return None
    return None


def _may_be_denied(prose: Prose, at: int) -> bool:
    sentence = prose.sentences[prose.words[at].sentence]
    near = prose.words[max(sentence.start, at - 9) : min(sentence.stop, at + 4)]
    return any(
        word.plain in NEGATIONS or word.plain in CONDITIONS or word.term in NEGATIVE_SENSE
        for word in near
        if word is not prose.words[at]
    )


def _opposites(term: str) -> set[str]:
    found = set(OPPOSITES.get(term, ()))
    for prefix in _NEGATIVE_PREFIXES:
        if len(bare := term.removeprefix(prefix)) > 3:
            found.add(prefix + term if bare == term else bare)
    return found


def changed_words(summary: Prose, source: Prose) -> Iterator[Mismatch]:
    """Words replaced and hedges dropped in a sentence that is otherwise copied."""
    for sentence in summary.sentences:
        found: dict[int, Mismatch] = {}
        borne_out: set[int] = set()
        for other, share in source.nearest(summary.terms(sentence), _NEAREST):
            if share < 0.3:
                break
            for own, theirs, anchors in _changes(summary, sentence, source, source.sentences[other], borne_out):
                if change := _change(summary, own, source, theirs, anchors):
                    found.setdefault(own.start, change)
        yield from (change for at, change in found.items() if at not in borne_out)


def _changes(
    summary: Prose, sentence: range, source: Prose, other: range, borne_out: set[int]
) -> Iterator[tuple[range, range, tuple[int, int]]]:
    """Each pair of stretches that differ, with the number of terms that agree just before and after.

    Adds to `borne_out` the words that stand in the source between the same neighbours.
    """
    own, theirs = (
        [prose.words[at].term or prose.words[at].plain for at in place]
        for prose, place in ((summary, sentence), (source, other))
    )
    steps = SequenceMatcher(None, own, theirs, autojunk=False).get_opcodes()
    agreeing = [len(summary.terms(sentence[first:last])) if step == "equal" else 0 for step, first, last, *_ in steps]
    for number, (step, first, last, their_first, their_last) in enumerate(steps):
        if step == "equal":
            borne_out.update(sentence[first + 1 : last - 1])
        else:
            anchors = agreeing[number - 1] if number else 0, sum(agreeing[number + 1 : number + 2])
            yield (
                range(sentence.start + first, sentence.start + last),
                range(other.start + their_first, other.start + their_last),
                anchors,
            )


def _change(summary: Prose, own: range, source: Prose, theirs: range, anchors: tuple[int, int]) -> Mismatch | None:
    if not theirs or not min(anchors) or max(len(own), len(theirs)) > _LONGEST_CHANGE:
        return None
    sure = min(1, (sum(anchors) + 2 * min(anchors)) / 10)
    marked = own or range(own.start, own.start + 1)  # a dropped word is marked by the next
    sentence, other = summary.sentences[summary.sentence_of(marked)], source.sentence_of(theirs)
    new, said, given = summary.terms(own), summary.terms(sentence), source.terms(source.sentences[other])
    if not new and _has(source, theirs, HEDGES) and not _has(summary, sentence, HEDGES):
        rule, strength = "reversal", 0.5 * sure
        theirs = range(theirs.start, theirs.stop + (not own))
    elif (
        new
        and source.terms(theirs)
        and new.isdisjoint(given)
        and all(summary.words[at].written.islower() for at in own)
    ):
        rule, strength = "other_word", sure * (len(said & given) / len(said)) ** 2
    else:
        return None
    return (
        replacement(rule, strength, summary, summary.span(marked), source, source.span(theirs))
        if strength >= 0.2
        else None
    )


def _has(prose: Prose, place: range, listed: frozenset[str]) -> bool:
    return any(prose.words[at].plain in listed for at in place)


def slanted_words(summary: Prose, source: Prose) -> Iterator[Mismatch]:
    """One loaded word may be a writer's habit; several are a slant."""
    found = []
    for at, word in enumerate(summary.words):
        place = range(at, at + 1)
        if word.plain == "called" and at and summary.words[at - 1].plain == "so" and summary.gap(at) == "-":
            if " so called " not in source.running:
                found.append(range(at - 1, at + 1))
        elif not LOADED.isdisjoint((word.plain, word.plain.removesuffix("ly"))) and word.term not in source.holders:
            is_name = word.written[0].isupper() and at != summary.sentences[word.sentence].start
            found += [] if is_name else [place]
    for place in found:
        span = summary.span(place)
        why = f"{summary.quoted(span)} is a judgement that the source does not make in these words."
        yield Mismatch(*span, "slant", min(1, 0.1 + 0.25 * len(found)), None, None, why)
