"""Which parts of a summary its source does not bear out."""

from collections.abc import Sequence

from veracity.judge.selection import Selector, split
from veracity.judge.similarity import similarities
from veracity.models.entailment import MULTILINGUAL, QUICK, entailment
from veracity.models.language import LanguageModel
from veracity.records.passages import Passage
from veracity.records.rows import Failure
from veracity.records.summaries import Comparison, Error, Flaw, Pair
from veracity.verify.summaries.statements import statements


class Comparer:
    def __init__(self, llm: LanguageModel | None = None, trained: object = None) -> None:
        self._llm, self._trained = llm, trained

    def versions(self) -> set[str]:
        return set()

    def compare(self, pairs: Sequence[Pair]) -> list[Comparison | Failure]:
        return [self._compare(pair) for pair in pairs]

    def _compare(self, pair: Pair) -> Comparison | Failure:
        said, sentences = statements(pair.summary), split(Passage(pair.source, page=1 if "\f" in pair.source else None))
        if not said or not sentences:
            return Failure(pair.id, f"The {'source' if said else 'summary'} has no text.")
        flaws = []
        for each, (english, similarity) in zip(
            said, similarities([s.text for s in said], [sentences] * len(said)), strict=True
        ):
            selector = Selector(each.text, similarity)
            chosen = selector.choose(sentences, 190)
            [(yes, no, _)] = (
                entailment(QUICK if english else MULTILINGUAL).read([(selector.premise(chosen), each.text)]).tolist()
            )
            if yes < 0.1:
                span, kind = chosen[0].span, Error.MISREPRESENTATION if no > 0.5 else Error.FABRICATION
                flaws.append(
                    Flaw(
                        each.start,
                        each.end,
                        pair.summary[each.start : each.end],
                        kind,
                        1 - yes,
                        "The source does not say this.",
                        span.text,
                        span.start,
                        span.start + len(span.text),
                        span.page,
                    )
                )
        worst = max(flaws, key=lambda flaw: flaw.confidence, default=None)
        error = worst.kind if worst else Error.NONE
        return Comparison(
            pair.id,
            "unfaithful" if worst else "faithful",
            worst.confidence if worst else 0.9,
            error,
            worst.explanation if worst else "The source bears it out.",
            {kind: float(kind is error) for kind in Error},
            tuple(flaws),
            pair.summary,
            {},
        )
