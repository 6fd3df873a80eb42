"""What kind of response a text is, and what an identifier makes of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from glottoscope.answers.language.chinese import chinese_script
from glottoscope.answers.language.echoes import (
    is_beginning,
    is_blank,
    is_echo,
    may_begin_with_copy,
    originals,
    without_leading_copies,
)
from glottoscope.answers.language.identifiers import Identifier, Reading
from glottoscope.answers.language.lines import has_english_word, kept_lines
from glottoscope.answers.language.loops import outside_loops
from glottoscope.answers.language.passages import without_long_copies
from glottoscope.answers.language.prose import own_words, without_code
from glottoscope.answers.language.words import count_words, leading_script
from glottoscope.generation.replies import is_cut_off, without_reasoning
from glottoscope.languages import label_language

# Beside a loop, fewer words than the first are too little. Fewer than the second are, if their language is unclear.
_TOO_LITTLE, _ENOUGH = 3, 8


@dataclass(frozen=True)
class Response:
    kind: str
    label: str | None = None
    candidates: tuple[str, ...] = ()  # of an unclear response
    script: str | None = None
    line_languages: tuple[tuple[str, ...], ...] = ()
    has_english_word: bool = False
    chinese_script: str | None = None  # `Hans` or `Hant`, if the text shows which


class Answer(NamedTuple):
    """A response once it has been compared with its prompt. All that is left to read follows from this alone."""

    kind: str | None  # `cut_off`, `empty` or `echo`; None for the kinds that only reading tells
    whole: str = ""  # the response without its reasoning
    own: str = ""  # that without its copies


def read_response(response: str, identifier: Identifier, *asked: Any, **named: Any) -> Response:
    """Reads one response whole. The other arguments are those of `find_answer`."""
    return read_answer(identifier, find_answer(response, identifier, *asked, **named), with_lines=True)


def find_answer(
    response: str,
    identifier: Identifier,
    prompt: str | None = None,
    question: str | None = None,
    is_truncated: bool | None = None,
    context: str | None = None,
    instruction: str | None = None,
) -> Answer:
    """`prompt` is as GENERATIONS has it. `question` is the prompt in QUESTIONS, as are `context` and `instruction`."""
    whole = without_reasoning(response)
    if not whole and is_cut_off(response, is_truncated):
        return Answer("cut_off")
    if is_blank(whole):
        return Answer("empty")
    is_copy, own = _beside_copies(whole, identifier, prompt, question, bool(is_truncated), context, instruction)
    # A statement can have the very words of its yes-no question, and then they are all that there is to read.
    return Answer("echo", whole, whole) if is_copy else Answer(None, whole, own or whole)


def read_answer(identifier: Identifier, answer: Answer, with_lines: bool) -> Response:
    """Reads an answer without knowing which language was asked for, so that no label or doubt can depend on that."""
    if answer.kind and not answer.whole:
        return Response(answer.kind)
    prose = without_code(answer.own)
    rest = outside_loops(prose)
    words = own_words(prose if rest is None else rest)
    reading = _read(words, identifier, answer.whole)

    if answer.kind:
        kind = answer.kind
    elif rest is not None and count_words(rest) < (_TOO_LITTLE if reading.is_sure else _ENOUGH):
        kind, words = "loop", own_words(prose)
        reading = _read(words, identifier, answer.whole)
    else:
        kind = "answer" if reading.is_sure else "unclear"
    lines = kept_lines(rest if rest and kind != "loop" else prose) if with_lines else []
    return Response(
        kind,
        reading.label,
        reading.candidates if kind == "unclear" else (),
        leading_script(words or prose),
        tuple(_line_languages(line, identifier) for line in lines),
        has_english_word(lines),
        chinese_script(words or prose),
    )


def read_text(text: str, identifier: Identifier) -> Reading:
    return _read(own_words(without_code(text)), identifier, text)


def _beside_copies(
    answer: str,
    identifier: Identifier,
    prompt: str | None,
    question: str | None,
    is_truncated: bool,
    context: str | None,
    instruction: str | None,
) -> tuple[bool, str]:
    """Returns whether the answer is an echo, and what it has beside leading copies and long copies of the passage."""
    bare = question or prompt or ""
    instructed = (instruction or "{prompt}").replace("{prompt}", bare)
    # A model's template stands around the instruction.
    asked = (prompt or bare).replace(bare, instructed, 1)
    texts = [text or "" for text in (prompt, question, instructed, asked)]
    beside = answer
    if context:
        # The question counts as one more sentence. The passage has its own rule, so it is no part of any original.
        beside = without_long_copies(without_long_copies(answer, bare if context in bare else None), context)
        texts = [text.replace(context, "\n", 1) for text in texts]
    if beside == answer:
        if not may_begin_with_copy(answer, texts):
            return False, answer
        copied = originals(*texts)
    else:
        wrapper = asked.replace(bare, "\n", 1)
        copied = originals(*texts, wrapper)
        last = without_leading_copies(beside, copied)
        is_cut_copy = is_truncated and any(is_beginning(last, text) for text in (asked, *texts))
        if is_cut_copy or is_beginning(beside, wrapper):
            return True, ""
    is_copy = is_echo(beside, copied, is_truncated, lambda text: _sure_language(text, identifier))
    return is_copy, without_leading_copies(beside, copied)


def _read(words: str, identifier: Identifier, whole: str) -> Reading:
    """A name, a number or code has no words of its own. It gets a best guess all the same, which is never sure."""
    return identifier.read(words) if words else Reading(identifier.read(" ".join(whole.split())).label, False, ())


def _sure_language(text: str, identifier: Identifier) -> str | None:
    reading = read_text(text, identifier)
    return label_language(reading.label) if reading.is_sure else None


def _line_languages(line: str, identifier: Identifier) -> tuple[str, ...]:
    words = own_words(line)
    return identifier.read(words).candidates if words else ()
