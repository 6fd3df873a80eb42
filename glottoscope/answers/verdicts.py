"""Whether each response is correct: by an imported verdict, else by gold answers, else by a judge."""

from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa

from glottoscope.answers.exam import sit_exam
from glottoscope.answers.gold import contains_gold
from glottoscope.answers.journal import Journal
from glottoscope.answers.judges import Judge, judge_prompt, parse_verdict
from glottoscope.answers.replies import Reply, note_sampling, without_reasoning
from glottoscope.notes import Notes
from glottoscope.schemas import VERDICTS

_KEY = ("dataset", "prompt_code", "question_id")


class _Verdict(NamedTuple):
    is_correct: bool | None = None
    verdict_source: str | None = None
    reply: str | None = None


def judge_answers(
    generations: pa.Table,
    questions: pa.Table,
    judge: Judge | None,
    min_exam_score: float,
    journal: Journal,
    notes: Notes,
) -> pa.Table:
    """GENERATIONS to VERDICTS, row for row. Every row that stays unscored is counted in `notes`."""
    by_key = {tuple(row[name] for name in _KEY): row for row in questions.to_pylist()}
    parse_imported = cache(parse_verdict)
    verdicts: list[_Verdict] = []
    prompts: dict[int, str] = {}
    n_not_english = 0
    for index, row in enumerate(generations.to_pylist()):
        question = by_key.get(tuple(row[name] for name in _KEY), {})
        english = question.get("english_prompt")
        asked = english or row["prompt"] or question.get("prompt")
        imported, verdict = row["imported_verdict"], _Verdict()
        if imported is not None:
            verdict = _Verdict(parse_imported(imported), "imported", imported)
            notes.leave_out("imported verdict is neither yes nor no", verdict.is_correct is None)
        elif row["response"] is None:
            notes.leave_out("no response to score")
        elif gold_answers := question.get("gold_answers"):
            verdict = _Verdict(contains_gold(without_reasoning(row["response"]), gold_answers), "gold")
        elif judge is None:
            notes.leave_out("no gold answer and no judge")
        elif not asked:
            notes.leave_out("no question to show the judge")
        elif response := without_reasoning(row["response"]):
            prompts[index] = judge_prompt(asked, response)
            n_not_english += not english and row["language"] != "en"
        else:
            verdict = _Verdict(False, "judge")
        verdicts.append(verdict)

    if judge is not None and prompts:
        sit_exam(judge, min_exam_score, journal, notes)
        replies = journal.complete(prompts.values(), judge.settings(), judge.answer)
        for index, prompt in prompts.items():
            verdicts[index] = _read_reply(replies[prompt], notes)
        notes.details["n_judged_without_english_prompt"] = n_not_english
        note_sampling([replies[prompt] for prompt in prompts.values()], notes)

    columns: dict[str, Any] = {name: generations[name] for name in _KEY}
    columns |= {name: [getattr(verdict, name) for verdict in verdicts] for name in _Verdict._fields}
    return pa.table(columns, schema=VERDICTS)


def _read_reply(reply: Reply, notes: Notes) -> _Verdict:
    if reply.left_out:
        notes.leave_out(f"not judged: {reply.left_out}")
        return _Verdict()
    is_correct = parse_verdict(reply.text)
    notes.leave_out("judge's reply is neither yes nor no", is_correct is None)
    return _Verdict(is_correct, "judge", reply.text)
