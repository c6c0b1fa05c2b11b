"""Makes English sentences stand alone, by rules. A wrong name makes a true sentence false, so doubt changes nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from veracity.text import reference_words as known
from veracity.text.language import is_english
from veracity.text.mentioned import Mention, mentions, subject_of

_REACH = 12  # sentences for which a name is still "the company"
_CONNECTIVE = re.compile(
    r"(?:(?:And|But|Yet(?! another)|So(?= (?:the|it|he|she|they|we)\b)),? |(?:However|Also|Additionally|In addition"
    r"|Moreover|Furthermore|Meanwhile|Nevertheless|Nonetheless|Still|Indeed|In fact|Overall|Finally|Instead|Besides"
    r"|Therefore|Thus|Consequently|As a result|For example|For instance|In contrast|On the other hand|Similarly),\s+)+"
)
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|[Hh]im|[Ii]ts?|[Tt]hey|[Tt]heir)\b(?![-'’])")
_QUOTATION = re.compile(r'["“][^"“”]*(?:["”]|$)')
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b(?![-.])(?:['’](m|ve|re)\b)?(?!['’])")
_OWN_VERB = re.compile(rf"\s+(?:(am|are|have|were)\b|(?=(?:{known.PAST}|will|would|can|could|never \w+ed)\b))")
_SINGULAR = {"m": "is", "am": "is", "re": "is", "are": "is", "ve": "has", "have": "has", "were": "was"}
_SAID = r"(?:said|says|added|wrote|told|explained|insisted)\b"
_DEFINITE = re.compile(
    r"\b([Tt]he|[Aa]n?|[Aa]nother|new|old|second|other|his|her|their|(?<=['’])s) (?=([a-z]+)\b(?!-))"
)
_SPECIFIED = re.compile(r"\s+(?:of|that|which|who|where|for|in|at|on|between|named|called|[A-Z])|,\s+[A-Z]")
_FRONTED = re.compile(r"(?:(?:In|On|By|Since|Last|Today|Now|Until)\b[\w ]{0,24},? )?")
_DUMMY = re.compile(
    r"\s+(?:(?:\w+ly|also|has|had|is|was|will|would|may|might|could|can|should|be|been|not|still|now|then)\s+)*"
    rf"(?:{known.AFTER_DUMMY_IT})\b|\s+(?:is|was)\b[^,;]{{0,60}}?\b(?:that|to|who|whether|if|how|why|when)\b"
    r"(?<!opened to)"
)
_PLURAL = re.compile(r"\b[a-z]{3,}[^\Wsui]s\b|\b(?:people|police|children|men|women|family|couple|team|group)\b")
_NEW_THING = re.compile(r"(?<!\bis )(?<!\bwas )(?<!, )\b(?:an?|its|their|his|her) (?!year|month|week|day|decade)")
_TITLE = re.compile(r"the (?:Prime )?\w+")  # "the Pope"
_NOT_SPEAKING = re.compile(r"\b(?:to|of|for|about|against|on|with) $")  # "a letter to Voss said"
_GENDERS = {"he": "m", "his": "m", "him": "m", "she": "f", "her": "f"}

_Edit = tuple[int, int, str]


@dataclass(slots=True, eq=False)
class _Entity:
    name: str  # as it is written inside a sentence: "the Orvane Bridge"
    kind: Literal["person", "thing", "things", "unknown"]
    gender: str | None = None
    seen: int = 0  # the number of the last sentence that spoke of it


@dataclass(slots=True)
class _Scene:
    """What one sentence leaves for the pronouns of the next."""

    subject: _Entity | None = None
    people: list[_Entity] = field(default_factory=list)
    rest: str = ""  # what follows the subject
    strangers: set[str] = field(default_factory=set)  # the genders of people it mentions without a name


def stand_alone(text: str, spans: Sequence[tuple[int, int]], title: str = "") -> list[str]:
    """Each sentence, with what leans on the earlier ones or the title filled in, and no leading connective."""
    sentences = [text[start:end] for start, end in spans]
    if not is_english(text):
        return sentences
    reader = _Reader()
    if title:
        reader.read_title(title)
    return [reader.read(sentence) for sentence in sentences]


class _Reader:
    def __init__(self) -> None:
        self._named: dict[str, _Entity] = {}
        self._surnames: dict[str, _Entity | None] = {}  # None where two people share one
        self._nouns: dict[str, list[_Entity]] = {}  # the last two that a noun such as "bridge" could mean
        self._before = _Scene()
        self._number = 0
        self._in_quotation = False

    def read_title(self, title: str) -> None:
        found = list(mentions(title))
        entities = [self._entity(mention) for mention in found if mention.text == title.strip() or " " in mention.text]
        if entities and found[0].text == title.strip():
            self._before = _Scene(entities[0], [each for each in entities if each.kind != "thing"])

    def read(self, sentence: str) -> str:
        self._number += 1
        if (connective := _CONNECTIVE.match(sentence)) and (rest := sentence[connective.end() :]):
            sentence = _opening(rest)
        # The reporter's words only: in a quotation, names and pronouns are the speaker's own affair.
        padded = '"' * self._in_quotation + sentence
        outside = _QUOTATION.sub(lambda quoted: "\0" * len(quoted[0]), padded)[self._in_quotation :]
        self._in_quotation = outside.endswith("\0") and not re.search(r'["”]\W*$', sentence)

        placed = [(each.start, each.end, self._entity(each)) for each in mentions(outside)]
        edits = [
            (start, end, entity.name)
            for start, end, entity in placed
            if entity.kind == "person" and entity.name not in sentence and self._is_surname(sentence[start:end], entity)
        ][:1]
        described = list(self._described(outside, [entity for *_, entity in placed]))
        edits += [(start, end, entity.name) for start, end, entity in described]
        placed = sorted(placed + described, key=lambda each: each[0])
        pronoun = _PRONOUN.search(outside)
        if pronoun and (meant := self._antecedent(pronoun, outside, placed)):
            edits.append((*pronoun.span(), _in_place_of(pronoun[0], meant)))
            placed = sorted([*placed, (*pronoun.span(), meant)], key=lambda each: each[0])
        edits += _speaker(sentence, outside, placed)
        self._before = self._scene(outside, placed)
        for start, end, words in sorted(edits, reverse=True):
            sentence = sentence[:start] + (words if start else _opening(words)) + sentence[end:]
        return sentence

    def _entity(self, mention: Mention) -> _Entity:
        entity = self._named.get(mention.name)
        if not entity and mention.kind != "thing" and (namesake := self._surnames.get(mention.name)):
            entity = namesake if mention.gender in (None, namesake.gender or mention.gender) else None
        if not entity:
            entity = self._named[mention.name] = _Entity(mention.phrase, mention.kind)
            if mention.kind == "person" and " " in mention.name:
                surname = mention.name.rpartition(" ")[2]
                self._surnames[surname] = None if surname in self._surnames else entity
        entity.gender, entity.seen = entity.gender or mention.gender, self._number
        for noun in mention.nouns:
            self._note(noun, entity)
        return entity

    def _note(self, noun: str, entity: _Entity) -> None:
        key = known.SAME_NOUN.get(noun, noun)
        self._nouns[key] = [*[each for each in self._nouns.get(key, []) if each is not entity][-1:], entity]

    def _is_surname(self, written: str, entity: _Entity) -> bool:
        return self._surnames.get(written) is entity and written not in known.NOT_ONLY_SURNAMES

    def _described(self, sentence: str, present: list[_Entity]) -> Iterator[tuple[int, int, _Entity]]:
        """Phrases such as "the bridge" that can mean only one thing named earlier."""
        for phrase in _DEFINITE.finditer(sentence):
            article, noun = phrase[1].lower(), phrase[2]
            recent = self._nouns.get(known.SAME_NOUN.get(noun, noun), [])
            recent = [each for each in recent if self._number - each.seen <= _REACH]
            if (noun not in known.THINGS and noun not in known.PEOPLE) or (recent and recent[-1] in present):
                continue
            if article != "the" or noun == "party":  # one with no name is a rival too, and a party always has rivals
                self._note(noun, _Entity("", "thing", seen=self._number))
            elif len(recent) == 1 and recent[0].name and not _SPECIFIED.match(sentence, phrase.end(2)):
                following = re.match(r" ([a-z]+)", sentence[phrase.end(2) :])
                if not following or known.ENDS_NOUN.fullmatch(following[1]):
                    recent[0].seen = self._number
                    present.append(recent[0])
                    yield phrase.start(), phrase.end(2), recent[0]

    def _antecedent(
        self, pronoun: re.Match[str], sentence: str, placed: list[tuple[int, int, _Entity]]
    ) -> _Entity | None:
        word, before, lead = pronoun[0].lower(), self._before, sentence[: pronoun.start()]
        present = [entity for *_, entity in placed]
        if gender := _GENDERS.get(word):
            fitting = [each for each in before.people if each.gender in (None, gender)]
            # "In his speech, Voss said" points forward.
            rivals = [each for start, _, each in placed if start < pronoun.start() or word not in ("he", "she")]
            if len(fitting) != 1 or gender in before.strangers | _strangers(lead) or fitting[0] in present:
                return None
            if any(each.kind != "thing" for each in rivals) or (word == "her" and pronoun.start()):
                return None
            # Further in, it may mean someone whom the sentence itself describes.
            if not _FRONTED.fullmatch(lead) and (word in ("his", "him") or not fitting[0].gender):
                return None
            if fitting[0].kind == "unknown" and fitting[0] is not before.subject:
                return None
            fitting[0].gender, fitting[0].kind = gender, "person"
            return fitting[0]
        subject = before.subject
        if not subject or subject in present or not _FRONTED.fullmatch(lead):
            return None
        if word in ("they", "their"):
            rival = _PLURAL.search(before.rest, before.rest.find(" ", 1) + 1) or " and " in before.rest
            return subject if subject.kind == "things" and not rival else None
        if subject.kind not in ("thing", "unknown") or _NEW_THING.search(before.rest) or " that " in before.rest:
            return None
        return None if word == "it" and _DUMMY.match(sentence, pronoun.end()) else subject

    def _scene(self, sentence: str, placed: list[tuple[int, int, _Entity]]) -> _Scene:
        people = list(dict.fromkeys(entity for *_, entity in placed if entity.kind in ("person", "unknown")))
        unnamed = sentence
        for start, end, _ in placed:
            unnamed = unnamed[:start] + "\1" * (end - start) + unnamed[end:]
        scene = _Scene(people=people, strangers=_strangers(known.DESCRIPTION.sub("", unnamed)))
        scene.strangers |= _strangers(" ".join(each.name[4:] for *_, each in placed if _TITLE.fullmatch(each.name)))
        if not people:
            scene.strangers = {"m", "f"}
        if found := subject_of(unnamed):
            start, end = found
            inside = [each for each in placed if start <= each[0] < end]
            words, scene.rest = sentence[start:end], sentence[end:]
            if len(inside) == 1 and inside[0][1] == end and "'" not in words and "’" not in words:
                scene.subject = inside[0][2]
            elif not _strangers(words):
                plural = " and " in words or _PLURAL.fullmatch(words.rpartition(" ")[2].lower())
                scene.subject = _Entity(re.sub("^The ", "the ", words), "things" if plural else "thing")
        return scene


def _strangers(words: str) -> set[str]:
    return {gender for noun in re.findall(r"[a-z]+", words.lower()) for gender in known.PEOPLE.get(noun, "")}


def _speaker(sentence: str, outside: str, placed: list[tuple[int, int, _Entity]]) -> list[_Edit]:
    """The first "I" or "my" of a quotation, or the "we" or "our" of an organisation, when one speaker is named."""
    if len(placed) != 1 or "\0" not in outside:
        return []
    start, end, speaker = placed[0]
    if not (re.match(rf" {_SAID}", outside[end:]) or re.search(rf"\0,? {_SAID} $", outside[:start])):
        return []
    found = _FIRST_PERSON.search(sentence)
    if (
        not found
        or (speaker.kind == "person" and _NOT_SPEAKING.search(outside, 0, start))
        or outside[found.start()] != "\0"
    ):
        return []
    word = found[0].lower()
    if speaker.kind != ("thing" if word.startswith(("we", "our")) else "person"):
        return []
    name = _opening(speaker.name) if sentence[found.start() - 1] in '"“' else speaker.name
    if word in ("my", "our"):
        return [(*found.span(), _in_place_of("his", speaker, name))]
    if found[1]:
        return [(*found.span(), f"{name} {_SINGULAR[found[1]]}")]
    verb = _OWN_VERB.match(sentence, found.end())
    return [(found.start(), verb.end(), f"{name} {_SINGULAR.get(verb[1], '')}")] if verb else []


def _in_place_of(pronoun: str, entity: _Entity, name: str = "") -> str:
    name = name or entity.name
    if pronoun.lower() not in ("his", "her", "its", "their"):
        return name
    return name + ("'" if entity.kind == "things" and name.endswith("s") else "'s")


def _opening(words: str) -> str:
    """With a capital, unless it starts with a name such as "iPhone"."""
    return words[0].upper() + words[1:] if words.split(maxsplit=1)[0].islower() else words
