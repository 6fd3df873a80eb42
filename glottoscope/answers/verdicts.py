"""Whether each response is correct: by an imported verdict, else by gold answers, else by a judge."""

from typing import Any, NamedTuple

import pyarrow as pa

from glottoscope.answers.exam import sit_exam
from glottoscope.answers.inflection import has_inflection
from glottoscope.answers.journal import Journal
from glottoscope.answers.judges import Judge, judge_prompt, parse_verdict
from glottoscope.answers.matching import names_gold
from glottoscope.answers.replies import Reply, note_sampling, without_reasoning
from glottoscope.answers.schemas import VERDICTS
from glottoscope.answers.verdict_words import read_verdict
from glottoscope.notes import Notes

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
    """GENERATIONS and their RESPONSE_LANGUAGES to VERDICTS, row for row. Each unscored row is counted in `notes`."""
    rows = _join(generations, readings, questions)
    verdicts = [_Verdict()] * len(rows)
    scorable_cut_offs: set[int] = set()
    to_match: list[int] = []
    prompts: dict[int, str] = {}
    # In order of language, so that each dictionary is loaded once.
    for index, row in sorted(enumerate(rows), key=lambda item: item[1]["language"]):
        if (imported := row["imported_verdict"]) is not None:
            verdicts[index] = _Verdict(read_verdict(imported), "imported", imported)
            notes.leave_out("imported verdict is neither yes nor no", verdicts[index].is_correct is None)
            continue
        if row["response"] is None:
            notes.leave_out("no response to score")
            continue
        # The source depends on the question alone. If only failures could be scored, accuracy would be 0.
        question = row["question"]
        asked = question.get("english_prompt") or row["prompt"] or question.get("prompt")
        source = "gold" if _can_match(question) else "judge" if judge is not None and asked else None
        response = without_reasoning(row["response"])
        if row["kind"] == "cut_off":
            notes.leave_out("cut off before any answer")
            if source:
                scorable_cut_offs.add(index)
        elif source is None:
            notes.leave_out(_why_unscored(question, judge))
        elif row["kind"] in _NO_ANSWER or not response:
            verdicts[index] = _Verdict(False, source)
        elif source == "gold":
            to_match.append(index)
        else:
            prompts[index] = judge_prompt(asked, response)

    for index in sorted(to_match, key=lambda index: _matching_code(rows[index])):
        verdicts[index] = _Verdict(_match(rows[index]), "gold")
    if codes := {code for index in to_match if not has_inflection(code := _matching_code(rows[index]))}:
        notes.details["matched_without_inflection"] = sorted(codes)

    if judge is not None and prompts:
        sit_exam(judge, min_exam_score, journal, notes)
        replies = journal.complete(prompts.values(), judge.settings(), judge.answer)
        for index, prompt in prompts.items():
            verdicts[index] = _read_reply(replies[prompt], notes)
        _note_judged([rows[index] for index in prompts], notes)
        note_sampling([replies[prompt] for prompt in prompts.values()], notes)

    columns: dict[str, Any] = {name: generations[name] for name in _KEY}
    columns |= {name: [getattr(verdict, name) for verdict in verdicts] for name in _Verdict._fields}
    columns["is_scorable"] = [v.is_correct is not None or i in scorable_cut_offs for i, v in enumerate(verdicts)]
    columns["stated_answer"] = [None] * len(rows)
    columns["own_verdict"] = [v.is_correct if v.verdict_source == "gold" else None for v in verdicts]
    columns["is_unfinished"] = [row["kind"] == "cut_off" for row in rows]
    return pa.table(columns, schema=VERDICTS)


def _join(generations: pa.Table, readings: pa.Table, questions: pa.Table) -> list[Row]:
    """Each generation with its kind and language, and under `question` its row of QUESTIONS, or an empty one."""
    by_key = {tuple(row[name] for name in _KEY): row for row in questions.to_pylist()}
    pairs = zip(generations.to_pylist(), readings.select(["kind", "response_language"]).to_pylist(), strict=True)
    return [row | reading | {"question": by_key.get(tuple(row[name] for name in _KEY), {})} for row, reading in pairs]


def _can_match(question: Row) -> bool:
    """Not if an open question holds a gold answer, since "not Rome but Milan" names it too.

    One alias is enough: with only the others, a right answer in the question's own words would count as wrong. It is
    the question file's prompt that counts. An imported prompt may add examples, and would differ between models.
    """
    if not question.get("gold_answers"):
        return False
    return bool(question["choices"]) or not names_gold(
        question["prompt"], question["gold_answers"], question["prompt_code"]
    )


def _why_unscored(question: Row, judge: Judge | None) -> str:
    if judge is not None:
        return "no question to show the judge"
    if question.get("gold_answers"):
        return "the question holds its gold answer, and there are no choices and no judge"
    return "no gold answer and no judge"


def _matching_code(row: Row) -> str:
    """The prompt's own code, where it fits, since a region can change how numbers are written."""
    return row["prompt_code"] if row["response_language"] in (None, row["language"]) else row["response_language"]


def _match(row: Row) -> bool:
    question = row["question"]
    return names_gold(
        without_reasoning(row["response"]),
        question["gold_answers"],
        _matching_code(row),
        choices=question["choices"] or (),
        prompts=list({row["prompt"] or question["prompt"], question["prompt"]}),
        gold_language=row["prompt_code"],
    )


def _note_judged(rows: list[Row], notes: Notes) -> None:
    not_english = [row for row in rows if not row["question"].get("english_prompt") and row["language"] != "en"]
    notes.details["n_judged_without_english_prompt"] = len(not_english)
    if n_with_gold := sum(bool(row["question"].get("gold_answers")) for row in rows):
        notes.details["n_judged_as_question_holds_gold_answer"] = n_with_gold


def _read_reply(reply: Reply, notes: Notes) -> _Verdict:
    if reply.left_out:
        notes.leave_out(f"not judged: {reply.left_out}")
        return _Verdict()
    is_correct = parse_verdict(reply.text)
    notes.leave_out("judge's reply is neither yes nor no", is_correct is None)
    return _Verdict(is_correct, "judge", reply.text)
