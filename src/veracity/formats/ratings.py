"""What a fact-checker's rating, which is free text, says of a claim. One that is not understood says nothing."""

import re
from enum import StrEnum

from veracity.text.words import words


class Truth(StrEnum):
    TRUE = "true"
    FALSE = "false"
    MIXED = "mixed"
    UNKNOWN = "unknown"


def _any(phrases: str) -> str:
    return "|".join(" ".join(words(phrase)) for phrase in phrases.split(","))


_TRUE = _any(
    """true, correct, accurate, right, confirmed, verified, supported, legit, checks out, correct attribution,
    geppetto checkmark, verdadero, verdadera, cierto, verdadeiro, verdade, vrai, vero, wahr, richtig, stimmt, waar,
    prawda, doğru, benar, правда, صحيح, सच, सही, 属实, 正確, 正确"""
)
_FALSE = _any(
    """false, untrue, incorrect, inaccurate, wrong, fake, fake news, hoax, myth, lie, scam, fabricated, fabrication,
    made up, fiction, bogus, debunked, refuted, pants on fire, pants fire, barely true, three pinocchios, 3 pinocchios,
    four pinocchios, 4 pinocchios, bottomless pinocchio, satire, labeled satire, originated as satire, misattributed,
    incorrect attribution, miscaptioned, altered, altered photo, altered image, altered video, doctored, ai generated,
    falso, falsa, bulo, errado, faux, fausse, infox, falsch, frei erfunden, bufala, onwaar, fałsz, yanlış, salah,
    hoaks, ложь, фейк, неправда, خطأ, زائف, झूठ, गलत, फर्जी, 谣言, 不实, 錯誤, 错误, 誤り"""
)
_MIXED = _any(
    """mixed, mixture, half truth, misleading, missing context, needs context, lacks context, out of context,
    exaggerated, exaggerates, exaggeration, distorts the facts, cherry picks, outdated, disputed, conflicting,
    one pinocchio, 1 pinocchio, two pinocchios, 2 pinocchios, true and false, engañoso, enganoso, impreciso,
    falta contexto, sin contexto, trompeur, irreführend, fehlender kontext, fuorviante, misleidend, भ्रामक, مضلل"""
)
_OPEN = _any(
    """unproven, unproved, unverified, unverifiable, unconfirmed, unsupported, unsubstantiated, unfounded, baseless,
    no evidence, not enough evidence, insufficient evidence, unclear, unknown, undetermined, unrated, no rating,
    research in progress, sin evidencia, unbelegt"""
)
_MOSTLY = _any("mostly, largely, mainly, basically, essentially, mayormente, plutôt, größtenteils, überwiegend")
_WHOLLY = _any("completely, totally, entirely, wholly, absolutely, simply, plainly, clearly, totalmente, complètement")
_PARTLY = _any(
    "half, partly, partially, somewhat, technically, parcialmente, partiellement, en partie, teilweise, teils"
)
_NOT = r"not|no es|nao e|pas|nicht"
_LABELS = [
    (re.compile(rf"(?:an? )?(?:{pattern})(?: claim| information)?"), truth)
    for pattern, truth in (
        (rf"(?:(?:{_MOSTLY}|{_WHOLLY}) )?(?:{_TRUE})|(?:{_NOT}) (?:false|untrue|incorrect|wrong|falso)", Truth.TRUE),
        (rf"{_OPEN}|not (?:proven|confirmed|verified|supported)", Truth.UNKNOWN),
        (rf"(?:(?:{_MOSTLY}|{_WHOLLY}) )?(?:{_FALSE}|(?:{_NOT}) (?:{_TRUE}))|stimmt nicht", Truth.FALSE),
        (rf"(?:{_PARTLY}|not (?:{_WHOLLY}|quite|exactly)) (?:{_TRUE}|{_FALSE})", Truth.MIXED),
        (rf"(?:(?:{_MOSTLY}|{_PARTLY}|very|highly) )?(?:{_MIXED})", Truth.MIXED),
    )
]
_CLAIM = r"(?:(?:the|this|that|these) )?(?:viral |user s )?(?:claim|statement|story|post|rumou?r)s?|this|that|it"
_FRAME = re.compile(
    rf"^(?:(?:{_CLAIM}) (?:is|s|are|was)|we rate (?:{_CLAIM})(?: as)?|rated|(?:esto |eso )?es|(?:isso )?e"
    r"|c est|ce n est|das ist) "
)
_HEADING = re.compile(r"^\W*(?:our )?(?:verdict|rating|ruling|fact[- ]?check|conclusion)\s*[:–—-]", re.I)
_SENTENCE_END = re.compile(r"[.!。\n]")
_CLAUSE_END = re.compile(r"[,;:/|()–—]| - |\b(?:because|since|but|though|although|and(?= mislead))\b", re.I)
_RESERVATION = re.compile(r"\b(?:but|however|though|although|except|only|pero|mas|mais|aber)\b", re.I)
_NUMBER = r"(-?\d{1,9}(?:\.\d{1,9})?)"
_SCORE = re.compile(rf"(?<![\w/.-]){_NUMBER}(?: on a scale of {_NUMBER} to | ?/ ?| out of ){_NUMBER}\)?$")
_END_OF_SCALE = 0.25  # the share of a scale, at each end, that takes a side


def read_rating(rating: str) -> Truth:
    """Words come before a number, and where the two say the opposite, neither is believed."""
    rating = rating.strip()
    score = _SCORE.search(rating)
    name = rating[: score.start()] if score else rating
    named = _named(name)
    if not score or (name and not name.endswith("(")):
        return _named(rating) or Truth.UNKNOWN
    scored = _scored(float(score[1]), float(score[2] or min(1, float(score[1]))), float(score[3]))
    return Truth.UNKNOWN if {named, scored} == {Truth.TRUE, Truth.FALSE} else named or scored


def is_outright(rating: str) -> bool:
    """False for such as "Mostly true", which leaves room for a detail to be wrong."""
    return not re.search(rf"\b(?:{_MOSTLY})\b", " ".join(words(rating)))


def rating_text(name: str, value: str, worst: str, best: str) -> str:
    """One text for a rating's name and number. The number is kept only where it changes the reading."""
    if not value or not best:
        return name or value
    score = f"{value} on a scale of {worst or 1} to {best}"  # 1 is schema.org's default
    if not name:
        return score if _SCORE.fullmatch(score) else value
    both = f"{name} ({score})"
    return name if read_rating(both) is read_rating(name) else both


def _scored(value: float, worst: float, best: float) -> Truth:
    if best == worst or not 0 <= (share := (value - worst) / (best - worst)) <= 1:
        return Truth.UNKNOWN
    return Truth.FALSE if share <= _END_OF_SCALE else Truth.TRUE if share >= 1 - _END_OF_SCALE else Truth.MIXED


def _named(rating: str) -> Truth | None:
    """Only a clause that is nothing but a label counts: "False claims about it abound" rates nothing."""
    found: set[Truth] = set()
    for sentence in _SENTENCE_END.split(_HEADING.sub("", rating)):
        first, *others = map(_label, _CLAUSE_END.split(sentence))
        if first:
            found.update(filter(None, (first, *others)))
    if not found:
        return None
    if len(found) > 1:
        return Truth.FALSE if Truth.FALSE in found and found <= {Truth.FALSE, Truth.UNKNOWN} else Truth.MIXED
    return Truth.MIXED if Truth.TRUE in found and _RESERVATION.search(rating) else found.pop()


def _label(clause: str) -> Truth | None:
    if "?" in clause:
        return None
    bare = _FRAME.sub("", " ".join(words(re.sub(r"n['’]t\b", " not", clause))))
    return next((truth for pattern, truth in _LABELS if pattern.fullmatch(bare)), None)
