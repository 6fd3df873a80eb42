"""Which script a text is written in, by its ISO 15924 code."""

import unicodedata
from collections import Counter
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


def count_scripts(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if code := script_of(character):
            counts[code] += count
    return counts


def main_script(text: str) -> str | None:
    """Returns the script of most of the letters, or None if there are none."""
    counts = count_scripts(text)
    return max(sorted(counts), key=counts.__getitem__, default=None)
