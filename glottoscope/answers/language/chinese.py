"""Simplified and Traditional Chinese, which Unicode counts as one script."""

from collections import Counter
from functools import cache

import regex
from opencc import OpenCC

from glottoscope.languages import code_script, find_language, macrolanguage, variant

_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_converter = cache(OpenCC)


def chinese_script(text: str) -> str | None:
    """Returns `Hans` or `Hant`, whichever has more characters of its own in the text.

    It is None if the text is the same in both, and for Japanese, which has characters of each.
    """
    characters = _HAN.findall(text)
    if not characters or 10 * len(_KANA.findall(text)) > len(characters):
        return None
    counts = Counter(map(_script_of, characters))
    return None if counts["Hans"] == counts["Hant"] else max("Hans", "Hant", key=counts.__getitem__)


def asked_chinese_script(code: str, prompt: str) -> str | None:
    """Returns the Chinese script that a code names or its region implies, and for a plain `zh` that of the prompt."""
    language = find_language(code) or ""
    if "zh" not in (language, macrolanguage(language)):
        return None
    script = code_script(code) if any(variant(code)) else None
    return script if script in ("Hans", "Hant") else chinese_script(prompt)


@cache
def _script_of(character: str) -> str | None:
    """A character belongs to one script if the other writes it differently, and has no everyday use for it as it is.

    OpenCC makes 后 into 後, but Traditional text has it too, in 皇后. The everyday characters are those of GB 2312 for
    Simplified, and those of Big5's first level for Traditional.
    """
    if _converter("t2s").convert(character) != character and not character.encode("gb2312", "ignore"):
        return "Hant"
    is_everyday = b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"
    is_changed = all(_converter(place).convert(character) != character for place in ("s2tw", "s2hk"))
    return "Hans" if is_changed and not is_everyday else None
