"""Which script a text is written in, by its ISO 15924 code."""

import unicodedata
from functools import cache

from fontTools.unicodedata import script

# Han and kana count as one script. Korean is Hangul, whatever Han it mixes in.
_SAME_AS = dict.fromkeys(("Hans", "Hant", "Jpan", "Hira", "Kana", "Hrkt"), "Hani") | {"Kore": "Hang", "Aran": "Arab"}
_NO_SCRIPT = ("Zyyy", "Zinh", "Zzzz")


def letters_script(code: str) -> str:
    """Returns the script of the letters that a tag's script subtag stands for: `Hani` for `Hant` and `Jpan`."""
    return _SAME_AS.get(code, code)


@cache
def script_of(character: str) -> str | None:
    """Returns the script of a letter or a letter's mark, and None for other characters and those of no one script."""
    code = script(character)
    return letters_script(code) if unicodedata.category(character)[0] in "LM" and code not in _NO_SCRIPT else None


class _FirstLetters(dict[int, str | None]):
    """A table for `str.translate` that writes all letters of a script as one of them, and drops other characters."""

    def __init__(self) -> None:
        self._by_script = {"Latn": "a"}

    def __missing__(self, point: int) -> str | None:
        code = script_of(chr(point))
        return self.setdefault(point, code and self._by_script.setdefault(code, chr(point)))


_FIRST_LETTERS = _FirstLetters()


def count_scripts(text: str) -> dict[str, int]:
    letters, counts = text.translate(_FIRST_LETTERS), {}
    while letters:
        counts[str(script_of(letters[0]))] = letters.count(letters[0])
        letters = letters.replace(letters[0], "")
    return counts


def main_script(text: str) -> str | None:
    """Returns the script of most of the letters, or None if there are none."""
    counts = count_scripts(text)
    return max(sorted(counts), key=counts.__getitem__, default=None)
