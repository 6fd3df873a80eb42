"""Whether each response is correct: by an imported verdict, else by gold answers, else by a judge."""

from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from glottoscope.answers.grading.by_gold import ToGrade, grade_batch
from glottoscope.answers.grading.cues import cues_of
from glottoscope.answers.grading.exam import sit_exam
from glottoscope.answers.grading.gold import Grade
from glottoscope.answers.grading.judges import Judge, judge_prompt, parse_verdict
from glottoscope.answers.grading.own_text import without_next_question
from glottoscope.answers.grading.verdict_words import read_verdict
from glottoscope.answers.schemas import VERDICTS
from glottoscope.answers.workers import in_batches
from glottoscope.corpora.containers import collector_paused, python_rows
from glottoscope.generation.journal import Journal
from glottoscope.generation.replies import Reply, note_sampling, without_reasoning
from glottoscope.generation.served_models import ServedModel
from glottoscope.notes import Notes
from glottoscope.spelling import answer_key

_KEY = ("dataset", "prompt_code", "question_id")
_NO_ANSWER = ("empty", "echo")

Row = dict[str, Any]


class _Verdict(NamedTuple):
    is_correct: bool | None = None
    verdict_source: str | None = None
    reply: str | None = None


def judge_answers(
    generations: pa.Table,
    readings: pa.Table,
    questions: pa.Table,
    judge: Judge | None,
    min_exam_score: float,
    journal: Journal,
    notes: Notes,
) -> pa.Table:
    """Turns GENERATIONS and their RESPONSE_LANGUAGES into VERDICTS, row for row. `notes` counts each unscored row."""
    rows = _join(generations, readings, questions)
    grades = _grade_by_gold(rows, notes)
    verdicts = [_Verdict()] * len(rows)
    scorable_cut_offs: set[int] = set()
    prompts: dict[int, str] = {}
    for index, row in enumerate(rows):
        question, imported = row["question"], row["imported_verdict"]
        is_rescored = question.get("rescore") and (index in grades or judge is not None)
        if imported is not None and not is_rescored:
            verdicts[index] = _Verdict(read_verdict(imported), "imported", imported)
            notes.leave_out("imported verdict is neither yes nor no", verdicts[index].is_correct is None)
            continue
        if row["response"] is None:
            notes.leave_out("no response to score")
            continue
        # The source depends on the question alone. If only failures could be scored, accuracy would be 0.
        asked = question.get("english_prompt") or row["prompt"] or question.get("prompt")
        is_by_gold = index in grades and question["grade"] != "judge"
        source = "gold" if is_by_gold else "judge" if judge is not None and asked else None
        if row["kind"] == "cut_off":
            notes.leave_out("cut off before any answer")
            if source:
                scorable_cut_offs.add(index)
        elif source is None:
            notes.leave_out(_why_unscored(question, judge))
        elif source == "gold":
            verdicts[index] = _Verdict(grades[index].is_correct, source)
        elif row["kind"] in _NO_ANSWER or not (response := _for_the_judge(row)):
            verdicts[index] = _Verdict(False, source)
        else:
            prompts[index] = judge_prompt(asked, response, question.get("gold_answers") or ())

    if judge is not None and prompts:
        served = ServedModel(notes, is_judge=True)
        served.require_same(journal.saved(prompts.values(), judge.settings(), 0).values())
        sit_exam(judge, min_exam_score, journal, served, notes)
        replies = served.complete(journal, prompts.values(), judge.settings(), judge.answer)
        for index, prompt in prompts.items():
            verdicts[index] = _read_reply(replies[prompt], notes)
        _note_judged([rows[index] for index in prompts], notes)
        note_sampling([replies[prompt] for prompt in prompts.values()], notes)

    columns: dict[str, Any] = {name: generations[name] for name in _KEY}
    columns |= {name: [getattr(verdict, name) for verdict in verdicts] for name in _Verdict._fields}
    columns["is_scorable"] = [v.is_correct is not None or i in scorable_cut_offs for i, v in enumerate(verdicts)]
    own = [None if row["kind"] == "cut_off" else grades.get(index) for index, row in enumerate(rows)]
    columns["stated_answer"] = [grade and grade.stated_answer for grade in own]
    columns["own_verdict"] = [grade and grade.is_correct for grade in own]
    columns["is_unfinished"] = [_is_unfinished(*parts) for parts in zip(rows, own, verdicts, strict=True)]
    columns["choices"] = [row["question"].get("choices") or [] for row in rows]
    golds = (tuple(row["question"].get("gold_answers") or ()) for row in rows)
    columns["gold_choices"] = list(map(_gold_choices, map(tuple, columns["choices"]), golds))
    return pa.table(columns, schema=VERDICTS)


@lru_cache(maxsize=1024)
def _gold_choices(choices: tuple[str, ...], gold_answers: tuple[str, ...]) -> list[str]:
    gold = set(map(answer_key, gold_answers)) if choices else ()
    return [choice for choice in choices if answer_key(choice) in gold]


@collector_paused()
def _join(generations: pa.Table, readings: pa.Table, questions: pa.Table) -> list[Row]:
    """Returns each generation with its kind and language, and under `question` its row of QUESTIONS or an empty one."""
    by_key = dict(zip(python_rows(questions, *_KEY), questions.drop_columns(list(_KEY)).to_pylist(), strict=True))
    rows = generations.select(["language", "prompt_code", "prompt", "response", "is_truncated", "imported_verdict"])
    for name in ("kind", "response_language"):
        rows = rows.append_column(name, readings[name])
    pairs = zip(rows.to_pylist(), python_rows(generations, *_KEY), strict=True)
    return [row | {"question": by_key.get(key, {})} for row, key in pairs]


@collector_paused()
def _grade_by_gold(rows: list[Row], notes: Notes) -> dict[int, Grade]:
    """Grades each response whose question allows it. It goes by language, so that few dictionaries are open."""
    places = [at for at, row in enumerate(rows) if row["response"] is not None and row["question"].get("gold_answers")]
    asked = [_to_grade(rows[at]) for at in places]
    graded = in_batches("Grading", grade_batch, asked, key=lambda row: (row.response_code, row.code))
    if codes := {row.response_code for row, own in zip(asked, graded, strict=True) if own.lacks_inflection}:
        notes.details["matched_without_inflection"] = sorted(codes)
    return {at: own.grade for at, own in zip(places, graded, strict=True) if own.grade}


def _to_grade(row: Row) -> ToGrade:
    question = row["question"]
    return ToGrade(
        response=row["response"],
        response_code=_response_code(row),
        is_no_answer=row["kind"] in _NO_ANSWER,
        is_truncated=row["is_truncated"],
        asked=row["prompt"],
        prompt=question["prompt"],
        code=row["prompt_code"],
        gold_answers=tuple(question["gold_answers"]),
        choices=tuple(question["choices"] or ()),
        context=question["context"],
        answer_pattern=question["answer_pattern"],
    )


def _response_code(row: Row) -> str:
    """Returns the prompt's own code where it fits, since a region can change how numbers are written."""
    return row["prompt_code"] if row["response_language"] in (None, row["language"]) else row["response_language"]


def _for_the_judge(row: Row) -> str:
    cues = cues_of(_response_code(row), row["prompt_code"])
    return without_next_question(without_reasoning(row["response"]), row["prompt"] or "", cues).strip()


def _is_unfinished(row: Row, grade: Grade | None, verdict: _Verdict) -> bool:
    """Whether more tokens might have brought an answer. They would not end a loop, and a judge may have seen one."""
    is_judged_right = verdict.verdict_source == "judge" and verdict.is_correct
    is_working = grade is not None and grade.is_unfinished and row["kind"] != "loop" and not is_judged_right
    return row["kind"] == "cut_off" or is_working


def _why_unscored(question: Row, judge: Judge | None) -> str:
    if judge is not None:
        return "no question to show the judge"
    if question.get("gold_answers"):
        return "the question holds its gold answer, and there are no choices and no judge"
    return "no gold answer and no judge"


def _note_judged(rows: list[Row], notes: Notes) -> None:
    not_english = [row for row in rows if not row["question"].get("english_prompt") and row["language"] != "en"]
    notes.details["n_judged_without_english_prompt"] = len(not_english)
    questions = (row["question"] for row in rows)
    if n_with_gold := sum(bool(own.get("gold_answers")) and own["grade"] != "judge" for own in questions):
        notes.details["n_judged_as_question_holds_gold_answer"] = n_with_gold


def _read_reply(reply: Reply, notes: Notes) -> _Verdict:
    if reply.left_out:
        notes.leave_out(f"not judged: {reply.left_out}")
        return _Verdict()
    is_correct = parse_verdict(reply.text)
    notes.leave_out("judge's reply is neither yes nor no", is_correct is None)
    return _Verdict(is_correct, "judge", reply.text)
