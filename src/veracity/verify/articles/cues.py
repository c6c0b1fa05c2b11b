"""What the wording of a sentence says about whether it can be checked."""

import re

import regex

from veracity.text.names import name_texts
from veracity.text.reference_words import PAST, VERB
from veracity.text.words import words


def _any_of(listed: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(listed.split()).replace('_', ' ')})\b", re.IGNORECASE)


_FIGURE = _any_of(
    r"""\d\w* two three four five six seven eight nine ten eleven twelve \w+teen twenty thirty forty fifty sixty seventy
    eighty ninety dozens? hundreds? thousands? [mb]illions? trillions? percent half third quarter twice"""
)
_CHANGE = _any_of(
    r"""than (?!best|interest|honest|rest|west|test|suggest|request|protest|invest)\w{3,}est doubled? tripled? record
    increas\w+ decreas\w+ reduced cuts? rose risen fell fallen gone_up gone_down higher lower fewer caus(?:es|ed) voted
    since ago last_year never"""
)
_PAST = re.compile(rf"\b(?!need\b|indeed\b|united\b)(?:{PAST}|were|been)\b")
_PERSONAL = re.compile(r"\b(?:I(?![.-])|[Ww]e|[Mm]y|me|[Oo]ur|us|[Yy]our?|[Ll]et)\b")
_WISH = _any_of(
    "should ought must needs?_to ha(?:ve|s)_to got_to hopes? think feel maybe perhaps in_my_(?:view|opinion)"
)
_UNREAL = _any_of(r"going_to will would could might \w+['’]ll wants? believe if")
_TASTE = _any_of(
    """beautiful ugl(?:y|iest) wonderful lovel(?:y|iest) terrible awful horrible amazing fantastic delightful
    disgrace(?:ful)? shame(?:ful)? stupid ridiculous boring brilliant superb gorgeous stunning delicious overrated
    outrageous absurd charming finest deserves? frankly wrong important nice"""
)
_VAGUE = re.compile(r"(?:(?:Well|Now|So|And|But),? )*(?:That|This|These|Those|It|They|Here|What|No,|Yes)\b", re.I)
_VERB = re.compile(rf" {VERB} ", re.IGNORECASE)
_NOUN_PHRASE = re.compile(r"(?:An?|The|Our|My) ")
_ENDED = regex.compile(r"\p{Sentence_Terminal}\W*$")
_NEVER = {
    "question": regex.compile(r"[?？؟]\W*$"),
    "caption": regex.compile(
        r"^\W*(?:(?:photo(?:graph)?|image|picture|illustration|video|foto|bild|credit|source)s?(?: credit)?(?::| by\b)"
        r"|pictured\b|fig(?:ure|\.) ?\d+[.:])|^!\[|getty images",
        regex.I,
    ),
    "boilerplate": regex.compile(
        r"©|(?i:all rights reserved|^copyright \W*(?:c\W*)?\d|\b(?:we|site) uses? cookies"
        r"|^\W*(?:read more|related|see also|tags?|advertisement|sponsored)(?::|$)"
        r"|^(?:last )?(?:published|updated|posted)(?::| on)? (?:\w+ )?\d"
        r"|^\d+ min(?:ute)?s? read|^https?://\S+$)|^By(?: \p{Lu}[\w.'’-]*){2,3}(?:$|\s*[|·]|,[^.]*$)"
    ),
    "greeting": regex.compile(
        r"^(?:hello|hi|dear|good (?:morning|afternoon|evening|night)|thank you|thanks(?! to)|welcome (?:to|back))\b",
        regex.I,
    ),
    "call to action": regex.compile(
        r"^(?:please|subscribe|click|tap here|sign up|log in|donate|follow us|share (?:this|your)|contact us|tell us"
        r"|write to|join us|call us|read (?:on|our)|download (?:our|the))\b",
        regex.I,
    ),
}

FEATURES = ("figure", "name", "past", "change", "wish", "length")


def never_a_claim(sentence: str, english: bool) -> str | None:
    """The kind of sentence, where its form alone rules it out."""
    if kind := next((kind for kind, pattern in _NEVER.items() if pattern.search(sentence)), None):
        return kind
    count = len(words(sentence))
    if _ENDED.search(sentence):
        return "fragment" if count < 2 else None
    # A headline or an item of a list may state a fact without a full stop.
    only_names = english and _NOUN_PHRASE.match(sentence) and not _VERB.search(f"{sentence} ")
    return "heading" if count < 3 or only_names else None


def features(sentence: str) -> list[float]:
    found = (_FIGURE.search(sentence), name_texts(_PERSONAL.sub("we", sentence)), _PAST.search(sentence))
    more = (_CHANGE.search(sentence), any(cue.search(sentence) for cue in (_WISH, _UNREAL, _TASTE)))
    return [*(float(bool(each)) for each in (*found, *more)), min(len(sentence.split()), 20) / 20]


def is_sober(sentence: str) -> bool:
    """It speaks of something in particular, with no "I" or "you", no wish and no word of taste."""
    return not (
        _PERSONAL.search(sentence) or _WISH.search(sentence) or _TASTE.search(sentence) or _VAGUE.match(sentence)
    )


def has_figure(sentence: str) -> bool:
    return any(map(str.isdigit, sentence))
