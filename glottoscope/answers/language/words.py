"""How much text there is, and in which script, on one scale for scripts with and without spaces."""

from functools import lru_cache

import regex

from glottoscope.scripts import count_scripts

_DENSE = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}ー"
_ALPHABETIC = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Line_Break=Complex_Context}\p{Javanese}\p{Balinese}"
UNSPACED = _DENSE + _ALPHABETIC
# FLORES needs about this many characters for each word of its English text.
_DENSE_PER_WORD, _ALPHABETIC_PER_WORD = 1.8, 5
# One Han character, kana or Hangul syllable says as much as two or three letters of an alphabet.
_WEIGHTS = {"Hani": 2.5, "Hang": 2.5, "Yiii": 2.5}

# For comparing texts. A number with its separators is one word, and so is each character of an unspaced script.
# The plain ranges add nothing but speed: they spare most characters the look-ups of Unicode properties.
_UNSPACED = rf"[[\u02ff-\U0010ffff]&&[{UNSPACED}]]"
WORD = regex.compile(rf"[a-z[[\p{{L}}\p{{M}}]--{_UNSPACED}]]+|\d+(?:[.,]\d+)*|[{_UNSPACED}&&\p{{L}}]\p{{M}}*", regex.V1)
_LIST_MARK = regex.compile(r"(?<!\S)\d{1,3}[.)、](?!\d)")
_UNSPACED_RUN = regex.compile(f"{_UNSPACED}+", regex.V1)
_DENSE_RUN = regex.compile(f"[{_DENSE}]+")
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]+")
_SEPARATOR = regex.compile("[—፡]")  # the second is Ethiopic's space
_LETTER = regex.compile(r"\p{L}")


@lru_cache(maxsize=64)
def without_punctuation(text: str) -> str:
    return _PUNCTUATION.sub("", _SEPARATOR.sub(" ", text))


def without_list_marks(text: str) -> str:
    """Blanks out "1.", "2." and so on, keeping the length. One number that ends a sentence is no list."""
    marks = _LIST_MARK.findall(text)
    is_list = len(set(marks)) > 1 or (text.startswith(("1.", "1)")) and has_letters(text))
    return _LIST_MARK.sub(lambda mark: " " * len(mark[0]), text) if is_list else text


@lru_cache(maxsize=64)
def count_words(text: str) -> float:
    """Punctuation is no word, a number is one, and an unspaced script is counted by its length."""
    text = without_punctuation(text)
    if text.isascii():
        return len(text.split())
    spaced = _UNSPACED_RUN.sub(" ", text)
    unspaced = "" if spaced == text else "".join(_UNSPACED_RUN.findall(text))
    alphabetic = len(_DENSE_RUN.sub("", unspaced))
    return len(spaced.split()) + (len(unspaced) - alphabetic) / _DENSE_PER_WORD + alphabetic / _ALPHABETIC_PER_WORD


def has_letters(text: str) -> bool:
    return _LETTER.search(text) is not None


@lru_cache(maxsize=64)
def weigh_scripts(text: str) -> dict[str, int]:
    return {code: round(count * _WEIGHTS.get(code, 1)) for code, count in count_scripts(text).items()}


@lru_cache(maxsize=64)
def leading_script(text: str) -> str | None:
    """Returns the script that most of the text is in, or None without letters."""
    weights = weigh_scripts(text)
    return max(sorted(weights), key=weights.__getitem__, default=None)


@lru_cache(maxsize=65536)
def is_english(word: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY

    # The lemma must be in lower case too: the dictionary also lists names.
    return DEFAULT_DICTIONARY_FACTORY.get_dictionary("en").get(word, "").islower()
