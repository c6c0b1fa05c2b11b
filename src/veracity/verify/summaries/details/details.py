"""Runs the rules that hold for the languages of a summary and its source."""

from functools import cached_property

from veracity.verify.summaries.details.figures import Figures
from veracity.verify.summaries.details.mismatch import Mismatch
from veracity.verify.summaries.details.names import Names
from veracity.verify.summaries.details.prose import Prose
from veracity.verify.summaries.details.speakers import Speakers, new_quotations
from veracity.verify.summaries.details.wording import changed_words, reversals, slanted_words
from veracity.verify.summaries.statements import statement_spans

_SAME_LANGUAGE = 0.3  # the share of a summary's words that the source must have


class Details:
    """A source, read once for any number of summaries."""

    def __init__(self, source: str) -> None:
        self._source = Prose(source)
        self._figures = Figures(self._source)

    def mismatches(self, summary: str) -> list[Mismatch]:
        """In the summary's order."""
        source, prose = self._source, Prose(summary, statement_spans(summary))
        english = source.english and prose.english
        same_language = english or (source.english == prose.english and source.share_of(prose) >= _SAME_LANGUAGE)
        found = list(self._figures.mismatches(prose, same_language=same_language))
        if same_language:
            found += new_quotations(prose, source)
            found += self._names.mismatches(prose)
        if english:
            found += self._speakers.mismatches(prose)
            found += reversals(prose, source)
            found += changed_words(prose, source)
            found += slanted_words(prose, source)
        strongest = {(each.start, each.end, each.rule): each for each in sorted(found, key=lambda each: each.strength)}
        return [strongest[key] for key in sorted(strongest)]

    @cached_property
    def _names(self) -> Names:
        return Names(self._source)

    @cached_property
    def _speakers(self) -> Speakers:
        return Speakers(self._source, self._names)
