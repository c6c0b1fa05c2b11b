"""Which words of a flawed statement to mark."""

import re
from collections.abc import Iterator

import regex

from veracity.judge.quantities import find_quantities
from veracity.records.passages import PAGE_BREAK
from veracity.records.summaries import Error, Flaw, Pair
from veracity.text.words import terms
from veracity.verify.summaries.details import RULES, Mismatch
from veracity.verify.summaries.reading import Reading

Span = tuple[int, int]

_CLAUSE_END = re.compile(
    r"[;—]\s*|,\s+(?=(?:with|which|while|and|but|who|where|as|though|although|despite|including|an?|\w+ing)\b)"
    r"|\s+(?=(?:but|while|after|before|because|and (?:is|was|has|had|have|are|were|will|\w+ed))\b)"
)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:[-'’.,][\p{L}\p{M}\p{N}]+)*")
SUREST = 0.9999
_FAINT, _PLAIN = 0.45, 0.75  # the strength of a mismatch of the statement's kind of error, and of any other
_FEW_WORDS = 4
_NEW = 0.4  # the share of a clause's words that the source's sentences lack
_ON_TOPIC = 0.5  # closeness
_WHY = {
    Error.FABRICATION: "The source does not say this.",
    Error.FALSE_ATTRIBUTION: "The source does not seem to say this of the same person or body.",
    Error.INCORRECT_QUANTITIES: "The source does not bear out these figures.",
    Error.MISREPRESENTATION: "The source puts this differently.",
}


def flaws(pair: Pair, reading: Reading, kind: Error, confidence: float) -> list[Flaw]:
    """At least one is of this kind, and none overlaps another."""

    def flaw(span: Span, kind: Error, why: str, quoted: Span | None, instead: Span | None = None) -> Flaw:
        paged = quoted and PAGE_BREAK in pair.source
        return Flaw(
            *span,
            pair.summary[slice(*span)],
            kind,
            min(round(confidence, 4), SUREST),
            f"{why} {reading.note}".strip(),
            pair.source[slice(*quoted)] if quoted else None,
            quoted[0] if quoted else None,
            quoted[1] if quoted else None,
            1 + pair.source.count(PAGE_BREAK, 0, quoted[0]) if quoted and paged else None,
            pair.source[slice(*instead)] if instead else None,
        )

    nearest = reading.grounds.nearest
    near = (nearest.start, nearest.start + len(nearest.text)) if reading.grounds.closeness >= _ON_TOPIC else None
    details = list(_details(reading, kind))
    found = [
        flaw((each.start, each.end), RULES[each.rule], each.explanation, each.source_sentence or near, each.instead)
        for each in details
    ]
    if not any(each.kind is kind for each in found):
        figures = _figures(pair.summary, reading) if kind is Error.INCORRECT_QUANTITIES else None
        # A faint mismatch still tells which figure of the quote is meant.
        same = (
            each for each in reading.mismatches if (each.start, each.end) == figures and each.source_sentence == near
        )
        instead = next((each.instead for each in same), None)
        found.insert(0, flaw(figures or _unmatched(pair.summary, reading), kind, _WHY[kind], near, instead))
    kept: list[Flaw] = []
    for each in sorted(found, key=lambda each: each.kind is not kind):
        if all(each.end <= other.start or other.end <= each.start for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: each.start)


def _details(reading: Reading, kind: Error) -> Iterator[Mismatch]:
    """The strongest first. A new name in a sentence that is new altogether would mark too little."""
    others = [each for each in reading.mismatches if each.rule == "other_word"]
    for each in sorted(reading.mismatches, key=lambda each: -each.strength):
        if each.rule == "other_word":  # mostly a synonym, unless nothing else can be the flaw
            if kind is Error.MISREPRESENTATION and others == [each] == reading.mismatches:
                yield each
        elif RULES[each.rule] is Error.FABRICATION and reading.novelty > _NEW / 2:
            continue
        elif each.strength >= (_FAINT if RULES[each.rule] is kind else _PLAIN):
            yield each


def _figures(summary: str, reading: Reading) -> Span | None:
    """From the first suspect figure to the last, or else all of them."""
    start = reading.statement.start
    spans = [(each.start, each.end) for each in reading.mismatches if RULES[each.rule] is Error.INCORRECT_QUANTITIES]
    spans = spans or [
        (start + each.start, start + each.end) for each in find_quantities(summary[start : reading.statement.end])
    ]
    return (spans[0][0], spans[-1][1]) if spans else None


def _unmatched(summary: str, reading: Reading) -> Span:
    """The few words, or else the clauses, that the source's sentences lack. Failing that, the whole statement."""
    start, end = reading.statement.start, reading.statement.end
    known = set(terms(reading.grounds.premise))
    worded = [(word.span(), own) for word in _WORD.finditer(summary, start, end) if (own := terms(word[0]))]
    new = [at for at, (_, own) in enumerate(worded) if not known.issuperset(own)]
    if not new or not reading.grounds.english:
        return start, end
    if new[-1] - new[0] < _FEW_WORDS:
        return worded[new[0]][0][0], worded[new[-1]][0][1]
    breaks = [place for found in _CLAUSE_END.finditer(summary, start, end) for place in found.span()]
    edges = [start, *breaks, end]
    marked = []
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        inside = [at in new for at, (span, _) in enumerate(worded) if first <= span[0] < last]
        if sum(inside) >= max(2, _NEW * len(inside)):
            marked.append((first, last))
    return (marked[0][0], marked[-1][1]) if marked else (start, end)
