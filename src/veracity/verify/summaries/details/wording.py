"""Words changed in a sentence that otherwise follows the source, and loaded words that the source lacks."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from veracity.verify.summaries.details.lexicon import HEDGES, LOADED, NEGATIONS, NEGATIVE_SENSE, OPPOSITES
from veracity.verify.summaries.details.mismatch import Mismatch
from veracity.verify.summaries.details.prose import Prose

_NEAREST = 3
_LONGEST_CHANGE = 3  # words
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")


def changed_words(summary: Prose, source: Prose) -> Iterator[Mismatch]:
    for sentence in summary.sentences:
        found: dict[int, Mismatch] = {}
        borne_out: set[int] = set()
        for other, share in source.nearest(summary.terms(sentence), _NEAREST):
            if share < 0.2:
                break
            for own, theirs, anchors in _changes(summary, sentence, source, source.sentences[other], borne_out):
                if change := _judge(summary, own, source, theirs, anchors, other):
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


def _judge(
    summary: Prose, own: range, source: Prose, theirs: range, anchors: tuple[int, int], sentence: int
) -> Mismatch | None:
    if sum(anchors) < 2 or max(len(own), len(theirs)) > _LONGEST_CHANGE + 1:
        return None
    sure = min(1, (sum(anchors) + 2 * min(anchors)) / 8)
    # Words that were dropped are marked by the word that follows them.
    marked = own or range(min(own.start, len(summary.words) - 1), min(own.start + 1, len(summary.words)))
    span, instead = summary.span(marked), source.span(theirs) if theirs else None
    own_sentence = summary.sentences[summary.sentence_of(marked)]

    def mismatch(rule: str, strength: float, why: str) -> Mismatch:
        return Mismatch(*span, rule, strength, source.spans[sentence], instead, why)

    said, given = ({prose.words[at].plain for at in place} for prose, place in ((summary, own), (source, theirs)))
    new, old = summary.terms(own), source.terms(theirs)
    replaced = f"The source has {source.quoted(instead)} here, not {summary.quoted(span)}." if instead else ""
    opposed = any(_opposite(one, other) for one in new for other in old)
    if (
        anchors[1]
        and _negates(summary, own)
        and not opposed
        and not _denies_near(source, theirs, source.sentences[sentence])
    ):
        return mismatch("reversal", sure, "The source says this without the negation.")
    if anchors[1] and _negates(source, theirs) and not opposed and not _denies_near(summary, own, own_sentence):
        return mismatch("reversal", sure, "The source denies this.")
    if opposed and not (said | given) & NEGATIONS:
        return mismatch("reversal", max(0.5, sure), replaced)
    if not min(anchors) and sum(anchors) < 4:
        return None
    if anchors[1] and instead and given & HEDGES and len(theirs) <= 2 and not _has(summary, own_sentence, HEDGES):
        return mismatch("reversal", 0.5 * sure, f"The source hedges this with {source.quoted(instead)}.")
    plain_words = all(summary.words[at].written.islower() for at in own)
    if new and old and plain_words and min(anchors) and new.isdisjoint(source.terms(source.sentences[sentence])):
        copied = len(summary.terms(own_sentence) & source.terms(source.sentences[sentence]))
        return mismatch("other_word", sure * (copied / len(summary.terms(own_sentence))) ** 2, replaced)
    return None


def _has(prose: Prose, place: range, listed: frozenset[str]) -> bool:
    return any(prose.words[at].plain in listed for at in place)


def _negates(prose: Prose, place: range) -> bool:
    return any(
        prose.words[at].plain in NEGATIONS
        and not any(word.plain in ("only", "just") or word.plain.isdecimal() for word in prose.words[at + 1 : at + 2])
        for at in place
    )


def _denies_near(prose: Prose, place: range, sentence: range) -> bool:
    near = range(max(sentence.start, place.start - 6), min(sentence.stop, place.stop + 3))
    return _has(prose, near, NEGATIONS) or any(
        prose.words[at].term in NEGATIVE_SENSE
        or (at in place and prose.words[at].plain.startswith(_NEGATIVE_PREFIXES[:1]))
        for at in near
    )


def _opposite(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    prefixed = len(shorter) > 3 and any(longer == prefix + shorter for prefix in _NEGATIVE_PREFIXES)
    return prefixed or other in OPPOSITES.get(one, ())


def slanted_words(summary: Prose, source: Prose) -> Iterator[Mismatch]:
    """One loaded word may be a writer's habit; several are a slant."""
    found = []
    for at, word in enumerate(summary.words):
        place = range(at, at + 1)
        if word.plain == "called" and at and summary.words[at - 1].plain == "so" and summary.gap(at) == "-":
            if " so called " not in source.running:
                found.append(range(at - 1, at + 1))
        elif word.plain.removesuffix("ly") in LOADED or word.plain in LOADED:
            if word.term not in source.holders and (
                word.written.islower() or at in summary.sentences[word.sentence][:1]
            ):
                found.append(place)
    for place in found:
        span = summary.span(place)
        why = f"{summary.quoted(span)} is a judgement that the source does not make in these words."
        yield Mismatch(*span, "slant", min(1, 0.1 + 0.25 * len(found)), None, None, why)
