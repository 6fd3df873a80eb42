"""The step `verdicts`, which grades each response, with the study's judge if it has one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.grading.judges import EndpointJudge, LocalJudge
from glottoscope.answers.steps.importing import forget_rows, questions_with_gold
from glottoscope.answers.steps.journals import open_journal
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.journal import Journal
from glottoscope.generation.served.keys import read_key
from glottoscope.steps.declaration import Estimate
from glottoscope.steps.estimates import weights_to_download
from glottoscope.steps.inputs import Inputs, Subject
from glottoscope.steps.task import Task
from glottoscope.study import Study
from glottoscope.workspace.digests import digest
from glottoscope.workspace.store import read_parquet


def settings(inputs: Inputs) -> dict[str, Any]:
    judge, entry = inputs.judge, inputs.study.judge
    if judge is None or entry is None:
        return {"judge": None, "min_exam_score": None}
    own = {"judge": judge.identity, "min_exam_score": entry.min_exam_score}
    return own | ({"dtype": inputs.study.dtype} if entry.hub else {}) | judge.prompt_settings


def estimate(inputs: Inputs) -> Estimate:
    return Estimate(downloads=weights_to_download(inputs.judge))


def check_study(study: Study, judge: Subject | None) -> None:
    if judge and judge.entry.hub and judge.pin.facts.kind != "decoder":
        raise GlottoscopeError(f"{study.path}: the judge {judge.entry.hub} cannot answer yes or no. Use a decoder.")


def check(inputs: Inputs) -> None:
    if inputs.judge and inputs.judge.entry.endpoint:
        read_key(inputs.judge.entry.endpoint)


def compute(task: Task, generations: Path, readings: Path) -> Iterator[pa.Table]:
    from glottoscope.answers.grading.verdicts import judge_answers

    own, entry = task.inputs.judge, task.inputs.study.judge
    judge, floor, saved = None, 0.0, Journal(task.scratch / "unused", "")
    if own and entry:
        # Models take turns with a judge, so that the first one's exam serves the rest. They hold no device meanwhile.
        task.held.enter_context(own.workspace.working_on(f"judge-{digest(own.identity)[:16]}"))
        judge = EndpointJudge(entry.endpoint) if entry.endpoint else LocalJudge(task.claim(own))
        floor, saved = entry.min_exam_score, open_journal(task, own)
        task.notes.details["judge"] = entry.endpoint.model if entry.endpoint else entry.hub
    tables = read_parquet(generations), read_parquet(readings), questions_with_gold(task, generations)
    forget_rows(task.inputs)
    yield judge_answers(*tables, judge, floor, saved, task.notes)
