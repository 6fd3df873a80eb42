"""The part of a response that can hold its answer: no copy of the prompt, and no invented next question."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

import regex

from glottoscope.answers.grading.cues import BOX, LETTER, SENTENCE_END, Cues
from glottoscope.answers.grading.matching import SPACED
from glottoscope.spelling import NUMBER_SPACE, fold, normalise

_WORD_OR_CHARACTER = regex.compile(rf"{SPACED}+|[\p{{L}}\p{{N}}]", regex.V1)
# A decoder that repeats its input leaves out a chat template's special tokens.
_SPECIAL_TOKEN = regex.compile(r"<\|\w+\|>|<</?SYS>>|</?\w+>|\[/?INST\]")
_BEFORE_LABEL = regex.compile(r"(?<=\n[ *#\[]{0,6}|\p{STerm} ?\**)")
_AFTER_LABEL = regex.compile(r" ?\d{0,3}[*\] ]{0,3}[:：][\s*]*+(.{0,500})")
_ASKING_LINE = regex.compile(r"(?<=\n)[^\n]{20,600}[?？؟](?= *\n)")
_DIGITS = regex.compile("[0-9]+")
_STEP = r"step|schritt|paso|passo|étape|шаг|hatua(?: ya)?|ধাপ|దశ|चरण|ขั้นตอนที่|ขั้นที่|步骤|ステップ|手順|단계"
_STEP_NUMBER = regex.compile(rf"(?-i:(?<!{LETTER}))(?:{_STEP}) ?\d\d?(?!\d)|第 ?\d\d? ?步", regex.V1 | regex.I)
_LIST_NUMBER = regex.compile(r"^[ \t*#>-]{0,12}\(?(\d\d?)(?:[.)、।](?!\d)|:(?= ))(?=[^\w\n]{0,20}\w)", regex.M)
_ANNOUNCES_WORKING = regex.compile(r"\b(?:let me|let's|let us|first|need to|have to|think|hmm)\b|[:=]\s", regex.I)
_LATEX = [
    (r"<<[^<>\n]{1,80}>>", ""),  # GSM8K's calculator
    (r"\\(?:boxed|fbox) ?\{", BOX),
    (r"\\(?:textbf|mathbf) ?\{([^{}]{0,200})\}", r"**\1**"),
    (r"\\(?:text|math)[a-z]{0,2} ?\{([^{}]{0,200})\}", r"\1"),
    (r"\{([,.])\}|(,)\\!", r"\1\2"),
    (r"(?<=\d)(?:\\[,;: ]|~) ?(?=\d)", NUMBER_SPACE),
    (r"(?<=\d)(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac ?\{([^{}]{1,80})\} ?\{([^{}]{1,80})\}", r"\1/\2"),
    (r"\\(?:times|cdot)", "×"),
    (r"\\div", "÷"),
    (r"\\approx", "≈"),
    (r"\\([$%])", r"\1"),
    (r"\\(?:[][(),;:! ]|left|right|quad)|&(?==)|(?<==)&", " "),
]
_LATEX_PATTERNS = [(regex.compile(pattern), replacement) for pattern, replacement in _LATEX]


def without_next_question(text: str, prompt: str, cues: Cues) -> str:
    """Cuts where the model begins a new question. Its own question, said again or taken apart, is not new."""
    for label in cues.question.finditer(text) if ":" in text or "：" in text else ():
        rest = _AFTER_LABEL.match(text, label.end()) if _BEFORE_LABEL.match(text, label.start()) else None
        if rest and (first := _WORD_OR_CHARACTER.search(text)) and first.start() < label.start():
            words, asked = _words(rest[1]), set(_words(prompt))
            new = [word for word in words if word not in asked]
            if 2 * len(new) >= len(words) or any(word.isdigit() for word in new):
                text = text[: label.start()]
                break
    # Without a label, it shows by asking about numbers that nothing before it has.
    lines = list(_ASKING_LINE.finditer(text))
    if not lines:
        return text
    seen = {found[0]: found.start() for found in reversed(list(_DIGITS.finditer(text)))}
    first_number, asked = min(seen.values(), default=0), set(_words(prompt))
    for line in lines:
        new = [number for number in _DIGITS.findall(line[0]) if number not in asked and seen[number] >= line.start()]
        if len(set(new)) > 1 and first_number < line.start():
            return text[: line.start()]
    return text


def without_copies(text: str, prompts: Iterable[str]) -> str:
    """Removes each copy of a whole prompt, case and punctuation aside."""
    for prompt in dict.fromkeys(version for own in prompts for version in (own, _SPECIAL_TOKEN.sub(" ", own))):
        opening = _WORD_OR_CHARACTER.search(_folded(prompt))
        if not opening or opening[0] not in fold(text):
            continue
        words = _words(prompt)
        if len(text) < len(words) or words[-1] not in fold(text):
            continue
        # An answer such as "Kuwait City" may begin with all of a very short prompt.
        if len(words) < 3 and normalise(prompt).strip() not in text:
            continue
        # A literal copy takes in the prompt's last signs too, which may be choices: "< or >?"
        text = text.replace(normalise(prompt).strip(), "\n")
        found = list(_WORD_OR_CHARACTER.finditer(text))
        folded = [fold(word[0]) for word in found]
        joined, copy = " ".join(["", *folded, ""]), " ".join(["", *words, ""])
        offsets = list(accumulate((len(word) + 1 for word in folded), initial=0))
        kept, end, at = [], 0, joined.find(copy)
        while at >= 0:
            first = bisect_left(offsets, at)
            kept.append(text[end : found[first].start()])
            end, at = found[first + len(words) - 1].end(), joined.find(copy, at + len(copy) - 1)
        text = "\n".join([*kept, text[end:]])
    return text


def without_latex(text: str) -> str:
    """Writes LaTeX's numbers and operators as plain text does, and `BOX` for the start of a box."""
    for pattern, replacement in _LATEX_PATTERNS if "\\" in text or "{" in text or "<<" in text else ():
        text = pattern.sub(replacement, text)
    return text


def is_still_to_answer(text: str, cues: Cues) -> bool:
    """Whether a reply that stops here has yet to give its answer, right or wrong.

    A plain reply has given it with its first sentence, unless it announces working. One that loops never will.
    """
    if _ANNOUNCES_WORKING.search(text) or _STEP_NUMBER.search(text) or cues.therefore.search(text):
        return not any(text.startswith(":", mark.end()) for mark in cues.answer.finditer(text))
    return not SENTENCE_END.search(text.strip()) and text.count(text[-14:-2]) < 3


def without_numbering(text: str) -> str:
    """Blanks the numbers of steps and list items, keeping the length. "18. That is all" begins no list."""
    blank = list(_STEP_NUMBER.finditer(text))
    last = 0
    for found in _LIST_NUMBER.finditer(text):
        if int(found[1]) <= last + 1 or found.start():
            blank.append(found)
            last = int(found[1])
    letters = list(text)
    for found in blank:
        letters[found.start() : found.end()] = " " * len(found[0])
    return "".join(letters)


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD_OR_CHARACTER.findall(_folded(text)))


@lru_cache(maxsize=4)
def _folded(text: str) -> str:
    return fold(normalise(text))
