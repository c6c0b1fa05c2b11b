"""Sentences that pass on a claim without asserting it. Read alone, they would seem to support it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from veracity.records.passages import Passage

_REACH = 3  # sentences after a report in which its rebuttal may stand

_WRONG = r"(?:false|untrue|not true|wrong|incorrect|baseless|unfounded|fake|fabricated|debunked|a (?:myth|hoax|lie))"
_LABEL = re.compile(r"\W*(?:the )?(?:(?P<wrong>myth|false|hoax|fake|谣言)|claim|rumou?r|网传)\W{0,3}[:：]\W*", re.I)
_PASSED_ON = re.compile(
    r"\b(?:(?P<wrong>(?:falsely|wrongly|incorrectly) (?:claim|sa[yi]|state|assert|suggest|report|allege|believe)\w*)"
    r"|(?:viral|online|social media|facebook|instagram|tiktok|whatsapp|widely shared|circulat\w+|rumou?rs?|conspiracy)"
    r"\b[^.,;]{0,60}?\b(?:claim(?:s|ed|ing)?|says?|said|saying|alleg(?:es?|ed|ing)|asserts?|suggests?|ha(?:s|ve) it)"
    r"|rumou?rs? (?:spread|circulated|are circulating|is going a?round)"
    r"|(?:some|many) (?:people )?(?:claim|believe|say)|you may have heard|it is rumou?red),? (?:that )?"
    r"|网传|有传言称|有人声称|据传",
    re.I,
)
_SAID = re.compile(r"\b(?:claim(?:s|ed|ing)?|says?|said|alleg(?:es?|ed|ing)|asserts?|wrote|posted),? (?:that )?", re.I)
_REBUTTAL = re.compile(
    r"^\W*(?:but |however, |in fact, )?(?:this|that|it|these|none of (?:this|that|it)(?= is true)|"
    r"(?:the|this|that|these|those|such|his|her|their) "
    r"(?:claim|rumou?r|post|story|statement|assertion|report|message)s?)"
    r"(?:['’]s| is| are| was| were| ha(?:s|ve) been)"
    rf"(?:n['’]t true| (?:\w+ly |just |all )?{_WRONG})\b(?! (?:that|to)\b)"
    r"|^\W*none of (?:this|that|it) is true"
    rf"|^\W*(?:our )?(?:verdict|rating|ruling|fact[- ]check|conclusion)\W+(?:mostly )?(?:{_WRONG}|pants on fire)"
    rf"|^\W*{_WRONG}\W*$|\bwe rate (?:this|the|that|it)\b.{{0,20}}\b{_WRONG}"
    r"|\bno (?:evidence|truth|basis) (?:for|to|supports|to support) (?:this|that|it|the claim)(?: claim)?\W*$"
    r"|(?:这|该|此)\w{0,4}(?:是谣言|系谣言|为谣言|不实|不属实|是假的)|纯属谣言"
    r"|^\W*(?:das (?:ist falsch|stimmt nicht)|c['’]est faux|(?:esto |eso )?es falso|(?:isso )?é falso|è falso)"
    r"\b(?! (?:que|che))",
    re.I,
)
_OWN_VOICE = re.compile(r"[,;] (?:but|yet|although|though|however|when in fact)\b|，(?:但|经|其实|实际)", re.I)


@dataclass(frozen=True, slots=True)
class Report:
    content: str  # what is passed on
    debunked: bool
    rebuttal: Passage | None = None  # the sentence that debunks it, when that is another


def reports(sentences: Sequence[Passage]) -> list[Report | None]:
    """For each of a passage's sentences, the report that it is, if it is one."""
    found = [_report(sentence.text) for sentence in sentences]
    for at, sentence in enumerate(sentences):
        if at and _REBUTTAL.search(sentence.text):
            nearby = range(at - 1, max(at - _REACH, 0) - 1, -1)
            target = next((before for before in nearby if found[before]), at - 1)
            text = sentences[target].text
            if _REBUTTAL.search(text):
                continue
            said, report = _SAID.search(text), found[target]
            content = report.content if report else text[said.end() :] if said else text
            found[target] = Report(content, True, sentence)
    return found


def _report(sentence: str) -> Report | None:
    cue = _LABEL.match(sentence) or _PASSED_ON.search(sentence)
    if cue and not _OWN_VOICE.search(sentence, cue.end()) and len(sentence) - cue.end() > 5:
        return Report(sentence[cue.end() :], bool(cue["wrong"]))
    return Report(sentence, False) if sentence.endswith(("?", "？")) else None
