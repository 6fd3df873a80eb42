"""What is read from the text of each response in a batch. Workers run this module, so it does not import Arrow."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from glottoscope.answers.language.chinese import asked_chinese_script
from glottoscope.answers.language.identifiers import Identifier, Reading
from glottoscope.answers.language.kinds import Answer, Response, find_answer, read_answer, read_text
from glottoscope.languages import code_script, label_language
from glottoscope.scripts import letters_script


class Asked(NamedTuple):
    """A response, with its row of GENERATIONS and of QUESTIONS. `question` is the prompt in QUESTIONS."""

    response: str
    prompt: str | None
    prompt_code: str
    language: str
    is_truncated: bool | None
    imported_label: str | None
    question: str | None
    context: str | None
    instruction: str | None
    has_fidelity: bool


class Read(NamedTuple):
    """The columns of RESPONSE_LANGUAGES that come from a response's text."""

    kind: str
    label: str | None
    label_source: str
    candidate_languages: tuple[str, ...]
    response_script: str | None
    is_same_script: bool | None
    line_identifier: str
    line_languages: tuple[tuple[str, ...], ...]
    has_english_word: bool | None
    has_label_for_prompt: bool
    is_prompt_checked: bool
    identified_prompt_language: str | None


def read_batch(identifier: Identifier, rows: list[Asked]) -> list[Read]:
    """An answer that several rows give is read once."""
    identifier = _Remembering(identifier)
    read = cache(partial(read_answer, identifier))
    return [_read_row(row, identifier, read) for row in rows]


@cache
def prompt_script(code: str) -> str | None:
    script = code_script(code)
    return letters_script(script) if script else None


def _read_row(row: Asked, identifier: Identifier, read: Callable[[Answer, bool], Response]) -> Read:
    prompt, is_ours = row.prompt or "", row.imported_label is None
    answer = find_answer(row.response, identifier, prompt, row.question, row.is_truncated, row.context, row.instruction)
    response = read(answer, row.has_fidelity)
    is_checked = is_ours and row.has_fidelity and bool(prompt.strip())
    return Read(
        kind="answer" if response.kind == "unclear" and not is_ours else response.kind,
        label=response.label,
        label_source=identifier.name,
        candidate_languages=response.candidates if is_ours else (),
        response_script=response.script,
        is_same_script=_is_same_script(response, row.prompt_code, row.question or prompt),
        line_identifier=identifier.name,
        line_languages=response.line_languages,
        has_english_word=response.has_english_word if row.has_fidelity else None,
        has_label_for_prompt=identifier.has_label(row.language, prompt_script(row.prompt_code)),
        is_prompt_checked=is_checked,
        identified_prompt_language=label_language(read_text(prompt, identifier).label) if is_checked else None,
    )


def _is_same_script(response: Response, code: str, prompt: str) -> bool | None:
    script = prompt_script(code)
    if script is None or response.script is None:
        return None
    if script == response.script == "Hani" and response.chinese_script:
        return asked_chinese_script(code, prompt) in (None, response.chinese_script)
    return script == response.script


class _Remembering:
    """An identifier that is not asked twice: a short response is also its own only line."""

    def __init__(self, identifier: Identifier) -> None:
        self.name, self._read, self._identifier = identifier.name, cache(identifier.read), identifier

    def read(self, text: str) -> Reading:
        return self._read(text)

    def has_label(self, language: str, script: str | None) -> bool:
        return self._identifier.has_label(language, script)
