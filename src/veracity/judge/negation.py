"""The statement that a negative statement denies."""

import re

# Pairs of which exactly one holds. "Rose" and "fell" are no such pair: both may be false.
_COMPLEMENTS = {
    "unsafe": "safe",
    "illegal": "legal",
    "unlawful": "lawful",
    "ineffective": "effective",
    "impossible": "possible",
    "unable": "able",
    "ineligible": "eligible",
    "harmless": "harmful",
    "dead": "alive",
    "fake": "real",
}
_WITHOUT_NEGATION = {
    r"^it(?: is|['’]s) (?:false|not true|untrue|a myth) that ": "",
    r"\bcan(?:not|['’]t)\b": "can",
    r"\bwon['’]t\b": "will",
    r"\bno longer\b": "still",
    r"\b(?:nobody|no one)\b": "someone",
    r"n['’]t\b| (?:not(?! only)|never|nicht|não)\b|\bne (?=\w+ pas\b)|\bn['’](?=\w+ pas\b)|不|没有?": "",
    r"\bno ": "",
    r"\bkein": "ein",
} | {rf"(?:(?<=\bis )|(?<=\bare )|(?<=\bwas )|(?<=\bwere )){word}\b": other for word, other in _COMPLEMENTS.items()}
_NEGATIONS = [(re.compile(pattern, re.IGNORECASE), plain) for pattern, plain in _WITHOUT_NEGATION.items()]
# After these, a negation belongs to one clause and not to the whole: "She said it is not safe".
_OPENS_CLAUSE = re.compile(
    r"\b(?:that|who|which|whose|if|when|because|and|but|or|sa(?:id|ys?)|told|claim(?:s|ed)|admit(?:s|ted)|announced"
    r"|believes?|thinks?|found|finds|shows?|warn(?:s|ed)|wrote|some|many|most|que|dass|und|weil|et)\b",
    re.IGNORECASE,
)
_ADDS_CLAUSE = re.compile(r"\b(?:and|but|because|so|und|weil|et|porque)\b|;|[.!?] +\w", re.IGNORECASE)
_FRENCH_TAIL = re.compile(r" pas\b")


def denied(statement: str) -> str | None:
    """The statement without its negation, if that covers all of it, so that exactly one of the two is true."""
    for pattern, plain in _NEGATIONS:
        if found := pattern.search(statement):
            before, after = statement[: found.start()], statement[found.end() :]
            if pattern is not _NEGATIONS[0][0] and (_OPENS_CLAUSE.search(before) or _ADDS_CLAUSE.search(after)):
                return None
            rest = before + plain + _FRENCH_TAIL.sub("", after, 1)
            return rest[:1].upper() + rest[1:]
    return None
