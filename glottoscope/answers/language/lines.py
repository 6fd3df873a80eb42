"""What the line and word pass rates need (Marchisio et al. 2024, Language Confusion Benchmark)."""

import regex

from glottoscope.answers.language.words import UNSPACED, count_words, has_letters, is_english, without_punctuation

_SHORTEST_LINE = 5  # words
# Chinese and Thai put no space around an English word. A Korean particle makes another word of it, as in the paper.
_LOWER_CASE_WORD = regex.compile(rf"(?<![^\s{UNSPACED}])[a-z]{{4,}}+(?![^\s{UNSPACED}])")


def kept_lines(prose: str) -> list[str]:
    """Returns the long lines with their punctuation, which counts for no word but shows what is quoted."""
    lines = prose.partition("\nQ:")[0].splitlines()
    return [line for line in lines if count_words(line) >= _SHORTEST_LINE and has_letters(line)]


def has_english_word(lines: list[str]) -> bool:
    return any(is_english(word) for line in lines for word in _LOWER_CASE_WORD.findall(without_punctuation(line)))
