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
    r"|(?:directed|wrote|won|founded|invented|discovered|designed|painted|composed|created|built|hosted|owns|leads|killed)"
    r" (?:the |[A-Z\"“]))"
)
# What one subject can do to many things, so that evidence naming another of them contradicts nothing.
_ADDITIVE = re.compile(
    r"\b(?:visit(?:s|ed)|speaks?|spoke|met|toured|stud(?:ies|ied)|exports? to|(?:sells|makes)) (\w+)"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|only|none|neither|nor|without|nicht|kein\w*|pas|não)\b|n['’]t|[不没未无]", re.I
)
_INTENTION = re.compile(r"\b(?:(?:plans?|intends?|hopes?|wants?|aims?|promised|proposed|expected|due|set) to|will)\b")
_SUBJECT_OF = re.compile(r"The (?:[a-z]+ ){1,2}(?:of|in) (?=[A-Z])")
# A first word that is the whole subject of a singular verb, as a name would be.
_NAME_LEADS = re.compile(
    r"(?!(?:It|He|She|This|That|There|The)\b)"
    r"\w+(?:['’]s\b| (?:is|was|has|had|won|lies|built|made|sold|wrote|bought|lost|[a-z]+ed)\b)"
)
_PRESENT = re.compile(
    r"\b(?:is|are|has|have|lives|works|plays|leads|runs|owns|costs|employs|stands|holds|serves|remains"
    r"|ist|sind|hat|est|sont|es|está|son|tiene|é|è)\b|是|有"
)
_CHANGEABLE = re.compile(
    r"\b(?:current(?:ly)?|now|still|today|mayor|president|minister|governor|chancellor|king|queen|ceo|chief|chair\w*"
    r"|head of|leader|manager|coach|captain|champion|record|largest|tallest|biggest|richest|population|price|rate|toll"
    r"|open|closed|banned|legal|illegal|married|alive|member|(?:based|lives) in|(?:works|plays) (?:at|for)"
    r"|(?:leads|runs) the|owns|owned|costs|employs)\b|现任|目前|现在|市长|总统|总理|人口",
    re.IGNORECASE,
)
_CHANGED = re.compile(
    r"\b(?:now|no longer|any ?more|nicht mehr|jetzt|ya no|ahora|désormais|n['’]est plus)\b|不再|现已", re.I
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


def only_intended(statement: str, evidence: str) -> bool:
    """Whether the evidence speaks of a plan where the statement speaks of a deed."""
    return bool(_INTENTION.search(evidence)) and not _INTENTION.search(statement)


def negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def other_subject(statement: str, evidence: str, vocabulary: Set[str], english: bool) -> bool:
    """Whether the evidence is about someone or somewhere else. Entailment models take that for a contradiction."""
    claimed = terms(statement)
    if (additive := _ADDITIVE.search(statement)) and not (negated(statement) or negated(evidence)):
        verb, thing = terms(additive[0])[0], set(terms(additive[1]))
        if verb in vocabulary and unmentioned(thing, vocabulary):
            return True
    ours = names(statement, openers=bool(_NAME_LEADS.match(statement) and _names_anyone(evidence)))
    if not ours or not (missing := unmentioned(ours[0], vocabulary)):
        return False
    subject, *others = ours
    known = subject - missing
    # In another language a capital may mark any noun, and across two languages every word differs.
    if not english and (known or not vocabulary & set(claimed)):
        return False
    # "Curie" may be Marie Curie; "Pierre Curie" is not.
    if known and not any(known <= name and name.difference(claimed) for name in names(evidence, openers=True)):
        return False
    if claimed[0] not in subject and not _SUBJECT_OF.match(statement):
        # The name is not the subject, so the evidence may rightly have another in its place.
        return False
    return not (exclusive(statement) and not any(unmentioned(name, vocabulary) for name in others))


def _names_anyone(evidence: str) -> bool:
    return bool(names(evidence) or _NAME_LEADS.match(evidence))


def changeable(statement: str, newer: str = "") -> bool:
    """Whether the statement is about how things stand now, so that the `newer` text can supersede an older one.

    A newer page does not overrule an older one on when someone was born, or on how many legs spiders have.
    """
    quantities = find_quantities(statement)
    if any(quantity.is_date for quantity in quantities) or not _PRESENT.search(statement):
        return False
    particular = statement.startswith("The ") or bool(names(statement))
    counts = any(quantity.dimension == "count" for quantity in quantities)
    return bool(_CHANGEABLE.search(statement) or (particular and (counts or _CHANGED.search(newer))))
