"""One spelling for texts that differ only in how they were typed."""

import unicodedata

import regex

# Invisible characters, and the vowel signs and stretching that Arabic and Hebrew may write or leave out.
_OPTIONAL = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05c1\u05c2]")
_PUNCTUATION = str.maketrans("’‘ʼ‐‒–−٫٬", "'''----.,")
_DIGIT = regex.compile(r"[\d--0-9]", regex.V1)
# NFKC would make these plain spaces, which are less sure to be part of one number.
_NARROW_SPACE = regex.compile(r"(?<=\d)[\u00a0\u2009\u202f](?=\d)")
NUMBER_SPACE = "\u1680"  # the one space that NFKC leaves alone


def normalise(text: str) -> str:
    """NFKC, with ASCII digits and punctuation. Case and line breaks stay."""
    text = unicodedata.normalize("NFKC", _NARROW_SPACE.sub(NUMBER_SPACE, text))
    text = _OPTIONAL.sub("", text).translate(_PUNCTUATION)
    return _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), text)


def fold(text: str) -> str:
    # Folding turns İ into an i with a second dot.
    return unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))


def is_one_letter(answer: str) -> bool:
    return len(answer) == 1 and answer.isalpha()


def answer_key(answer: str) -> str:
    """Equal for two spellings of one answer. A single letter keeps its case, since "a" is a word and "A" an option."""
    answer = " ".join(normalise(answer).split())
    return answer if is_one_letter(answer) else fold(answer)
