"""The words of the evidence that show a verdict."""

from veracity.judge.case import Case, Reading
from veracity.judge.selection import Sentence
from veracity.judge.signals import in_force
from veracity.judge.stances import DECIDED
from veracity.records.claims import Quote, Stance, Verdict
from veracity.records.passages import Passage

_CLOSEST = 2  # sentences shown when nothing settles the statement
_ADDS = 0.04  # a sentence that adds a smaller share of the statement's words was read only as context
_SIDES = {
    Verdict.SUPPORTED: (Stance.SUPPORTS,),
    Verdict.REFUTED: (Stance.REFUTES,),
    Verdict.CONFLICTING: (Stance.SUPPORTS, Stance.REFUTES),
    Verdict.NOT_ENOUGH_EVIDENCE: (),
}


def quotes(case: Case, verdict: Verdict) -> tuple[Quote, ...]:
    """Those that carry the verdict, then any that dissent or were set aside."""
    found: dict[Passage, Quote] = {}

    def add(reading: Reading, stance: Stance, most: int | None = None) -> None:
        telling = _telling(case, reading)[:most]
        for sentence in telling:
            note = _note(reading, stance) if sentence is telling[0] else None
            found.setdefault(sentence.span, Quote.of(sentence.span, stance, note))
        for sentence in telling:
            if sentence.leans_back and (before := sentence.previous) in reading.sentences and before:
                found.setdefault(before.span, Quote.of(before.span, Stance.NEUTRAL, "the sentence before, for context"))
        if reading.rebuttal:
            found.setdefault(reading.rebuttal, Quote.of(reading.rebuttal, stance))

    current = in_force(case)
    alone = [reading for reading in current if reading is not case.together]
    for stance in _SIDES[verdict]:
        ranked = sorted(alone, key=lambda reading: -_strength(reading, stance))
        # Reading everything together blurs who says what, so it is quoted only when no passage is enough.
        others = alone if verdict is Verdict.CONFLICTING else current
        clear = [reading for reading in ranked if _strength(reading, stance) > DECIDED]
        for reading in clear or [max(others, key=lambda reading: _strength(reading, stance))]:
            add(reading, stance)
    for reading in case.alone:
        side = Stance.SUPPORTS if reading.support > reading.refutation else Stance.REFUTES
        if _strength(reading, side) > DECIDED:
            add(reading, side)
    if not found:
        add(current[0], Stance.NEUTRAL, _CLOSEST)
    return (*found.values(), *(hearsay_quotes(case) if verdict is Verdict.NOT_ENOUGH_EVIDENCE else ()))


def hearsay_quotes(case: Case) -> tuple[Quote, ...]:
    return tuple(Quote.of(each.span, Stance.NEUTRAL, "raises a claim without asserting it") for each in case.hearsay)


def _strength(reading: Reading, stance: Stance) -> float:
    return reading.support if stance is Stance.SUPPORTS else reading.refutation


def _telling(case: Case, reading: Reading) -> list[Sentence]:
    """The sentences of a reading that a person needs, without those that only filled its budget."""
    selector, kept = case.selector, reading.sentences[:1]
    for sentence in reading.sentences[1:]:
        adds = selector.coverage([*kept, sentence]) - selector.coverage(kept) >= _ADDS
        if any(each.previous is sentence and each.leans_back for each in kept):
            continue
        links = any(
            each.title != sentence.title and each.title and each.title <= sentence.terms for each in reading.sentences
        )
        if adds or links or selector.similarity[sentence] > selector.closest(kept):
            kept.append(sentence)
    return kept


def _note(reading: Reading, stance: Stance) -> str | None:
    notes = [reading.note] if reading.note else []
    if stance is not Stance.NEUTRAL and _strength(reading, stance) <= DECIDED:
        notes.append("points this way, but does not say so outright")
    if reading.superseded_by:
        notes.append(f"superseded by {reading.superseded_by}")
    if reading.repeats:
        notes.append(f"found {reading.repeats + 1} times, counted once")
    return "; ".join(notes) or None
