"""Just enough English grammar to cut a claim at its joints. In doubt, each function finds nothing."""

import re
from collections.abc import Iterator

_AUXILIARY = "is|are|was|were|has|have|had|does|do|did|will|can|could|would"
_IRREGULAR = """became|began|bought|brought|came|chose|drew|drove|fell|flew|fought|gave|got|grew|held|kept|
led|left|lost|made|met|paid|ran|rose|sang|sank|sent|sold|spent|spoke|stood|taught|took|went|won|wrote"""
_PRESENT = """appears|belongs|causes|comes|consists|contains|covers|employs|flows|holds|includes|lies|lives|makes|
operates|owns|produces|serves|sits|speaks|stands|takes"""
VERB = rf"(?:{_AUXILIARY}|{_IRREGULAR}|{_PRESENT}|[a-z-]+[a-df-z]ed)".replace("\n", "") + r"(?![\w'’-])"

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž][\w'’.&-]*"
_PARTICLE = r"(?:of(?: the)?|de|del|la|van|von|der|da|di|al|bin|&)"
_NOT_A_NAME = (
    r"(?!(?:A|An|This|That|These|Those|It|He|She|They|There|In|On|At|No|Some|Many|Most|All|Few|Only|Each|So|Neither"
    r"|Nor|Both|Either|One|Another|Such)\b)"
)
NAME = rf"(?:[Tt]he )?{_NOT_A_NAME}(?!The\b){_CAPITALISED}(?: (?:{_PARTICLE} )?(?:{_CAPITALISED}|\d+))*"

_ENCLOSED = re.compile(r"\"[^\"]*\"|“[^”]*”|\([^()]*\)")
_FIRST_VERB = re.compile(rf" (?:also |later |first |then |not )?{VERB}")
_EMBEDDING = re.compile(r"\b(?:who|whom|whose|which|that|where|when)\b")
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}


def outside(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Matches that start outside quotation marks and brackets."""
    enclosed = [found.span() for found in _ENCLOSED.finditer(text)]
    return (found for found in pattern.finditer(text) if not any(a < found.start() < b for a, b in enclosed))


def subject_and_predicate(clause: str) -> tuple[str, str] | None:
    """A clause cut before its main verb. None when a clause inside the subject could own that verb."""
    verb = next(outside(_FIRST_VERB, clause), None)
    if (
        not verb
        or _EMBEDDING.search(clause, 0, verb.start())
        or re.match(r"\w+ed (?:by|in) \w.* (?:is|was)\b", verb.string[verb.start() + 1 :])
    ):
        return None
    return clause[: verb.start()], clause[verb.start() + 1 :]


def is_name(phrase: str) -> bool:
    return (
        re.fullmatch(NAME, _ENCLOSED.sub(lambda found: "" if found[0][0] == "(" else "Title", phrase).strip())
        is not None
    )


def singular(predicate: str) -> str:
    """ "are rock bands" as "is a rock band"."""
    verb, space, rest = predicate.partition(" ")
    noun = re.fullmatch(
        r"((?:(?!(?:in|on|at|from|of|the|for|by|to|with|a|an|not|\w+ed) )[\w-]+ ){0,4})"
        r"([a-z]+[^sui\W])s( (?:of|in|for|from|that|who) .*)?",
        rest,
    )
    if verb in ("are", "were") and noun and not noun[2].endswith(("ie", "che", "she", "sse", "new")):
        rest = f"{'an' if rest[0].lower() in 'aeio' else 'a'} {noun[1]}{noun[2]}{noun[3] or ''}"
    return _SINGULAR.get(verb, verb) + space + rest


def as_sentence(clause: str) -> str:
    clause = clause.strip(" ,;")
    return clause[:1].upper() + clause[1:] + ("" if clause.endswith((".", "。", "!", "?")) else ".")
