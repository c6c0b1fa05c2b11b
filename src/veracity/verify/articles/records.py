"""An article, its sentences, and the report on them."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from veracity.records.claims import Check, Verdict
from veracity.records.passages import Passage
from veracity.records.rows import Failure, Row, to_row

FAILED = "failure"
WORST_FIRST = (Verdict.REFUTED, Verdict.CONFLICTING, FAILED, Verdict.NOT_ENOUGH_EVIDENCE, Verdict.SUPPORTED)


@dataclass(frozen=True, slots=True)
class Article:
    document: Passage
    wrapped: bool = True  # a line may end in the middle of a sentence
    unread: tuple[Failure, ...] = ()  # such as scanned pages


@dataclass(frozen=True, slots=True)
class Sentence:
    id: str  # its number in the article, or "title" for a title that is not part of the text
    sentence: str  # as written: the characters `start` to `end`
    start: int | None
    end: int | None
    page: int | None
    claim: str  # as checked
    check_worthiness: float
    passed_over: str | None  # why


@dataclass(frozen=True, slots=True)
class CheckedSentence:
    sentence: Sentence
    result: Check | Failure


@dataclass(frozen=True, slots=True)
class ArticleReport:
    article: Passage
    checked: list[CheckedSentence]  # worst first
    passed_over: list[Sentence]  # in the article's order
    unread: tuple[Failure, ...] = ()

    @classmethod
    def of(cls, article: Article, sentences: list[Sentence], results: list[Check | Failure]) -> Self:
        """`results` are those of the sentences that were not passed over, in order."""
        chosen = [each for each in sentences if not each.passed_over]
        checked = [CheckedSentence(*pair) for pair in zip(chosen, results, strict=True)]
        checked.sort(key=lambda each: _severity(each.result))
        return cls(article.document, checked, [each for each in sentences if each.passed_over], article.unread)

    @property
    def counts(self) -> dict[str, int]:
        """How many sentences got each verdict, or failed, worst first."""
        return Counter(str(_outcome(each.result)) for each in self.checked)

    def rows(self, passed_over: bool = False) -> list[Row]:
        """As plain JSON values, as the command writes them."""
        return [
            *map(to_row, self.unread),
            *(to_row(each.sentence) | to_row(each.result) for each in self.checked),
            *map(to_row, self.passed_over if passed_over else ()),
        ]


def _outcome(result: Check | Failure) -> str:
    return FAILED if isinstance(result, Failure) else result.verdict


def _severity(result: Check | Failure) -> tuple[int, float]:
    if isinstance(result, Failure):
        return WORST_FIRST.index(FAILED), 0
    # The surer a refutation, the worse; the surer a support, the better.
    return WORST_FIRST.index(result.verdict), result.confidence * (1 if result.verdict is Verdict.SUPPORTED else -1)
