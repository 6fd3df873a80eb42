"""The numbers in a text and their values, by CLDR's rules for each language. Texts come through `normalise`."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import regex

from glottoscope.answers.grading.cues import FLAGS, LETTER
from glottoscope.languages import find_language, variant
from glottoscope.spelling import NUMBER_SPACE, normalise

if TYPE_CHECKING:
    from babel import Locale

_DIGITS = rf"""
    (?: [1-9]\d{{0,2}} (?P<group>[,.'\ {NUMBER_SPACE}]) \d{{3}} (?:(?P=group)\d{{3}})*+ (?!\d|-\p{{L}})
      | [1-9]\d? (?P<group>,) (?:\d\d,)++ \d{{3}} (?!\d)                       # India's 1,00,000
      | \d++ | (?<![\p{{L}}.])(?=\.\d)
    ) (?P<decimals>(?:[.,]\d++)*+)
"""
_PLAIN_NUMBER = regex.compile(rf"(?=[\d.])(?<!\d){_DIGITS}", regex.X)
_DIGIT = regex.compile(r"\d")
_IDLE_ZEROS = regex.compile(r"\.0+$|(?<=\.\d*[1-9])0+$")
_NUMBER = regex.compile(
    rf"""
    (?=[\d.]) (?<!\d) (?:
        \d\d?(?P<dot>[./])\d\d?(?P=dot)(?P<year>\d{{4}}) | (?P<year>\d{{4}})-\d\d-\d\d
      | (?P<hour>\d\d?):(?P<minute>\d\d)(?!\d)
      | (?:(?P<whole>\d{{1,9}})\ )?(?P<above>\d{{1,9}})[/⁄](?P<below>[1-9]\d{{0,8}})(?![.,]?\d)
      | {_DIGITS}
    )""",
    regex.X,
)
_LONGEST = 60  # digits; more is a loop
_MINUS = regex.compile(rf"(?<=(?<![\d)%-]|[\d)%]\ |{LETTER})-\p{{Sc}}?)", regex.V1)
# What makes a number part of a name, a formula or a power: H2O, x_1, 5^2.
_IN_A_NAME = regex.compile(r"(?<=\p{Latin}(?<!\d ?x|USD|EUR|Rs|[KT][Ss]h)|[_^]\{?)")
_DECADE = regex.compile(r"\d{3}0(?:'?s\b|er|年代)")
# Ordinals, the days and months of dates, and numbers that a name ends in.
_MINOR_BEFORE = regex.compile(r"(?<=第 ?|제 ?|ที่ ?|\p{Latin}-|\d月 ?|\d월 ?)")
_ORDINAL_ENDING = rf"(?:st|nd|rd|th|e|er|ère|ème|\.?[oa]|-[а-я]{{1,2}}|য়|ম|র্থ|তম|వ)(?!{LETTER})"
_MINOR_AFTER = regex.compile(rf"{_ORDINAL_ENDING}| ?(?:\p{{Han}}{{1,2}}目|月|월|번째)", regex.V1)
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "兩": 2}
_MYRIADS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN_NUMBER = regex.compile(rf"[{''.join(_HAN_DIGITS)}]{{1,9}}|(?<![\d{''.join(_MYRIADS)}] ?)(?=十)")
_MORE_SCALES = {"hundred": 100, "백": 100, "lakhs": 10**5, "crores": 10**7, "লক্ষ": 10**5, "हजार": 1000}
_WORD = regex.compile(f"{LETTER}++", regex.V1)
_JOINT = regex.compile(r" ?| and ")


class Number(NamedTuple):
    start: int
    end: int
    values: tuple[Fraction, ...]  # the likelier first: "2,125" in German has two readings, and "2:30" none
    is_spelled: bool = False
    is_minor: bool = False  # an ordinal, or the day of a date: seldom what was asked for


def find_numbers(text: str, code: str) -> list[Number]:
    """Returns the numbers in their order, each with its sign and its scale words: -3, 2万4000, "two million"."""
    parts = sorted([*_in_digits(text, code), *_in_words(text, code)])
    numbers: list[Number] = []
    last_scale = 0
    for part in parts:
        if numbers and part.start < numbers[-1].end:
            continue
        scale, end = 1, part.end
        while part.values and scale < 10**15 and (word := _scale_pattern(code).match(text, end)):
            scale, end = scale * _scales(code).get(word["word"].replace("İ", "i").lower(), 1), word.end()
        part = part._replace(end=end, values=tuple(value * scale for value in part.values))
        if numbers and (whole := _joined(numbers[-1], last_scale, part, scale, text)):
            numbers[-1] = whole
        else:
            numbers.append(part)
        last_scale = scale if scale > 1 or not part.is_spelled or part.values[0] % 100 else 100
    return numbers


def _joined(first: Number, first_scale: int, second: Number, scale: int, text: str) -> Number | None:
    """Returns the one number that two parts make, as in 2万4000, 3千5百万 and "2 lakh 50 thousand"; else None."""
    if first_scale == 1 or not second.values or not _JOINT.fullmatch(text, first.end, second.start):
        return None
    if scale > first_scale:
        return first._replace(end=second.end, values=(_with_scale(first.values[0], scale) + second.values[0],))
    if 0 <= second.values[0] < first_scale and (scale > 1 or second.is_spelled or first.end == second.start):
        return first._replace(end=second.end, values=(first.values[0] + second.values[0],))
    return None


def _with_scale(value: Fraction, scale: int) -> Fraction:
    """Applies a scale to the part of the value that is below it: in 1億2千5百万, 万 scales 2千 and not 1億."""
    return value - value % scale + value % scale * scale


def with_plain_numbers(text: str, code: str) -> str:
    """Writes each number in digits in one way, so that texts can be compared: German "1.000,50" is "1000.5"."""

    def plain(found: regex.Match[str]) -> str:
        readings = _readings(found, code)
        return _IDLE_ZEROS.sub("", readings[0]) if readings else found[0]

    return _PLAIN_NUMBER.sub(plain, text) if _DIGIT.search(text) else text


def _in_digits(text: str, code: str) -> Iterator[Number]:
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        if _IN_A_NAME.match(text, start) or _DECADE.match(text, start):
            continue
        if found["year"]:
            values = [Fraction(found["year"])]
        elif found["hour"]:
            values = [Fraction(found["hour"])] if found["minute"] == "00" else []
        elif found["above"]:
            values = [int(found["whole"] or 0) + Fraction(int(found["above"]), int(found["below"]))]
        else:
            values = list(map(Fraction, _readings(found, code)))
        is_minor = bool(_MINOR_BEFORE.match(text, start) or _MINOR_AFTER.match(text, end))
        if len(found[0]) <= 2 and not is_minor:
            is_minor = any(pattern.match(text, at) for pattern, at in zip(_months(code), (start, end), strict=True))
        if _MINUS.match(text, start):
            start, values = text.rindex("-", 0, start), [-value for value in values]
        yield Number(start, end, tuple(values), is_minor=is_minor)


def _readings(found: regex.Match[str], code: str) -> list[str]:
    """Returns what a match of `_DIGITS` can mean, as Python writes numbers. English grouping counts in any language."""
    own_group, own_decimal = _signs(code)
    text, group, decimals = found[0], found["group"], found["decimals"]
    if len(text) > _LONGEST or (decimals and not decimals[1:].isdigit()):
        return []
    if not group:
        return [text.replace(",", ".")] if "," not in text or own_decimal == "," else []
    grouped = text.replace(group, "").replace(",", ".")
    if decimals or text.count(group) > 1 or group not in ",." or group == own_group:
        return [] if decimals.startswith(group) else [grouped]
    if own_decimal == ".":
        return [text] if group == "." else [grouped]
    # Nobody writes three decimals that end in 0.
    return [grouped] if text.endswith("0") else [text.replace(",", "."), grouped]


def _in_words(text: str, code: str) -> Iterator[Number]:
    for found in _HAN_NUMBER.finditer(text) if not text.isascii() else ():
        digits = "".join(str(_HAN_DIGITS[digit]) for digit in found[0]) or "1"  # 十 alone is one ten
        yield Number(
            found.start(), found.end(), (Fraction(digits),), True, bool(_MINOR_BEFORE.match(text, found.start()))
        )
    values, longest = _number_words(code)
    words = list(_WORD.finditer(text))
    for at, word in enumerate(words):
        for last in reversed(words[at : at + longest]) if word[0].lower() in values else ():
            value = values.get(text[word.start() : last.end()].lower().replace("-", " "))
            # Vietnamese "năm" is five, but before digits it is "the year".
            if value is not None and not text[last.end() : last.end() + 2].strip().isdigit():
                yield Number(word.start(), last.end(), (Fraction(value),), True)
                break


@cache
def _number_words(code: str) -> tuple[dict[str, int | None], int]:
    """Returns the words for 0 to 100 and the hundreds, and how many words the longest has.

    A word that only begins a number, as "ishirini" may, is listed with None.
    """
    from unicode_rbnf import RbnfEngine

    language = str(find_language(code))
    if language not in RbnfEngine.get_supported_languages():
        return {}, 0
    engine = RbnfEngine.for_language(language)
    values: dict[str, int | None] = {}
    for value in (*range(100), *range(100, 1000, 100)):
        for name in engine.format_number(value).text_by_ruleset.values():
            # Korean's one-syllable numbers are common words too.
            if len(name := normalise(name).lower().replace("-", " ")) > 1:
                values.setdefault(name.split()[0], None)
                values[name] = value
    return values, max(len(name.split()) for name in values)


@cache
def _locale(code: str) -> "Locale":
    """A region counts: Mexico writes 1,000 and Spain 1.000."""
    from babel import Locale, localedata

    language, region = find_language(code), variant(code)[1]
    return Locale.parse(next(filter(localedata.exists, (f"{language}_{region}", str(language))), "en"))


@cache
def _signs(code: str) -> tuple[str, str]:
    """Returns the grouping sign and the decimal sign."""
    from babel import numbers

    return normalise(numbers.get_group_symbol(_locale(code))), normalise(numbers.get_decimal_symbol(_locale(code)))


@cache
def _scales(code: str) -> dict[str, int]:
    """Returns the words that multiply the number before them, in the language and in English."""
    scales = _MYRIADS | _MORE_SCALES | {"k": 1000}
    for locale in map(_locale, ("en", "en-IN", code)):
        for length, shortest in (("short", 3), ("long", 1)):  # a shorter abbreviation may be a unit
            for patterns in locale.compact_decimal_formats.get(length, {}).values():
                for magnitude, pattern in patterns.items():
                    found = regex.fullmatch(r"0 ?(\D+?)(?:'\.')?", normalise(pattern.pattern))
                    if found and len(found[1]) >= shortest:
                        scales[found[1].lower()] = int(magnitude)
    return scales


@cache
def _scale_pattern(code: str) -> regex.Pattern[str]:
    """千米 is a kilometre and 百分 a percent. Korean writes its counters on to the scale."""
    words = "|".join(map(regex.escape, sorted(_scales(code), key=len, reverse=True)))
    end = rf"(?:(?<=\p{{Hangul}})|(?<!{LETTER})|(?!{LETTER}))(?<![千百](?=[米克瓦卡焦分]))(?!\p{{M}})"
    return regex.compile(rf"(?! k\b) ?(?P<word>{words}){end}", FLAGS)


@cache
def _months(code: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """Returns patterns for a month's name just before a place in a text, and just after it."""
    names = {name for own in ("en", code) for name in _locale(own).months["format"]["wide"].values()}
    month = "|".join(regex.escape(normalise(name)) for name in sorted(names))
    return regex.compile(rf"(?<=\b(?:{month}) )", regex.I), regex.compile(rf"\.? (?:de |of )?(?:{month})\b", regex.I)
