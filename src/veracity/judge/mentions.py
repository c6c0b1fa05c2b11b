"""What each quantity in a text is a figure for, as far as the words around it tell."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache

from veracity.judge.dates import DATE, YEAR
from veracity.judge.phrases import spellings
from veracity.judge.quantities import Quantity, find_quantities
from veracity.text.words import STOP_WORDS, stem, terms

_REACH = 160  # characters on each side of a figure that can say what it is for

# What happens to a thing only once, so that another date for it is a contradiction.
_EVENTS = spellings(
    {
        "born birth b. geboren né née nació 出生 生于": "birth",
        "died dies death killed assassinated murdered executed d. starb gestorben murió 去世 逝世 卒于": "death",
        """founded established formed created incorporated founding foundation inception co-founded cofounded gegründet
        fondée fondé fundada fundado 成立 创立 创建 建立""": "founding",
        "opened opening inaugurated eröffnet 开通 开业 开放": "opening",
        "built constructed erected completed gebaut erbaut construit 建成 建于": "building",
        "released published premiered aired launched 发行 出版 上映 发布": "release",
        "closed dissolved disbanded abolished demolished destroyed collapsed defunct discontinued 关闭 解散": "closing",
        "discovered invented 发现 发明": "discovery",
        "married wed": "marriage",
        "signed": "signing",
        "designated inscribed": "listing",
        "landed": "landing",
        "renamed": "renaming",
        "ordained consecrated crowned knighted": "investiture",
        "graduated": "graduation",
        "retired": "retirement",
        "sank sunk": "sinking",
        "began begun started commenced": "beginning",
        "ended concluded": "ending",
    }
)
_SYNONYMS = {
    stem(word): meaning
    for word, meaning in spellings(
        {
            "people persons inhabitants residents population citizens": "people",
            "dead died die deaths killed kills fatalities": "dead",
            "injured wounded hurt injuries": "injured",
            "employees workers staff employs": "employees",
            "games matches": "games",
            "tall high height": "height",
            "long length": "length",
            "wide width": "width",
            "deep depth": "depth",
            "weighs weight": "weight",
            "won wins victories": "wins",
            "lost losses defeats": "losses",
        }
    ).items()
}
# These go with any figure, and so say nothing of what it is for.
_FILLERS = frozenset(terms("rose risen fell fallen stood stands reached rate total"))
_ASPECTS = frozenset({"height", "length", "width", "depth"})
_HAN_EVENT = "|".join(event for event in _EVENTS if event[0] > "\u2e80")
_EVENT = re.compile(rf"{_HAN_EVENT}|\b[bd]\.(?= \d)|[^\W\d\u2e80-\u9fff]+(?:-born)?")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:St|Mr|Dr|No|Jr|Mt))[.!?][\"”)]?\s+(?=[\"“(]?[^\Wa-z])|[。！？]|\n(?![a-z])(?<![a-z,]\n)|\n(?=\n)"
)
_CLAUSE_END = re.compile(r",(?!\d)|[;:()，；、]|\b(?:and|but|while|whereas|which|who|with|including)\b")
_NOUN = re.compile(r"[ -]?(?:(?:were|was|are|is|de) )?((?:[^\W\d]+[ -]?){1,3})")
_NAME = re.compile(r"\b[A-ZÀ-ÞА-Я][^\W\d]+")
_PRONOUN = re.compile(r"(?:He|She|It|They|His|Her|Its|Their)\b")
_OCCASION = re.compile(r"[A-Z][a-z]+ of $")
_TALLIED = re.compile(r"(?<!old) (?!in |on |at |when )[a-z]|[\u2e80-\u9fff]")
_SUBJECT = re.compile(rf"{_NAME.pattern}(?: {_NAME.pattern})*")
_LIFE = re.compile(r"[^\W\d][.\"]? ?\((?:[^()]*[;,] )?(?:c\. ?)?$")


def topic_terms(text: str) -> list[str]:
    return [_SYNONYMS.get(term, term) for term in terms(text) if not term.isdecimal() and term not in _FILLERS]


_RECURRING = frozenset(
    topic_terms(
        """won lost champion winner census election season visited played held met toured served elected lived worked
        hosted president minister mayor governor leader chairman coach manager captain"""
    )
)


class Mention:
    """A quantity in its sentence. Most are never compared, so each part is worked out on first use."""

    def __init__(self, passage: "Mentions", index: int) -> None:
        self.quantity = passage.quantities[index]
        self._passage, self._index = passage, index

    def shares_sentence(self, other: "Mention") -> bool:
        return other.quantity in self._neighbours

    @cached_property
    def _sentence(self) -> tuple[int, int]:
        breaks, quantity = self._passage.breaks, self.quantity
        start = breaks[bisect_right(breaks, quantity.start) - 1]
        end = breaks[bisect_left(breaks, quantity.end)]
        return max(start, quantity.start - _REACH), min(end, quantity.end + _REACH)

    @cached_property
    def _neighbours(self) -> list[Quantity]:
        start, end = self._sentence
        nearby = self._passage.quantities[max(0, self._index - 6) : self._index + 7]
        return [other for other in nearby if other is not self.quantity and start <= other.start < end]

    @cached_property
    def _sides(self) -> tuple[str, str]:
        """The words on each side, up to the next figure of its kind."""
        start, end = self._sentence
        quantity = self.quantity
        for other in self._neighbours:
            if other.dimension == quantity.dimension and self.partner is not other:
                if other.start < quantity.start:
                    start = other.end
                else:
                    end = min(end, other.start)
        return self._passage.text[start : quantity.start], self._passage.text[quantity.end : end]

    @cached_property
    def partner(self) -> Quantity | None:
        """The other end of its period."""
        offset = {"start": 1, "end": -1, None: 0}[self.quantity.edge]
        if offset and 0 <= self._index + offset < len(self._passage.quantities):
            other = self._passage.quantities[self._index + offset]
            first, last = (self.quantity, other)[::offset]
            if (first.edge, last.edge) == ("start", "end") and last.start - first.end < 12:
                return other
        return None

    @cached_property
    def noun(self) -> tuple[str, ...]:
        """The terms of what it counts: "new homes" in "40 new homes were built"."""
        found = None if self.quantity.is_date else _NOUN.match(self._sides[1])
        named: list[str] = []
        for word in re.split("[ -]", found[1]) if found else ():
            if word.lower() in STOP_WORDS:
                break
            named += topic_terms(word[:3] if word[:1] > "\u2e80" else word)
        return tuple(named)

    @cached_property
    def before(self) -> list[str]:
        """The terms that lead up to it, nearest first."""
        return topic_terms(self._sides[0])[::-1]

    @cached_property
    def lead(self) -> frozenset[str]:
        """The terms of its clause that come before it."""
        return frozenset(topic_terms(_CLAUSE_END.split(self._sides[0])[-1]))

    @cached_property
    def clause(self) -> frozenset[str]:
        return self.lead.union(topic_terms(_CLAUSE_END.split(self._sides[1], 1)[0]))

    @cached_property
    def context(self) -> frozenset[str]:
        """The terms of its sentence, without the figures."""
        start, end = self._sentence
        pieces = []
        for quantity in sorted([self.quantity, *self._neighbours], key=lambda each: each.start):
            pieces.append(self._passage.text[start : quantity.start])
            start = quantity.end
        return frozenset(topic_terms(" ".join([*pieces, self._passage.text[start:end]])))

    @cached_property
    def names(self) -> frozenset[str]:
        """The terms of the capitalised words that lead up to it, or of those after it when none do."""
        text, (start, end) = self._passage.text, self._sentence
        if _PRONOUN.match(text, start):
            return frozenset()
        named = [topic_terms(" ".join(_NAME.findall(text, start, stop))) for stop in (self.quantity.start, end)]
        return self.context.intersection(named[0] or named[1])

    @cached_property
    def subject(self) -> frozenset[str]:
        """The terms of the first name in its sentence."""
        runs = (topic_terms(run) for run in _SUBJECT.findall(self._passage.text, *self._sentence))
        return self.context.intersection(next(filter(None, runs), ()))

    @cached_property
    def aspect(self) -> str | None:
        """Which way a length is measured."""
        return next((term for term in (*self.noun[:1], *self.before[:1]) if term in _ASPECTS), None)

    @cached_property
    def topic(self) -> frozenset[str]:
        """What its sentence is about, which for "It is..." was named earlier."""
        return self.surroundings if _PRONOUN.match(self._passage.text, self._sentence[0]) else self.context

    @cached_property
    def surroundings(self) -> frozenset[str]:
        """The terms of its sentence, of those before it, and of the opening words, where a title stands."""
        text, start = self._passage.text, self.quantity.start
        return self.context.union(topic_terms(f"{text[:100]} {text[max(0, start - 400) : start]}"))

    @cached_property
    def names_occasion(self) -> bool:
        """Whether it is the date in "the Geneva Revolution of 1782"."""
        return bool(_OCCASION.search(self._sides[0][-30:]))

    @cached_property
    def is_whole(self) -> bool:
        """Whether it is the 60 of "27 out of 60"."""
        return self.quantity.dimension == "count" and self._sides[0].endswith((" out of ", " of the "))

    @cached_property
    def recurs(self) -> bool:
        """Whether a date is for something that could as well hold at another time."""
        figures = any(not other.is_date for other in self._neighbours)
        return not self.event and (figures or not self.context.isdisjoint(_RECURRING))

    @cached_property
    def event(self) -> str | None:
        """The one-time event that a date is given for."""
        if not self.quantity.is_date:
            return None
        left, right = self._sides
        if self.partner:
            first, last = sorted((self.quantity, self.partner), key=lambda each: each.start)
            text = self._passage.text
            by_day = first.high == first.low or last.high == last.low
            after_name = _LIFE.search(text, max(0, first.start - 80), first.start) and text.startswith(")", last.end)
            if after_name and (by_day or last.low - first.low > 25 * YEAR):
                return "birth" if self.quantity is first else "death"
            return None
        leading = _EVENT.findall(left.lower())
        nearby = leading[:-9:-1]
        if len(leading) <= 2 or right[:1] > "\u2e80" or right.startswith(" ge"):  # "In 1950 she founded"
            nearby += _EVENT.findall(right.partition("(")[0].lower())[:8]
        event = next((_EVENTS[word] for word in nearby if word in _EVENTS), None)
        return None if event and self._dates_a_tally(leads=not leading[2:]) else event

    def _dates_a_tally(self, leads: bool) -> bool:
        """Whether it is the year in "300 people died in 2010", which is no single death."""
        text, own = self._passage.text, self.quantity
        return any(
            other.dimension in ("count", "percent")
            and other.value > 2
            and (leads or other.start < own.start)
            and _TALLIED.match(text, other.end)
            and not _CLAUSE_END.search(text, min(own.end + 1, other.end), max(own.start, other.start))
            for other in self._neighbours
        )

    @cached_property
    def period(self) -> tuple[float, float] | None:
        """The days that a figure is given for; for a date, those that it or its period covers."""
        quantity = self.quantity
        if quantity.dimension == DATE:
            if self.partner:
                return min(quantity.low, self.partner.low), max(quantity.high, self.partner.high)
            return (
                float("-inf") if quantity.edge == "end" else quantity.low,
                float("inf") if quantity.edge == "start" else quantity.high,
            )
        text = self._passage.text

        def distance(date: Mention) -> tuple[int, int]:
            start, end = sorted((date.quantity.start, quantity.start))
            return len(_CLAUSE_END.findall(text, start, end)), end - start

        nearby = self._passage.all[max(0, self._index - 6) : self._index + 7]
        start, end = self._sentence
        dates = [
            each
            for each in nearby
            if each.quantity.dimension == DATE and start <= each.quantity.start < end and not each.event
        ]
        return min(dates, key=distance).period if dates else None


class Mentions:
    def __init__(self, text: str) -> None:
        self.text = text
        self.quantities = find_quantities(text)
        self.all = [Mention(self, index) for index in range(len(self.quantities))]

    @cached_property
    def breaks(self) -> list[int]:
        return [0, *(found.end() for found in _SENTENCE_END.finditer(self.text)), len(self.text)]


# A judge asks several things in a row about the same two texts.
mentions = lru_cache(maxsize=64)(Mentions)
