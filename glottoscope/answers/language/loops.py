"""Loops in a response: a word or three, said over and over."""

import regex

from glottoscope.answers.language.words import UNSPACED, WORD, without_list_marks

_TIMES = 5
_MOST_WORDS, _MOST_CHARACTERS = 3, 8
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
    found = list(WORD.finditer(text))
    words = [word[0].casefold() for word in found]
    looping = {i for i, word in enumerate(words) if len(word) > _LONGEST_WORD and _is_looping(word)}
    for period in range(1, _MOST_CHARACTERS + 1):
        n_same = 0  # words in a row that equal the one a period before
        for end in range(period, len(words) + 1):
            if end < len(words) and words[end] == words[end - period]:
                n_same += 1
                continue
            if n_same >= period * (_TIMES - 1) and _is_short(words[end - period : end]):
                looping.update(range(end - n_same - period, end))
            n_same = 0
    # Either measure will do: "on on on" is few letters, and one looping word is few words.
    if 2 * len(looping) <= len(words) and 2 * sum(len(words[i]) for i in looping) <= sum(map(len, words)):
        return None
    starts = [0, *(found[i].end() for i in sorted(looping))]
    ends = [*(found[i].start() for i in sorted(looping)), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _is_short(words: list[str]) -> bool:
    return len(words) <= _MOST_WORDS or all(_IS_UNSPACED.match(word) for word in words)


def _is_looping(word: str) -> bool:
    return 2 * len(_LOOPING_WORD.sub("", word)) < len(word)
