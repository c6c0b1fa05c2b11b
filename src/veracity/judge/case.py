"""What the entailment model should read for one statement."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

from veracity.evidence.voices import copies, voices
from veracity.formats.ratings import Truth, read_rating
from veracity.judge.figures import Relation, compare_figures, harmonise
from veracity.judge.hearsay import is_correction
from veracity.judge.scope import exclusive, negated
from veracity.judge.selection import Selector, Sentence, split, vocabulary
from veracity.judge.similarity import similarities
from veracity.records.passages import Passage
from veracity.text.language import is_english
from veracity.text.names import names

# In tokens. More sentences than this cost time and distract the model.
_TOGETHER, _ALONE = 190, 100
_MOST_ALONE = 5
# A passage is read alone when it is nearly as close to the statement as all the evidence is, in words or in meaning.
_SHARE_OF_WORDS, _GAP_IN_MEANING, _CLOSE = 0.6, 0.25, 0.5
_OFF_TOPIC = 0.2  # below this share of the statement's words, and this similarity, evidence is not read


@dataclass(slots=True, eq=False)
class Reading:
    """Some sentences, as one premise for the model."""

    sentences: list[Sentence]  # the most relevant first
    premise: str
    voice: int | None = None  # of a passage that is read alone
    repeats: int = 0  # other passages that only repeat it
    rebuttal: Passage | None = None
    debunks: bool = False  # the premise is a claim that its document declares false
    # Filled in once it is read:
    support: float = 0
    refutation: float = 0
    note: str | None = None
    superseded_by: str | None = None

    @property
    def corrects(self) -> bool:
        return is_correction(self.sentences[0].span.text)

    @property
    def date(self) -> datetime.date | None:
        return self.sentences[0].span.date


@dataclass(slots=True, eq=False)
class Case:
    statement: str
    selector: Selector
    english: bool  # the statement and its evidence
    together: Reading | None  # the best sentences of all passages, for a statement that needs several
    alone: list[Reading]  # passages that could each settle it, and may disagree
    consulted: list[Sentence]  # every sentence of the passages that are read
    hearsay: list[Sentence]  # those on the topic that pass on a claim, and take no side
    too_new: list[Passage] = field(default_factory=list)
    models: list[str] = field(default_factory=list)  # that have read it

    @property
    def readings(self) -> list[Reading]:
        return [self.together, *self.alone] if self.together else self.alone

    def context(self, reading: Reading) -> frozenset[str]:
        """The terms of the whole passages from which a reading is drawn."""
        passages = {sentence.passage for sentence in reading.sentences}
        return vocabulary([sentence for sentence in self.consulted if sentence.passage in passages])


def open_cases(tasks: Sequence[tuple[str, Sequence[Passage]]], as_of: datetime.date) -> list[Case]:
    """A case for each statement and its passages. Those published after `as_of` are set aside."""
    known = [[p for p in passages if _asserts(p) and p.known_on(as_of)] for _, passages in tasks]
    groups = [_distinct(passages) for passages in known]
    sentences = [[sentence for passage in group for sentence in split(passage)] for group in groups]
    statements = [statement for statement, _ in tasks]
    cases = []
    for (statement, passages), group, (english, similarity) in zip(
        tasks, groups, similarities(statements, sentences), strict=True
    ):
        case = _case(statement, group, Selector(statement, similarity), english)
        case.too_new = [passage for passage in passages if not passage.known_on(as_of)]
        cases.append(case)
    return cases


def _asserts(passage: Passage) -> bool:
    return bool(passage.text.strip()) and (not passage.review or read_rating(passage.review.rating) is Truth.TRUE)


def _distinct(passages: Sequence[Passage]) -> dict[Passage, int]:
    """The newest of each set of copies, with the number of others."""
    sets: dict[int, list[Passage]] = {}
    for first, passage in zip(copies(passages), passages, strict=True):
        sets.setdefault(first, []).append(passage)
    return {max(same, key=published): len(same) - 1 for same in sets.values()}


def published(passage: Passage) -> datetime.date:
    return passage.date or datetime.date.min


def _case(statement: str, passages: dict[Passage, int], selector: Selector, english: bool) -> Case:
    def reading(sentences: list[Sentence], voice: int | None = None, repeats: int = 0) -> Reading:
        return Reading(sentences, harmonise(statement, selector.premise(sentences)), voice, repeats)

    def on_topic(sentences: Sequence[Sentence]) -> bool:
        return bool(sentences) and max(selector.coverage(sentences), selector.closest(sentences)) >= _OFF_TOPIC

    by_passage: dict[Passage, list[Sentence]] = {passage: [] for passage in passages}
    hearsay: list[Sentence] = []
    for sentence in selector.similarity:
        (hearsay if sentence.report else by_passage[sentence.passage]).append(sentence)
    best = selector.choose((each for own in by_passage.values() for each in own), _TOGETHER)
    together = reading(best) if on_topic(best) else None

    hearsay = sorted((each for each in hearsay if on_topic([each])), key=selector.relevance, reverse=True)
    debunked = [each for each in hearsay if each.report and each.report.debunked]
    alone = []
    if together:
        documents = {sentence.document for sentence in best}
        own_words = (each for own in by_passage.values() for each in own)
        corrections = [each for each in own_words if each.document in documents and is_correction(each.span.text)]
        contenders = _contenders(statement, by_passage, selector, best)
        if len(contenders) > 1 or corrections or debunked:
            for passage, voice in contenders.items():
                if body := [each for each in by_passage[passage] if each not in corrections]:
                    alone.append(reading(selector.choose(body, _ALONE), voice, passages[passage]))
            alone += [reading([each], contenders.get(each.passage)) for each in corrections[-_MOST_ALONE:]]
        elif len(sources := {sentence.passage for sentence in best}) == 1:
            together.repeats = passages[sources.pop()]
    for sentence in debunked[:_MOST_ALONE]:
        assert sentence.report
        content = harmonise(statement, sentence.report.content)
        alone.append(Reading([sentence], content, -1, rebuttal=sentence.report.rebuttal, debunks=True))

    read = {each.passage for one in [together, *alone] if one for each in one.sentences}
    consulted = [sentence for sentence in selector.similarity if sentence.passage in read]
    english = english and (not best or is_english(selector.premise(best)))
    return Case(
        statement, selector, english, together, alone, consulted, [each for each in hearsay if each not in debunked][:1]
    )


def _contenders(
    statement: str, by_passage: dict[Passage, list[Sentence]], selector: Selector, best: list[Sentence]
) -> dict[Passage, int]:
    """The passages to read alone, with their voices. Every voice has a turn before any has a second."""
    words = _SHARE_OF_WORDS * selector.coverage(best)
    meaning = min(selector.closest(best) - _GAP_IN_MEANING, _CLOSE)
    named = [name for name in names(statement) if name & vocabulary(best)]

    def contends(own: list[Sentence]) -> bool:
        if selector.closest(own) < meaning and max(selector.coverage([each]) for each in own) < words:
            return False
        # One that lacks the subject, or several names, is a link in a chain. It can settle nothing alone.
        known = vocabulary(own)
        lacking = [name for name in named if 2 * len(name & known) <= len(name)]
        return not lacking or (len(lacking) == 1 and (lacking != named[:1] or exclusive(statement)))

    merit = {passage: max(map(selector.relevance, own)) for passage, own in by_passage.items() if own and contends(own)}
    ranked = sorted(merit, key=merit.__getitem__, reverse=True)
    voice = dict(zip(ranked, voices(ranked), strict=True))
    turn: dict[Passage, int] = {}
    turns_taken: dict[int, int] = {}
    for passage in ranked:
        turn[passage] = turns_taken[voice[passage]] = turns_taken.get(voice[passage], 0) + 1
    ranked.sort(key=turn.__getitem__)
    chosen = ranked[:_MOST_ALONE]
    if len(ranked) > _MOST_ALONE:
        # However many agree, one that looks like a dissent is read, and so is the newest.
        kinds = {
            passage: surface_stance(statement, max(by_passage[passage], key=selector.relevance)) for passage in ranked
        }
        chosen += {kinds[passage]: passage for passage in reversed(ranked)}.values()
        chosen.append(max(ranked, key=published))
    return {passage: voice[passage] for passage in chosen}


def surface_stance(statement: str, sentence: Sentence) -> tuple[bool, bool]:
    """What can be seen of a sentence's stance without a model."""
    figures = compare_figures(statement, sentence.span.text)
    return negated(sentence.span.text), any(figure.relation is not Relation.AGREES for figure in figures)
