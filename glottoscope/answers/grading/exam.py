"""The exam that a judge sits before its verdicts are used. Its items are model-written."""

import csv
from importlib.resources import files
from typing import Any

from glottoscope.answers.grading.judges import Judge, judge_prompt, parse_verdict
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.journal import Journal
from glottoscope.generation.served_models import ServedModel
from glottoscope.notes import Notes


def read_exam() -> list[dict[str, str]]:
    with (files("glottoscope.answers.grading") / "exam.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def sit_exam(judge: Judge, floor: float, journal: Journal, served: ServedModel, notes: Notes) -> None:
    """Puts the result in `notes`, and raises below `floor`. An unreadable reply counts as a mistake."""
    items = read_exam()
    prompts = [judge_prompt(item["question"], item["response"]) for item in items]
    replies = served.complete(journal, prompts, judge.settings(), judge.answer)
    verdicts = [None if replies[prompt].left_out else parse_verdict(replies[prompt].text) for prompt in prompts]
    n_correct = sum(
        verdict is not None and verdict == parse_verdict(item["is_correct"])
        for verdict, item in zip(verdicts, items, strict=True)
    )
    result: dict[str, Any] = {
        "score": n_correct / len(items),
        "n_items": len(items),
        "n_correct": n_correct,
        "n_unparsed": verdicts.count(None),
        "n_languages": len({item["language"] for item in items}),
        "floor": floor,
    }
    notes.details["exam"] = result
    if result["score"] < floor:
        unread = ""
        if None in verdicts:
            example = replies[prompts[verdicts.index(None)]]
            unread = (
                f" {result['n_unparsed']} of its replies did not start with Yes or No, "
                f"such as {example.left_out or example.text[:60]!r}."
            )
        raise GlottoscopeError(
            f"The judge failed its exam: {n_correct} of {len(items)} right ({result['score']:.1%}), "
            f"below the floor of {floor:.1%}.{unread} No answer was judged. Choose a stronger judge, "
            "or lower `min_exam_score` under `judge`."
        )
