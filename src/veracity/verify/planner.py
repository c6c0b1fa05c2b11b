"""Turns an English claim into a reasoning program by rules. A claim that no rule fits is checked whole."""

import re
from collections.abc import Callable

from veracity.text.sentences import sentences
from veracity.verify.grammar import NAME, VERB, as_sentence, is_name, outside, singular, subject_and_predicate
from veracity.verify.parser import MAX_STEPS
from veracity.verify.program import And, Expression, Name, Not, Or, Program, Question, Verify, escape

_LONGEST_WHOLE = 1200  # characters; a longer claim does not fit the model, so its sentences are judged apart
_LONGEST_CLAUSE = 500  # no rule is tried on a longer one

# Under these, a part of a sentence is not asserted by the whole: "It is false that A and B".
_SCOPE = re.compile(
    r"\b(?:if|unless|whether|not|no|never|neither|nor|false|untrue|myth|either|or|because|only|first|than"
    r"|sa(?:id|ys?)|claim\w*|den(?:y|ied|ies)|believe\w*|think\w*|thought|alleg\w+|report\w*|argu\w+|suggest\w*)\b|n['’]t",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    r"\b(?:he|she|it|they|him|her|his|its|their|them|this|that|these|those|there|same|other|both|each|also|too|either)\b",
    re.IGNORECASE,
)
_MUTUAL = re.compile(r"\b(?:same|different|together|each other|one another|similar|related|married)\b")
_JOINT = re.compile(r",? (?:and|but|while|whereas) |; ")
_AND, _OR, _NOR = re.compile(r",? and "), re.compile(r",? or "), re.compile(r",? n?or ")
_BOTH = re.compile(r"(?P<pair>.+?),? (?:(?P<verb>are|were|have|had) (?P<not>not )?)?both (?P<rest>.+)")
_ASIDE = re.compile(rf"(?P<name>{NAME}), (?:who|which) (?P<aside>{VERB}[^,]+), (?P<main>{VERB}.+)")
_TAIL = re.compile(rf"(?P<main>.+? (?P<name>{NAME})), who (?P<aside>{VERB}.+)")
_ROLE = re.compile(rf"[Tt]he (?P<role>[a-z-]+(?: [a-z-]+)?) of (?:the (?:[a-z\d]+ ){{1,3}})?(?:{NAME}|\"[^\"]+\")")
_PERSON = re.compile(
    r"author|writer|director|founder|creator|composer|producer|inventor|builder|maker|designer|architect|editor|"
    r"publisher|developer|painter|father|mother"
)
_PLACE = re.compile(r"capital|birthplace|home ?town")
_EVENT = r"born|founded|established|formed|built|opened|released|published|created|invented|discovered|completed"
_ORDER = re.compile(
    rf"(?P<left>.+?),? (?:(?:was|were) (?P<not>not )?(?P<event>{_EVENT})|(?P<verb>died|opened|closed)) "
    r"(?P<relation>before|after|earlier than|later than) (?P<right>.+?)(?: was| did)?"
)
_DEGREE = re.compile(
    r"(?P<left>.+?),? (?:is|was) (?P<not>not )?"
    r"(?P<relation>older|younger|taller|higher|longer|deeper) than (?P<right>.+)"
)
_COUNT = re.compile(
    r"(?P<left>.+?),? (?:has|had) (?:(?P<relation>more|fewer) (?P<things>[a-z]+s)"
    r"|a (?P<size>larger|bigger|higher|smaller|lower) population) than (?P<right>.+)"
)
_DEGREES = {  # what to ask of each side, and how the answers then compare
    "older": ("When was {} born or founded?", "before"),
    "younger": ("When was {} born or founded?", "after"),
    "taller": ("How tall is {}?", "more than"),
    "higher": ("How high is {}?", "more than"),
    "longer": ("How long is {}?", "more than"),
    "deeper": ("How deep is {}?", "more than"),
}


def whole(claim: str) -> Program:
    """The program that checks a claim in one step."""
    return Program((Verify("fact_1", escape(claim)),), Name("fact_1"))


def plan(claim: str) -> Program:
    draft = _Draft()
    parts = _standalone_sentences(claim)
    predict = _all([draft.clause(escape(part.removesuffix("."))) for part in parts])
    return Program(tuple(draft.steps), predict) if 1 < len(draft.steps) <= MAX_STEPS else whole(claim)


def _standalone_sentences(claim: str) -> list[str]:
    """The claim's sentences, when each means the same without the others."""
    first, *later = sentences(claim) or [claim]
    parsed = subject_and_predicate(first)
    if parsed and is_name(parsed[0]) and len(re.findall(NAME, first)) == 1:
        later = [re.sub(r"^(?:He|She|It)(?= )", lambda _: parsed[0], sentence) for sentence in later]
    parts = [first, *later]
    if len(claim) > _LONGEST_WHOLE:
        return parts
    stands = all(_stands_alone(sentence) for sentence in later) and not re.search(r"\b[Tt]h(?:is|ese)\b", first)
    return parts if stands else [claim]


def _stands_alone(sentence: str) -> bool:
    parsed = subject_and_predicate(sentence)
    # "The Cosmonaut was ..." leans on the sentence before, for all its capital.
    named = parsed and is_name(parsed[0]) and not re.fullmatch(r"The \w+", parsed[0])
    return bool(named) and not _REFERS_BACK.search(sentence)


def _all(parts: list[Expression]) -> Expression:
    flat = [each for part in parts for each in (part.operands if isinstance(part, And) else [part])]
    return flat[0] if len(flat) == 1 else And(tuple(flat))


def _pair(joint: re.Pattern[str], text: str) -> tuple[str, str] | None:
    joints = list(outside(joint, text))
    return (text[: joints[0].start()], text[joints[0].end() :]) if len(joints) == 1 else None


class _Draft:
    """A program being written. Each rule either adds its steps and gives their expression, or gives None."""

    def __init__(self) -> None:
        self.steps: list[Question | Verify] = []

    def clause(self, text: str) -> Expression:
        rules: tuple[Callable[[str], Expression | None], ...] = (
            self._comparison,
            self._two_subjects,
            self._relative_clause,
            self._conjunction,
            self._bridge,
        )
        if len(text) <= _LONGEST_CLAUSE and len(sentences(text)) == 1:
            for rule in rules:
                if found := rule(text):
                    return found
        return self._verify(text)

    def _verify(self, text: str) -> Name:
        return Name(self._add(Verify, "fact", as_sentence(text)))

    def _ask(self, question: str) -> str:
        return f"{{{self._add(Question, 'answer', question)}}}"

    def _add(self, kind: type[Question | Verify], prefix: str, text: str) -> str:
        variable = f"{prefix}_{1 + sum(isinstance(step, kind) for step in self.steps)}"
        self.steps.append(kind(variable, text))
        return variable

    def _comparison(self, text: str) -> Expression | None:
        """A was born before B."""
        if found := _ORDER.fullmatch(text):
            verb = {"died": "die", "opened": "open", "closed": "close"}.get(found["verb"])
            question = f"When did {{}} {verb}?" if verb else f"When was {{}} {found['event']}?"
            relation = found["relation"]
        elif found := _DEGREE.fullmatch(text):
            question, relation = _DEGREES[found["relation"]]
        elif found := _COUNT.fullmatch(text):
            question = (
                f"How many {found['things']} does {{}} have?" if found["things"] else "What is the population of {}?"
            )
            relation = (
                "less than" if (found["relation"] or found["size"]) in ("fewer", "smaller", "lower") else "more than"
            )
        else:
            return None
        sides = found["left"], found["right"]
        if not all(is_name(side) or _role(side) for side in sides):
            return None
        left, right = (self._ask(question.format(self._entity(side))) for side in sides)
        fact = self._verify(f"{left} is {relation} {right}")
        return Not(fact) if found.groupdict().get("not") else fact

    def _two_subjects(self, text: str) -> Expression | None:
        """Both A and B are ..., A and B are both ..., either A or B is ..., neither A nor B is ..."""
        opening, _, rest = text.partition(" ")
        opening, negated = opening.lower(), False
        if opening in ("both", "either", "neither") and (parsed := subject_and_predicate(rest)):
            subjects, predicate = parsed
        elif found := _BOTH.fullmatch(text):
            opening, subjects, negated = "both", found["pair"], bool(found["not"])
            predicate = f"{found['verb'] or ''} {found['rest']}".strip()
            if not re.match(VERB, predicate) or subject_and_predicate(subjects) or " and " in predicate:
                return None
        else:
            return None
        pair = _pair({"both": _AND, "either": _OR, "neither": _NOR}[opening], subjects)
        if not pair or _MUTUAL.search(predicate) or not all(is_name(side) or _role(side) for side in pair):
            return None
        facts = [self.clause(f"{subject} {singular(predicate)}") for subject in pair]
        if opening == "both":
            return Not(_all(facts)) if negated else _all(facts)
        return Or(tuple(facts)) if opening == "either" else And(tuple(map(Not, facts)))

    def _relative_clause(self, text: str) -> Expression | None:
        """A, who did this, did that."""
        if (found := _ASIDE.fullmatch(text)) and not _REFERS_BACK.search(found["main"]):
            main = f"{found['name']} {found['main']}"
        elif (found := _TAIL.fullmatch(text)) and subject_and_predicate(found["main"]):
            main = found["main"]
            # In "the mayor of Lyon, who", the nearest name is not the one meant.
            if _SCOPE.search(main) or re.search(r"\b(?:of|in|at|from|for|and)$", text[: found.start("name")].strip()):
                return None
        else:
            return None
        if _REFERS_BACK.search(found["aside"]):
            return None
        return _all([self.clause(main), self.clause(f"{found['name']} {found['aside']}")])

    def _conjunction(self, text: str) -> Expression | None:
        """A did this and B did that, or A did this and won that."""
        for joint in outside(_JOINT, text):
            left, right = text[: joint.start()], text[joint.end() :]
            parsed = subject_and_predicate(left)
            if not parsed or not is_name(parsed[0]) or len(parsed[1].split()) < 3 or _SCOPE.search(left):
                return None
            if re.search(r"\b(?:who|whom|whose|which|that|where|when|after|before|since|until|between)\b", left):
                return None
            if re.match(r"(?:is|was|has|had|won|became|died|lies|opened) ", right) and "," not in left.split()[-2]:
                right = f"{parsed[0]} {right}"
            second = subject_and_predicate(right)
            if not second or not is_name(second[0]) or len(second[1].split()) < 3 or _REFERS_BACK.search(right):
                continue
            # In "wrote Pride and Prejudice was", a bare "and" after a capital may be inside a name.
            if second[0] == parsed[0] or not left.split()[-1][0].isupper() or joint[0] != " and ":
                return _all([self.clause(left), self.clause(right)])
        return None

    def _bridge(self, text: str) -> Expression | None:
        """The director of A was born in B."""
        parsed = subject_and_predicate(text)
        if not parsed or not _role(parsed[0]) or is_name(parsed[1].partition(" ")[2]):
            return None
        return self._verify(f"{self._entity(parsed[0])} {parsed[1]}")

    def _entity(self, phrase: str) -> str:
        """The phrase if it is a name, or else the answer to a question that finds the name."""
        phrase = re.sub(r"^The ", "the ", phrase)
        return self._ask(f"{asking} is {phrase}?") if (asking := _role(phrase)) else phrase


def _role(phrase: str) -> str | None:
    """The question word for a phrase that picks out one person or place through another, as "the author of Emma"."""
    if found := _ROLE.fullmatch(phrase):
        role = found["role"].split()[-1]
        return "Who" if _PERSON.fullmatch(role) else "What" if _PLACE.fullmatch(role) else None
    return None
