"""Whether evidence is about the same subject and the same time as a statement."""

import difflib
import re
from collections.abc import Set

from veracity.judge.quantities import find_quantities
from veracity.text.names import names
from veracity.text.words import terms

# What only one subject can be or do, so that evidence naming another subject does contradict the statement.
_EXCLUSIVE = re.compile(
    r"\b(?:(?:is|was|are|were|became|remains) (?:the|[\w ]{1,30}['’]s) |(?:is|was) (?:mayor|president|ceo|head|chair)\b"
    r"|directed|wrote|won|founded|invented|discovered|designed|painted|composed|created|built|hosted|owns|leads|killed)",
    re.IGNORECASE,
)
# A first word that is the whole subject of a singular verb, as a name would be.
_NAME_LEADS = re.compile(
    r"(?!(?:It|He|She|This|That|There|The)\b)\w+(?:['’]s\b| (?:is|was|has|had|won|lies|[a-z]+ed)\b)"
)
_PRESENT = re.compile(
    r"\b(?:is|are|has|have|lives|works|plays|leads|runs|owns|costs|employs|stands|holds|serves|remains)\b|是|有"
)
_CHANGEABLE = re.compile(
    r"\b(?:current(?:ly)?|now|still|today|mayor|president|minister|governor|chancellor|king|queen|ceo|chief|chair\w*|head"
    r"|leader|manager|coach|captain|champion|record|largest|tallest|biggest|richest|population|price|rate|toll|open"
    r"|closed|banned|legal|illegal|free|married|alive|member|lives|works|plays|leads|runs|owns|owned|costs|employs)\b"
    r"|现任|目前|现在|市长|总统|总理|人口",
    re.IGNORECASE,
)
_ALIASES = [
    {frozenset(terms(name)) for name in group.split("/")}
    for group in (
        "USA/United States/America/American/U.S.",
        "UK/United Kingdom/Britain/British/U.K.",
        "France/French",
        "Netherlands/Dutch/Holland",
        "Spain/Spanish",
        "Ireland/Irish",
        "England/English",
        "Wales/Welsh",
        "Scotland/Scottish",
        "Poland/Polish",
        "Denmark/Danish",
        "Finland/Finnish",
        "Greece/Greek",
        "Switzerland/Swiss",
        "China/Chinese",
        "Italy/Italian",
        "Norway/Norwegian",
        "Sweden/Swedish",
        "CO2/carbon dioxide",
        "EU/European Union",
        "UN/United Nations",
    )
]


def unmentioned(name: Set[str], vocabulary: Set[str]) -> set[str]:
    """The terms of a name that the evidence has in no form, misspelt or derived."""
    missing = set(name - vocabulary)
    for group in _ALIASES if missing else ():
        if any(form <= vocabulary for form in group):
            missing -= {term for form in group if form <= name for term in form}
    return {term for term in missing if len(term) > 1 and not _resembled(term, vocabulary)}


def _resembled(term: str, vocabulary: Set[str]) -> bool:
    if len(term) < 5 or not term.isalpha():
        return False
    alike = [word for word in vocabulary if word[0] == term[0] and len(word) > 3]
    return any(word[:5] == term[:5] for word in alike) or bool(difflib.get_close_matches(term, alike, 1, 0.82))


def exclusive(statement: str) -> bool:
    return bool(_EXCLUSIVE.search(statement))


def other_subject(statement: str, evidence: str, vocabulary: Set[str]) -> bool:
    """Whether the evidence is about someone or somewhere else. Entailment models take that for a contradiction."""
    theirs = names(evidence, openers=True)
    ours = names(statement, openers=bool(_NAME_LEADS.match(statement) and _names_anyone(evidence)))
    if not ours or not (missing := unmentioned(ours[0], vocabulary)):
        return False
    subject, *others = ours
    # "Curie" may be Marie Curie; "Pierre Curie" is not.
    known, claimed = subject - missing, set(terms(statement))
    if known and not any(known <= name and name - claimed for name in theirs):
        return False
    if terms(statement)[0] not in subject:
        # The name is not the subject, so the evidence may rightly have another in its place.
        return False
    return not (exclusive(statement) and not any(unmentioned(name, vocabulary) for name in others))


def _names_anyone(evidence: str) -> bool:
    return bool(names(evidence) or _NAME_LEADS.match(evidence))


def changeable(statement: str) -> bool:
    """Whether the statement is about how things stand now, so that a newer source can supersede an older one.

    A newer page does not overrule an older one on when someone was born, or on what causes a disease.
    """
    quantities = find_quantities(statement)
    if any(quantity.is_date for quantity in quantities) or not _PRESENT.search(statement):
        return False
    return bool(_CHANGEABLE.search(statement)) or any(quantity.dimension == "count" for quantity in quantities)
