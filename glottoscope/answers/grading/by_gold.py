"""Grading a batch of responses by their gold answers. Workers run this module, so it does not import Arrow."""

from typing import NamedTuple

from glottoscope.answers.grading.gold import GoldQuestion, Grade
from glottoscope.answers.grading.inflection import has_inflection
from glottoscope.generation.replies import without_reasoning


class ToGrade(NamedTuple):
    response: str
    response_code: str
    is_no_answer: bool  # it is empty or an echo
    is_truncated: bool | None
    asked: str | None  # the prompt in GENERATIONS, which may have a model's own examples
    # The rest is a `GoldQuestion`.
    prompt: str
    code: str
    gold_answers: tuple[str, ...]
    choices: tuple[str, ...]
    context: str | None
    answer_pattern: str | None


class Graded(NamedTuple):
    grade: Grade | None  # None if the question cannot be graded
    lacks_inflection: bool = False  # whether words were matched in a language whose forms are unknown


def grade_batch(rows: list[ToGrade]) -> list[Graded]:
    """All questions are looked at first, since that takes the dictionary of their language and not the response's."""
    questions = [
        GoldQuestion(row.prompt, row.code, row.gold_answers, row.choices, row.context, row.answer_pattern)
        for row in rows
    ]
    gradable = {at for at in sorted(range(len(rows)), key=lambda at: rows[at].code) if questions[at].can_be_graded}
    return [_grade(row, questions[at]) if at in gradable else Graded(None) for at, row in enumerate(rows)]


def _grade(row: ToGrade, question: GoldQuestion) -> Graded:
    response = without_reasoning(row.response)
    if not response or (row.is_no_answer and not question.is_gold(response)):
        return Graded(Grade(False))
    grade = question.grade(response, row.response_code, row.is_truncated, row.asked)
    return Graded(grade, not has_inflection(row.response_code) and question.has_words)
