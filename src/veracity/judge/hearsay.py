"""Sentences that pass on a claim without asserting it. Read alone, they would seem to support it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from veracity.records.passages import Passage

_REACH = 3  # sentences after a report in which its rebuttal may stand


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_SAYS = r"(?:claim(?:s|ed|ing)?|says?|said|saying|alleg(?:es?|ed|ing)|assert(?:s|ed)?|suggest(?:s|ed)?|wrote|posted)"
# Speakers whose word a document does not make its own, unlike "the police" or "a study".
_GOSSIP = (
    r"(?:(?-i:posts?|users?|memes?|tweets?)|(?:viral|online|circulating|widely shared|facebook|tiktok|whatsapp|youtube|"
    r"social media) (?:videos?|clips?|messages?|articles?|images?|story|stories|claims?)|rumou?rs?|conspiracy theor\w+|"
    r"(?:early|initial|unconfirmed|unverified) reports)"
)
_CLAIM = r"(?:claim|rumou?r|post|story|statement|assertion|allegation|report|message|video|theory|myth)s?"
_FALSE = r"(?:false|untrue|not true|incorrect|baseless|unfounded|debunked|nonsense|a (?:myth|hoax|lie))"
_WRONG = rf"(?:{_FALSE}|wrong|fake|fabricated|misleading)"  # these may also be said of a deed or a thing

# Each of these stands before what is passed on.
_DECLARED_FALSE = _any(
    r"^\W*(?:the )?(?:myth|false|hoax|fake|谣言)(?: #?\d+)?\W{0,3}[:：]\W*",
    r"\b(?:falsely|wrongly|incorrectly|mistakenly) (?:claim|sa[yi]|state|assert|suggest|report|allege|believe)\w* ",
    r"\b(?:earlier|previous|original) version of [^.,;]{0,40}?\b(?:said|stated|reported) ",
    rf"\b(?:debunked|disproved|denied|dismissed) (?:a |the )?(?:\w+ )?{_CLAIM} that ",
)
_PASSED_ON = _any(
    r"^\W*(?:the )?(?:claim|rumou?r)\W{0,3}[:：]\W*",
    rf"\b{_GOSSIP}\b[^.,;]{{0,60}}?\b(?:{_SAYS}|ha(?:s|ve) it),? ",
    r"\brumou?rs? (?:spread|circulated|are circulating|is going a?round) ",
    r"\b(?:some|many) (?:people )?(?:claim|believe|say) |\byou may have heard ",
    r"\bit is (?:rumou?red|claimed|(?:widely|often|commonly) (?:believed|claimed|said)) ",
    r"网传|网上流传|有传言称|有人声称|据传",
    r"\bwird behauptet,? |\b(?:viral|bulo|rumor|rumeur|boato|redes sociales)\b[^.,;]{0,40}? \w+ (?:que|che) ",
)
_TRAILING = _any(rf"[,\"”] (?:according to |{_SAYS} )?(?:\w+ ){{0,3}}{_GOSSIP}\b[^,]{{0,40}}$")
_SAID = _any(rf"\b{_SAYS},? ")
_OWN_VOICE = _any(r"[,;] (?:but|yet|although|though|however|when in fact)\b|，(?:但|经|其实|实际)")

_IS = r"(?:['’]s| is| are| was| were| ha(?:s|ve) been)(?: \w+ly| just| all)?"
_OPENING = r"^\W*(?:but |however, |in fact, )?"
# These deny the sentence before, whatever it is.
_DENIAL = _any(
    rf"{_OPENING}(?:this|that|it){_IS}(?: {_FALSE}|n['’]t true)\b(?! (?:that|to)\b)",
    rf"\b(?:the|this|that|these|those|such) {_CLAIM}(?:{_IS}| to be| as) {_WRONG}\b",
    rf"{_OPENING}none of (?:this|that|it) is true",
    rf"^\W*(?:our )?(?:verdict|rating|ruling|fact[- ]check|conclusion)\W+(?:mostly )?(?:{_WRONG}|pants on fire)",
    rf"^\W*{_WRONG}\W*$|\bwe rate (?:this|the|that|it)\b.{{0,20}}\b{_WRONG}",
    r"(?:这|该|此)\w{0,4}(?:是谣言|系谣言|为谣言|不实|不属实|是假的)|纯属谣言",
    r"^\W*(?:das (?:ist falsch|stimmt nicht)|c['’]est faux|(?:esto |eso )?es falso|(?:isso )?é falso)\b(?! que)",
)
# These deny a report that stands shortly before.
_DOUBT = _any(
    rf"\b(?:this|that|it|they|{_CLAIM})\b.{{0,30}}\b{_WRONG}\b(?! (?:that|to)\b)",
    r"\bno (?:\w+ )?(?:evidence|proof|truth|basis)\b.{0,30}\b(?:this|that|it|claim)(?: (?:does|did|is|was))?\W*$",
    rf"{_OPENING}(?:it|they|he|she) (?:do|does|did|is|are|was|were|has|have|can)(?:n['’]t| not|not)\W*$",
    r"\b(?:falsch|keine belege|bulo|fals[oa]|faux|fausse|infox|bufala)\b|没有\w{0,4}(?:依据|根据)|谣言|不实|不属实",
)
_CONFIRMATION = _any(rf"{_OPENING}(?:this|that|it|the {_CLAIM}){_IS} (?:true|correct|accurate|confirmed)\b(?! that)")
_LIST_OF_MYTHS = _any(r"^[^.!?]{0,60}\b(?:myths|hoaxes|misconceptions|false claims)\b[^.!?]{0,40}$")
_LIST_ITEM = _any(r"^(?:\d{1,2}[.)]|[-*•]) ")
_CORRECTION = _any(
    r"^\W*(?:correction|corrected|update[d]?|clarification|editor['’]s note|更正|korrektur)\b[^:：]{0,30}[:：]"
)


@dataclass(frozen=True, slots=True)
class Report:
    content: str  # what is passed on
    debunked: bool
    rebuttal: Passage | None = None  # the sentence that debunks it, when that is another


def is_correction(sentence: str) -> bool:
    """Whether a document takes back, in this sentence, something that it says elsewhere."""
    return bool(_CORRECTION.match(sentence))


def reports(sentences: Sequence[Passage]) -> list[Report | None]:
    """For each of a passage's sentences, the report that it is, if it is one."""
    found = [_report(sentence.text) for sentence in sentences]
    myths: Passage | None = None
    for at, sentence in enumerate(sentences):
        text = sentence.text
        if item := myths and _LIST_ITEM.match(text):
            found[at] = Report(text[item.end() :], True, myths)
        elif _LIST_OF_MYTHS.match(text):
            myths = sentence
        nearby = (before for before in range(at - 1, max(at - _REACH, 0) - 1, -1))
        target, report = next(((before, found[before]) for before in nearby if found[before]), (at - 1, None))
        if found[at] or (report and report.debunked):
            continue
        if report and _CONFIRMATION.search(text):
            found[target] = None
        elif report and (_DENIAL.search(text) or _DOUBT.search(text)):
            found[target] = replace(report, debunked=True, rebuttal=sentence)
        elif at and _DENIAL.search(text):
            denied = sentences[target].text
            said = _SAID.search(denied)
            found[target] = Report(denied[said.end() :] if said else denied, True, sentence)
    return found


def _report(sentence: str) -> Report | None:
    declared = _DECLARED_FALSE.search(sentence)
    cue = declared or _PASSED_ON.search(sentence)
    if cue and not _OWN_VOICE.search(sentence, cue.end()) and len(sentence) - cue.end() > 5:
        return Report(sentence[cue.end() :].removeprefix("that "), bool(declared))
    if (trailing := _TRAILING.search(sentence)) and (
        _SAID.search(f"{trailing[0][:-1]} ") or "according" in trailing[0]
    ):
        return Report(sentence[: trailing.start()].strip('"“”,'), False)
    return Report(sentence, False) if sentence.endswith(("?", "？")) else None
