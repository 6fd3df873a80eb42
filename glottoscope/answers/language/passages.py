"""Copies of a question's passage in a response. Quoting one sentence answers the question; copying more does not."""

import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import regex

from glottoscope.answers.language.runs import Runs
from glottoscope.answers.language.words import WORD, count_words, leading_script
from glottoscope.spelling import normalise

# A full stop ends no sentence after an initial, an ordinal or what looks like an abbreviation.
_ABBREVIATION = r"""(?<![\p{L}\p{M}\d'’]|\d[.,])(?:
    \p{L}\p{M}* | \d\d? | [IVX]{1,4} | \p{Lu}\p{Ll}\p{Ll}? | [b-df-hj-np-tv-xz]{2,4} | \p{Devanagari}{1,4}
    | ca | al | sog | EE | UU | Prof | гг | им | ок | см | βλ | سي | إس | دي | جي | هـ
    | [\p{Ll}\p{M}]{2,4}(?=\.\s?\d{1,3}\b)
)"""
_SENTENCE_END = regex.compile(
    rf"""(?: (?=\.)(?<!{_ABBREVIATION})\. | [!?] ) [\p{{Pe}}\p{{Pf}}"'“]{{0,3}}
        (?:\[[^\[\]]{{1,25}}\]|:[\d:–-]{{1,20}}){{0,5}}  # references, as in Wikipedia
        (?=\s++[^\p{{Ll}}] | \p{{Han}})
    | [^\P{{Sentence_Terminal}}.!?] | \n(?=\s*+[\p{{Lu}}\p{{Lo}}])""",
    regex.X,
)
# Signs such as ½ and ℃ count, since a response may come normalised, with them spelled out.
_WORD = regex.compile(rf"{WORD.pattern}|[\p{{No}}\p{{Nl}}\p{{So}}]", regex.V1)
_NOT_COMPARED = regex.compile(r"[^\p{L}\d]")
_SHORTEST_SENTENCE = 4  # words
# The response's own words can happen to continue a quotation, so a smaller share of the next sentence does not count.
_BY_CHANCE = 0.2
# These scripts end a sentence with a space, as they do a phrase, so length must tell. The lengths are in letters.
_UNPUNCTUATED = ("Thai", "Laoo")
_USUAL_SENTENCE, _LONG_SENTENCE, _LONGEST_SENTENCE = 110, 170, 320
# No sentence ends at a space before a number or one of these Thai connectives. The list is model-written.
_POSSIBLE_END = regex.compile(r"\s++(?![\d(]|และ|หรือ|ซึ่ง|ที่|โดย|เพื่อ|ของ|ว่า|เช่น|ได้|เป็น|จะ|ก็|คือ|กับ|รวม|ถึง|จึง|แต่)")


def without_long_copies(response: str, context: str | None) -> str:
    """Blanks each verbatim run of more than a sentence of the passage. Case, spacing and punctuation do not count.

    The result is as long as the response, and has only what the response states beside those runs.
    """
    if not context:
        return response
    words = list(_WORD.finditer(response))
    letters = [_letters(word[0]) for word in words]
    # Finding runs is slow, and most responses are too short for one or share none.
    shortest = ("".join(letters[at : at + _SHORTEST_SENTENCE]) for at in range(len(words) - _SHORTEST_SENTENCE + 1))
    if not any(run in _passage(context).letters for run in shortest):
        return response
    passage = _passage(context)
    offsets = [0, *accumulate(map(len, letters))]
    pieces, kept = [], 0
    for end, (run, following) in enumerate(pairwise([*passage.runs.ending_at_each("".join(letters)), (0, 0)]), 1):
        length, passage_end = run
        # A run is read where it stops growing, and only its whole words count.
        first, last = bisect_left(offsets, end - length), bisect_right(offsets, end) - 1
        if following[0] > length or last - first < _SHORTEST_SENTENCE:
            continue
        start, stop = words[first].start(), words[last - 1].end()
        ends_line = last == len(words) or "\n" in response[stop : words[last].start()]
        shift = passage_end - end
        if stop > kept and passage.is_long(offsets[first] + shift, offsets[last] + shift, ends_line):
            pieces += [response[kept:start], " " * (stop - max(start, kept))]
            kept = stop
    return "".join([*pieces, response[kept:]])


class _Passage:
    """A passage as its letters and digits, with the positions among them at which its sentences may end."""

    def __init__(self, text: str) -> None:
        self._is_unpunctuated = leading_script(text) in _UNPUNCTUATED
        parts = _POSSIBLE_END.split(text) if self._is_unpunctuated else _sentences(text)
        letters = [_letters("".join(_WORD.findall(part))) for part in parts]
        self.letters = "".join(letters)
        self._bounds = [0, *accumulate(map(len, filter(None, letters)))]

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.letters)

    def is_long(self, start: int, end: int, ends_line: bool) -> bool:
        """Whether the letters from `start` to `end` are more than a sentence. Parts of two sentences are added up."""
        bounds = self._bounds
        first, last = bisect_right(bounds, start), bisect_left(bounds, end)
        if first >= last:
            return False
        if self._is_unpunctuated:
            # A copy begins at the top, and unlike a quotation it can stop where no sentence does.
            length, share = (_LONG_SENTENCE, 0.45) if end == bounds[last] else (_USUAL_SENTENCE, 0.3)
            return end - start > _LONGEST_SENTENCE or (start == 0 and end > max(length, share * bounds[-1]))
        head = (bounds[first] - start) / (bounds[first] - bounds[first - 1])
        tail = (end - bounds[last - 1]) / (bounds[last] - bounds[last - 1])
        return head * (head >= _BY_CHANCE) + (last - first - 1) + tail * (ends_line or tail >= _BY_CHANCE) > 1


_passage = lru_cache(maxsize=16)(_Passage)


def _sentences(text: str) -> list[str]:
    """Splits a text into sentences. A doubtful end is no end, since a quotation must not be taken for two sentences."""
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
    # A fragment, such as "[citation needed]", belongs to the sentence before it, or else to the first.
    starts = [start for start, end in pairwise(ends) if count_words(text[start:end]) >= _SHORTEST_SENTENCE]
    return [text[start:end] for start, end in pairwise([0, *starts[1:], len(text)])]


@lru_cache(maxsize=4096)
def _letters(word: str) -> str:
    # Turkish capitalises ı as I.
    return _NOT_COMPARED.sub("", unicodedata.normalize("NFKD", normalise(word)).casefold().replace("ı", "i"))
