"""Whether a response contains a gold answer."""

import unicodedata
from collections.abc import Iterable

import regex

# Invisible characters, and the vowel signs and stretching that Arabic and Hebrew may write or leave out.
_OPTIONAL = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05c1\u05c2]")
_PUNCTUATION = str.maketrans("’‘ʼ‐‒–−٫٬", "'''----.,")
_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")
_DIGIT = regex.compile(r"\d")

_HAN_NUMERAL = "[〇零一二两兩三四五六七八九十百千万萬亿億]"
_NUMBER = regex.compile(rf"(?:[\d.,]|{_HAN_NUMERAL})+")
_UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Yi}\p{Line_Break=Complex_Context}"
_SPACED = rf"[[\p{{L}}\p{{Mn}}\p{{Mc}}\d]--[{_UNSPACED}\p{{Hangul}}]]"
# Korean has spaces, but writes particles and the copula on to the word before.
_KOREAN_ENDING = "[은는이가을를의에와과도만로입였예라다요랑인일임야며고나]|으로|부터|까지|보다|처럼|한테|께서|밖에"
# These match, without consuming text, at a place where no answer can start or end.
_INSIDE_WORD = regex.compile(
    rf"""
    (?<={_SPACED})(?={_SPACED})
    | (?=[\p{{Mn}}\p{{Mc}}])                                        # before a letter's own mark
    | (?<=[\p{{Logical_Order_Exception}}\u17d2\u1039])              # after a Thai leading vowel; in a stack
    | (?<=\d)(?=[.,⁄]\d) | (?<=\d[.,⁄])(?=\d)                       # 3.4
    | (?<=(?<!{_SPACED})-)(?=\d)                                    # -4
    """,
    regex.V1 | regex.VERBOSE,
)
_INSIDE_NUMBER = regex.compile(rf"(?<={_HAN_NUMERAL}|\d)(?={_HAN_NUMERAL}|\d)")
_KOREAN_NO_START = regex.compile(r"(?<=\p{Hangul})(?=\p{Hangul})")
_KOREAN_NO_END = regex.compile(rf"(?<=\p{{Hangul}})(?=\p{{Hangul}})(?!{_KOREAN_ENDING})")


def contains_gold(response: str, gold_answers: Iterable[str]) -> bool:
    """Whether any gold answer occurs in the response, on word boundaries where the script has them.

    Both are compared in NFKC, case-folded, with all digits as ASCII. So "PARIS" is in "It is Paris.", "12" in
    "１２个月" and "서울" in "서울입니다", but "4" is not in "14" or "3.4", nor "十二" in "二十二".
    """
    text = _normalise(response)
    for gold in map(_normalise, gold_answers):
        if _occurs(_fold(gold), _fold(text)):
            return True
        # Only a dotless i shows that a capital I may stand for one.
        if "ı" in gold + text and _occurs(*(_fold(s.translate(_TURKIC_CAPITALS)) for s in (gold, text))):
            return True
    return False


def _normalise(text: str) -> str:
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKC", text)).translate(_PUNCTUATION)
    text = _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), text)
    return " ".join(text.split())


def _fold(text: str) -> str:
    # Folding turns İ into an i with a second dot.
    return unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))


def _occurs(gold: str, text: str) -> bool:
    inside = [_INSIDE_WORD, _INSIDE_NUMBER] if _NUMBER.fullmatch(gold) else [_INSIDE_WORD]
    start = text.find(gold) if gold else -1
    while start >= 0:
        is_bad_start = any(rule.match(text, start) for rule in [*inside, _KOREAN_NO_START])
        is_bad_end = any(rule.match(text, start + len(gold)) for rule in [*inside, _KOREAN_NO_END])
        if not is_bad_start and not is_bad_end:
            return True
        start = text.find(gold, start + 1)
    return False
