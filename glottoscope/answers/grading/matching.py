"""Where a text names an answer that is made of words."""

from bisect import bisect_left
from collections.abc import Iterator, Set
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import regex

from glottoscope.answers.grading.cues import UNSPACED
from glottoscope.answers.grading.inflection import Inflection, inflection_of
from glottoscope.answers.grading.numerals import with_plain_numbers
from glottoscope.languages import find_language, macrolanguage
from glottoscope.spelling import HALF_SPACE, fold, is_one_letter, normalise

_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")

_HAN_NUMERAL = "[〇零一二两兩三四五六七八九十百千万萬亿億]"
_NUMBER = regex.compile(rf"(?:[\d.,]|{_HAN_NUMERAL})+")
SPACED = rf"[a-z[[\p{{L}}\p{{Mn}}\p{{Mc}}\d]--[{UNSPACED}\p{{Hangul}}]]]"  # a-z adds only speed
# Korean has spaces, but writes particles and the copula on to the word before.
_KOREAN_ENDING = "[은는이가을를의에와과도만로입였예라다요랑인일임야며고나]|으로|부터|까지|보다|처럼|한테|께서|밖에"
# These match, without consuming text, at a place where no answer can start or end.
_INSIDE_WORD = rf"""
    (?<={SPACED})(?={SPACED})
    | (?=[\p{{Mn}}\p{{Mc}}])                                        # before a letter's own mark
    | (?<=[\p{{Logical_Order_Exception}}\u17d2\u1039])              # after a Thai leading vowel; in a stack
    | (?<=\d)(?=[.,⁄]\d) | (?<=\d[.,⁄])(?=\d)                       # 3.4
    | (?<=(?<!{SPACED})-)(?=\d)                                     # -4
"""
_INSIDE_NUMBER = regex.compile(rf"(?<={_HAN_NUMERAL}|\d)(?={_HAN_NUMERAL}|\d)")
_IN_KOREAN = r"(?<=\p{Hangul})(?=\p{Hangul})"
_NO_START = regex.compile(f"{_INSIDE_WORD} | {_IN_KOREAN}", regex.V1 | regex.VERBOSE)
_NO_END = regex.compile(f"{_INSIDE_WORD} | {_IN_KOREAN}(?!{_KOREAN_ENDING})", regex.V1 | regex.VERBOSE)
# Ukrainian and Belarusian spell words with an apostrophe.
_WORD = regex.compile(rf"({SPACED}++(?:'(?<=\p{{Cyrillic}}')(?=\p{{Cyrillic}}){SPACED}++)*+)", regex.V1)
_SPACE = regex.compile(r"\s\s++|[^\S ]")  # any but one plain space
_IDLE_SPACE = regex.compile(rf"(?<=[/{UNSPACED}]) | (?=[/{UNSPACED}])")  # "24 次" is "24次"
# What an answer that was cut out of a passage may have around it.
_ARTICLE = "(?:the|an?|der|die|das|el|l[aeo]s?) "  # in lower case: "La Paz" keeps its own
_AROUND = regex.compile(rf"^(?:[\"“„«「《]+|{_ARTICLE})(?=.*\w\w)|(?<=\w)[\"”“»」》.,;。،]+$")


class Span(NamedTuple):
    start: int
    end: int
    is_exact: bool = True  # false for an inflected form


class _Spelling(NamedTuple):
    """One way to write an answer, made ready to be looked for."""

    text: str
    folded: str
    words: list[str]  # none if it is one letter, which does not inflect
    gaps: list[str]  # what stands between and around the words


class Text:
    """A response in which answers are looked for.

    They are found on word boundaries where the script has them, and in any case unless they are one letter. So "PARIS"
    is in "It is Paris." and "서울" in "서울입니다", but "十二" is not in "二十二".

    The code `language` gives the rules for inflection and numbers: "Африка" is in Russian "в Африке", and "1000 m" in
    German "1.000 m". `gold_language` is the code that the answers were written for.
    """

    def __init__(self, text: str, language: str, gold_language: str) -> None:
        self._language, self._gold_language = language, gold_language
        self.text = _tidy(text, language, language, gold_language)
        self._folded = self.text.translate(_FOLDED)

    def find(self, answer: str) -> Iterator[Span]:
        """Yields places in `text`. Exact ones come first, so that a caller who needs one seldom needs a dictionary."""
        distinct = _spellings(answer, self._language, self._gold_language)
        for spelling in distinct:
            yield from self._find_exact(spelling)
        for spelling in distinct:
            if spelling.words and (inflection := inflection_of(self._language)):
                heads = inflection.forms_among(self._vocabulary, spelling.words[0], len(spelling.words) == 1)
                yield from self._find_inflected(spelling, heads, inflection) if heads else ()

    def _find_exact(self, answer: _Spelling) -> list[Span]:
        if is_one_letter(answer.text):
            return [Span(*found) for found in _occurrences(answer.text, self.text)]
        found = _occurrences(answer.folded, self._folded)
        # Only a dotless i shows that a capital I may stand for one.
        if "ı" in answer.text or "ı" in self.text:
            texts = (own.translate(_TURKIC_CAPITALS).translate(_FOLDED) for own in (answer.text, self.text))
            found += _occurrences(*texts)
        return list(map(self._unfolded, found))

    def _find_inflected(self, answer: _Spelling, heads: Set[str], inflection: Inflection) -> Iterator[Span]:
        """Each word of the answer may take another form, the first being one of `heads`. The gaps must be the same."""
        golds, gaps = answer.words, answer.gaps
        for first in [at for at, word in enumerate(self._words) if word[0] in heads]:
            words = self._words[first : first + len(golds)]
            pairs = zip(words[1:], golds[1:], strict=False)
            if len(words) < len(golds) or not all(inflection.is_form(word[0], gold, False) for word, gold in pairs):
                continue
            start, end = words[0].start() - len(gaps[0]), words[-1].end() + len(gaps[-1])
            is_same = start >= 0 and _WORD.split(self.text[start:end].replace("\n", " "))[::2] == gaps
            if is_same and _is_whole(answer.text, self.text, start, end):
                yield Span(start, end, False)

    @cached_property
    def _words(self) -> list[regex.Match[str]]:
        return list(_WORD.finditer(self.text))

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(_WORD.findall(self.text))

    @cached_property
    def _folded_offsets(self) -> list[int]:
        return list(accumulate((len(_FOLDED[ord(letter)]) for letter in self.text), initial=0))

    def _unfolded(self, span: tuple[int, int]) -> Span:
        """Converts a place in the folded text, which is longer if the text has an ß."""
        if len(self.text) == len(self._folded):
            return Span(*span)
        return Span(bisect_left(self._folded_offsets, span[0]), bisect_left(self._folded_offsets, span[1]))


class _Folding(dict[int, str]):
    """A table for `str.translate` that folds letter by letter, so that places in the result can be traced back."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, fold(chr(code)))


_FOLDED = _Folding({ord("\n"): " "})


def _tidy(text: str, code: str, language: str, gold_language: str) -> str:
    """`code` says how the text writes its numbers. They come first: a space may group digits, and a line break not."""
    text = with_plain_numbers(normalise(text), code)
    text = _IDLE_SPACE.sub("", _SPACE.sub(lambda space: "\n" if "\n" in space[0] else " ", text)).strip()
    return text if text.isascii() else _in_one_script(text, language, gold_language)


@lru_cache(maxsize=4096)
def _spellings(answer: str, language: str, gold_language: str) -> tuple[_Spelling, ...]:
    bare = _AROUND.sub("", answer.strip())
    tidied = (_tidy(bare, code, language, gold_language).replace("\n", " ") for code in (gold_language, language))
    parts = {text: [text] if is_one_letter(text) else _WORD.split(text) for text in tidied if text}
    return tuple(_Spelling(text, text.translate(_FOLDED), own[1::2], own[::2]) for text, own in parts.items())


def _in_one_script(text: str, *codes: str) -> str:
    """Writes Chinese in simplified characters and Serbian in Latin letters. The first code is the response's."""
    keys = [macrolanguage(key := str(find_language(code))) or key for code in codes]
    if "zh" in keys:
        return str(_simplifier().convert(text.replace("\0", " ")))
    if keys[0] == "sh":
        from cyrtranslit import to_latin

        return str(to_latin(text, "sr"))
    # Only Arabic tells words apart by a dotless yeh.
    return text if "ar" in keys else text.replace("ى", "ی")


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@lru_cache(maxsize=256)
def _with_any_half_spaces(answer: str) -> regex.Pattern[str]:
    """A half-space may be written as a space, or be left out."""
    gaps = {HALF_SPACE: f"[ {HALF_SPACE}]?", " ": f"[ {HALF_SPACE}]"}
    return regex.compile(f"{HALF_SPACE}?".join(gaps.get(letter) or regex.escape(letter) for letter in answer))


def _occurrences(answer: str, text: str) -> list[tuple[int, int]]:
    if HALF_SPACE in answer or HALF_SPACE in text:
        spans = (found.span() for found in _with_any_half_spaces(answer).finditer(text, overlapped=True))
    elif answer in text:
        spans = ((start, start + len(answer)) for start in _starts(answer, text))
    else:
        return []
    return [span for span in spans if span[0] < span[1] and _is_whole(answer, text, *span)]


def _starts(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + 1)


def _is_whole(answer: str, text: str, start: int, end: int) -> bool:
    if _NO_START.match(text, start) or _NO_END.match(text, end):
        return False
    return not (_NUMBER.fullmatch(answer) and (_INSIDE_NUMBER.match(text, start) or _INSIDE_NUMBER.match(text, end)))
