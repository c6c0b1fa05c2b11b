"""The value of a number written in digits, words or Chinese characters, in lower-case text."""

import re
import unicodedata
from typing import NamedTuple

from veracity.judge.phrases import LETTER, Following, any_of, spellings


class Numeral(NamedTuple):
    value: float
    end: int
    step: float = 1  # the place of its last digit: 100,000 for "67.4 million"
    scale: float = 1
    ordinal: bool = False
    fraction: bool = False


def _numbered(listed: str) -> dict[str, int]:
    return dict(zip(listed.split(), [*range(20), *range(20, 100, 10)], strict=True))


_CARDINALS = _numbered(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"""
)
_ORDINALS = _numbered(
    """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth
    eightieth ninetieth"""
)
# Only those that are not also English words or articles.
_FOREIGN = spellings(
    {
        "zwei deux dois duas twee два две": 2,
        "drei trois tres três drie три": 3,
        "vier quatre cuatro quatro quattro четыре": 4,
        "fünf cinq cinco cinque vijf пять": 5,
        "sechs seis zes шесть": 6,
        "sieben siete sete sette zeven семь": 7,
        "acht huit ocho oito восемь": 8,
        "neun nueve nove negen девять": 9,
        "zehn diez dieci десять": 10,
        "zwölf douze doce dodici twaalf": 12,
        "zwanzig vingt veinte vinte twintig": 20,
    }
)
_SCALE_WORDS = spellings(
    {
        "dozen": 12.0,
        "hundred 百": 1e2,
        "thousand tausend mille mil mila duizend tys. tysięcy tysiące тыс. тыс тысяч тысячи тысяча ألف 千 천 हज़ार": 1e3,
        "万 萬 만": 1e4,
        "मिलियन மில்லியன் ಮಿಲಿಯನ್ మిలియన മില്യ ദശലക്ഷ": 1e6,
        "अरब बिलियन பில்லியன் ಬಿಲಿಯನ್ బిలియన ബില്യ": 1e9,
        "हजार ஆயிரம் ஆயிரத்து ಸಾವಿರ వేల ആയിരം হাজার": 1e3,
        "lakh lakhs lac lacs लाख லட்ச இலட்ச ಲಕ್ಷ లక్ష ലക്ഷ লাখ": 1e5,
        """million millions mn mln mio mio. millionen millón millones milhão milhões milione milioni miljoen miljoner
        milion miliony milionów milyon млн миллион миллиона миллионов مليون""": 1e6,
        "crore crores cr करोड़ कोटी கோடி ಕೋಟಿ కోటి కోట్ల കോടി কোটি": 1e7,
        "亿 億 억": 1e8,
        """billion billions bn bln mrd mrd. milliarde milliarden milliard milliards miliardo miliardi miljard miljarder
        bilhão bilhões mld miliard miliardy miliardów milyar млрд миллиард миллиарда миллиардов مليار""": 1e9,
        "trillion trillions tn billionen billón billones biljoen trilhão trilhões трлн триллион триллионов 兆": 1e12,
    }
)
_SCALES = Following(_SCALE_WORDS | {more + word: _SCALE_WORDS[word] for more in "多余" for word in "万亿"})
_PARTS = spellings(
    {"half": 2, "quarter quarters": 4} | {f"{word} {word}s": n for word, n in _ORDINALS.items() if 3 <= n <= 10}
)
_CHINESE_DIGITS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_CHINESE_PLACES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
CHINESE_NUMERAL = f"[{''.join(_CHINESE_DIGITS)}十]"
_VULGAR = "¼-¾⅐-⅞"

FIRST_WORDS = (*_CARDINALS, *_ORDINALS, *_FOREIGN, "half", "quarter", "hundred", "thousand", "million", "billion",
               "trillion", "dozen")  # fmt: skip
FIRST_CHARACTER = rf"[\d{_VULGAR}{CHINESE_NUMERAL[1:-1]}]"

_DIGITS = re.compile(r"\d{1,3}(?:[ '’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,18})?|\d+(?:[.,]\d+){0,15}+|\.\d+")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}")
_FRACTION = re.compile(rf"(?:(\d{{1,6}}) ?)?([{_VULGAR}])|(?:(\d{{1,6}})[ +])?(\d\d?)[/⁄](\d\d?)(?![\d/])")
_POWER = re.compile(r" ?[×x] ?10(?:\^(-?\d\d?)|(⁻?[⁰¹²³⁴-⁹]{1,2}))")
_ORDINAL_ENDING = re.compile(rf"(?:st|nd|rd|th|º|ème|er)(?![{LETTER}])")
_WORD = re.compile(rf"(?:(?:(?<=hundred)|(?<=thousand)) and |[ -])?([{LETTER}]+)")
_PART = re.compile(rf"[ -]({any_of(_PARTS)})(?: an?(?= ))?")
_AND_A_HALF = re.compile(r"[ -]and[ -](?:a[ -])?half\b")
_OF_A = re.compile(r"(?: of)? an?(?= )")
_CHINESE = re.compile(f"([{''.join(_CHINESE_DIGITS | _CHINESE_PLACES)}]{{1,20}})(?:点({CHINESE_NUMERAL}{{1,6}}))?")
_LONGEST = 30  # characters; more digits than this are a code


def read_numeral(text: str, at: int, decimal_comma: bool) -> Numeral | None:
    """The number that starts at `at`, with its scale. `decimal_comma` settles "1.234" and "1,234"."""
    numeral = _in_digits(text, at, decimal_comma) or _in_chinese(text, at) or _in_words(text, at)
    if numeral is None or numeral.ordinal:
        return numeral
    if half := _AND_A_HALF.match(text, numeral.end):
        numeral = Numeral(numeral.value + 0.5, half.end(), 0.1)
    for _ in range(2):  # as in "mil millones" and "万亿"
        if not (found := _SCALES.at(text, numeral.end)):
            break
        numeral = scaled(numeral, *found)
    if text[numeral.end - 1] in "万萬亿億" and text[numeral.end : numeral.end + 1].isdecimal():  # "1亿2000万"
        rest = _in_digits(text, numeral.end, decimal_comma)
        if rest and (found := _SCALES.at(text, rest.end)):
            rest = scaled(rest, *found)
        if rest and rest.value < numeral.scale:
            return rest._replace(value=numeral.value + rest.value)
    return numeral


def scaled(numeral: Numeral, scale: float, end: int) -> Numeral:
    # Dozens and hundreds are counted, where millions are rounded.
    step = numeral.step * scale if scale >= 1000 else 1
    return Numeral(numeral.value * scale, end, step, numeral.scale * scale)


def whole_number(written: str) -> int:
    """The value of digits, of an English ordinal word, or of Chinese numerals."""
    if written.isdecimal():
        return int(written)
    if written.isascii():
        return sum(_ORDINALS.get(word) or _CARDINALS.get(word, 0) for word in re.split("[ -]", written))
    total = section = digits = 0
    for character in written:
        place = _CHINESE_PLACES.get(character)
        if place is None:
            digits = digits * 10 + _CHINESE_DIGITS.get(character, 0)
        elif place < 10**4:
            section, digits = section + (digits or 1) * place, 0
        else:
            section += digits
            total = (total + section) * place if total < place else total + section * place
            section = digits = 0
    if digits and len(written) > 2:  # "一万五" is 15,000
        digits *= _CHINESE_PLACES.get(written[-2], 10) // 10
    return total + section + digits


def _in_digits(text: str, at: int, decimal_comma: bool) -> Numeral | None:
    if (found := _FRACTION.match(text, at)) and (found[2] or int(found[4]) < int(found[5])):
        part = unicodedata.numeric(found[2]) if found[2] else int(found[4]) / int(found[5])
        whole = int(found[1] or found[3] or 0)
        return Numeral(whole + part, found.end(), 0.02, fraction=not whole)
    if not (found := _DIGITS.match(text, at)) or len(found[0]) > _LONGEST:
        return None
    written, end = found[0], found.end()
    if written.isdecimal():
        if ending := _ORDINAL_ENDING.match(text, end):
            return Numeral(int(written), ending.end(), ordinal=True)
        value, step = float(written), 1.0
    elif parts := _around_decimal_mark(re.sub("[ '’]", "", written), decimal_comma):
        value, step = float(".".join(parts)), 10.0 ** -len(parts[1])
    else:
        return None
    if power := _POWER.match(text, end):
        exponent = int(unicodedata.normalize("NFKC", power[1] or power[2]).replace("−", "-"))
        return Numeral(value * 10.0**exponent, power.end(), step * 10.0**exponent)
    return Numeral(value, end, step)


def _around_decimal_mark(written: str, decimal_comma: bool) -> tuple[str, str] | None:
    last = max(written.rfind(","), written.rfind("."))
    if last < 0:
        return written, ""
    whole, mark, tail = written[:last], written[last], written[last + 1 :]
    could_group = 0 < len(whole) <= 3 and len(tail) == 3 and whole[0] != "0"
    if mark in whole or (could_group and (mark == ".") == decimal_comma):
        whole, tail = written, ""
    elif not whole or whole.isdecimal():
        return whole, tail
    whole = whole.replace(".", ",")
    return (whole.replace(",", ""), tail) if _GROUPED.fullmatch(whole) else None


def _in_chinese(text: str, at: int) -> Numeral | None:
    if not (found := _CHINESE.match(text, at)):
        return None
    if found[2]:
        step = 10.0 ** -len(found[2])
        return Numeral(whole_number(found[1]) + whole_number(found[2]) * step, found.end(), step)
    place = _CHINESE_PLACES.get(found[1][-1], 1)
    scale = place if place >= 10**4 else 1
    return Numeral(whole_number(found[1]), found.end(), scale, scale)


def _in_words(text: str, at: int) -> Numeral | None:
    total = group = 0.0
    end, step = at, 1.0
    room = 100.0  # the next word must be below this: "twenty" leaves room for "one", and "one" for nothing
    while (found := _WORD.match(text, end)) and end - at < 200:
        word = found[1]
        if (small := _CARDINALS.get(word, _FOREIGN.get(word))) is not None and small < room:
            group, step, room = group + small, 1, 10 if small >= 20 else 0
        elif word in _ORDINALS and _ORDINALS[word] < room:
            return Numeral(total + group + _ORDINALS[word], found.end(), ordinal=True)
        elif word == "hundred" and group < 100:
            group, room = (group or 1) * 100, 100
        elif word in ("thousand", "million", "billion", "trillion") and (group or end == at):
            step = _SCALE_WORDS[word]
            total, group, room = total + (group or 1) * step, 0, 100
        elif end == at and word == "dozen":
            return Numeral(12, found.end())
        elif end == at and word in ("half", "quarter"):
            article = _OF_A.match(text, found.end())
            return Numeral(1 / _PARTS[word], (article or found).end(), 0.05, fraction=True)
        else:
            break
        end = found.end()
    if end == at:
        return None
    # "two thirds" and "one third of" are fractions; "two third places" is not.
    part = None if total else _PART.match(text, end)
    if part and 0 < group < _PARTS[part[1]] and (group == 1 or part[1].endswith("s")):
        return Numeral(group / _PARTS[part[1]], part.end(), 0.05, fraction=True)
    return Numeral(total + group, end, step, step)
