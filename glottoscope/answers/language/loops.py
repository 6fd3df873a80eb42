"""Loops in a response: a word or three, said over and over."""

from collections import Counter
from operator import eq

import regex

from glottoscope.answers.language.words import UNSPACED, WORD, without_list_marks

_TIMES = 5
_MOST_WORDS, _MOST_CHARACTERS = 3, 8
_REPEATS = [regex.compile(b"\1{%d,}" % (period * (_TIMES - 1))) for period in range(_MOST_CHARACTERS + 1)]
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
# A model can also loop inside what looks like one word. No real word, or drawn-out "nooooo", is that long.
_LOOPING_WORD = regex.compile(rf"([\p{{L}}\p{{M}}]{{1,{_MOST_CHARACTERS}}}?)\1{{{_TIMES - 1},}}")
_LONGEST_WORD = 30
_LOOPING_SIGNS = regex.compile(r"(\P{L}\P{L}?)\1{14,}\P{L}?")  # as a model whose numbers overflow writes "!!!!"


def outside_loops(text: str) -> str | None:
    """Returns what is left without the loops if they are over half of the text, and otherwise None."""
    if _LOOPING_SIGNS.fullmatch("".join(text.split())):
        return ""
    text = without_list_marks(text)
    words = list(map(str.casefold, WORD.findall(text)))
    looping = {i for i, word in enumerate(words) if len(word) > _LONGEST_WORD and _is_looping(word)}
    is_any_frequent = max(Counter(words).values(), default=0) >= _TIMES
    for period in range(1, _MOST_CHARACTERS + 1) if is_any_frequent else ():
        is_same = bytes(map(eq, words, words[period:]))  # whether each word comes again a period later
        for run in _REPEATS[period].finditer(is_same):
            if _is_short(words[run.end() : run.end() + period]):
                looping.update(range(run.start(), run.end() + period))
    # Either measure will do: "on on on" is few letters, and one looping word is few words.
    if 2 * len(looping) <= len(words) and 2 * sum(len(words[i]) for i in looping) <= len("".join(words)):
        return None
    found = list(WORD.finditer(text))
    starts = [0, *(found[i].end() for i in sorted(looping))]
    ends = [*(found[i].start() for i in sorted(looping)), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _is_short(words: list[str]) -> bool:
    return len(words) <= _MOST_WORDS or all(_IS_UNSPACED.match(word) for word in words)


def _is_looping(word: str) -> bool:
    return 2 * len(_LOOPING_WORD.sub("", word)) < len(word)
