"""One spelling for texts that differ only in how they were typed."""

import unicodedata

import regex

HALF_SPACE = "\u200c"  # Persian and Telugu put it between the parts of a word
NUMBER_SPACE = "\u1680"  # the one space that NFKC leaves alone

# Invisible characters, and the vowel signs and stretching that Arabic and Hebrew may write or leave out.
_OPTIONAL = regex.compile(
    rf"(?!{HALF_SPACE})[\p{{Default_Ignorable_Code_Point}}\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05c1\u05c2]"
    r"|(?<=i)\u0307"  # what lower-casing leaves of İ
)
_PUNCTUATION = dict(zip("’‘ʼ‐‒–−٫٬・‧", "'''----.,··", strict=True))
_DIGIT = regex.compile(r"[\d--0-9]", regex.V1)
# NFKC would run each of these into the digit before it: 1 000, 2½ and 5².
_AFTER_DIGIT = regex.compile(r"(?<=\d)(?:(?P<space>[\u00a0\u2009\u202f])(?=\d)|(?=[¼-¾⅐-⅞])|(?=(?P<power>[²³⁴-⁹])))")
# Malayalam and Bengali letters that older texts write as a consonant, a virama and a joiner.
_JOINED = dict(zip("ണനരലളകত", "ൺൻർൽൾൿৎ", strict=True))
_JOINED_LETTER = regex.compile(f"([{''.join(_JOINED)}])[\u0d4d\u09cd]\u200d")
_SAME_LETTERS = dict(zip("şţیکأإآٱё", "șțيكااااе", strict=True)) | {"\u0307": ""}


def normalise(text: str) -> str:
    """Returns NFKC, with ASCII digits and punctuation. Case, line breaks and half-spaces stay."""
    if text.isascii():
        return text
    text = _AFTER_DIGIT.sub(lambda found: NUMBER_SPACE if found["space"] else "^" if found["power"] else " ", text)
    text = _JOINED_LETTER.sub(lambda found: _JOINED[found[1]], unicodedata.normalize("NFKC", text))
    text = _replaced(_OPTIONAL.sub("", text), _PUNCTUATION)
    return _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), text)


def fold(text: str) -> str:
    """Returns the text without case, and with one letter for those that a reader takes for the same."""
    return _replaced(unicodedata.normalize("NFKC", text.casefold()), _SAME_LETTERS)


def _replaced(text: str, replacements: dict[str, str]) -> str:
    """For a few characters, this is ten times as fast as `str.translate`."""
    for old, new in () if text.isascii() else replacements.items():
        text = text.replace(old, new)
    return text


def is_one_letter(answer: str) -> bool:
    return len(answer) == 1 and answer.isalpha()


def answer_key(answer: str) -> str:
    """Two spellings of one answer have one key. A single letter keeps its case: "a" is a word, and "A" an option."""
    answer = " ".join(normalise(answer).replace(HALF_SPACE, "").split())
    return answer if is_one_letter(answer) else fold(answer)
