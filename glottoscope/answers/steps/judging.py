"""`verdicts`: the study's judge, if it has one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.journal import Journal
from glottoscope.answers.judges import EndpointJudge, LocalJudge
from glottoscope.answers.keys import read_key
from glottoscope.answers.steps.importing import questions_with_gold
from glottoscope.answers.steps.journals import open_journal
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Model
from glottoscope.workspace.declaration import Estimate
from glottoscope.workspace.digests import digest
from glottoscope.workspace.estimates import weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import read_parquet
from glottoscope.workspace.task import Task


def settings(project: Project, model: Model) -> dict[str, Any]:
    judge = project.study.judge
    own = {"judge": judge and project.identity(judge), "min_exam_score": judge and judge.min_exam_score}
    return own | ({"dtype": project.study.dtype} if judge and judge.hub else {})


def estimate(project: Project, model: Model) -> Estimate:
    return Estimate(downloads=weights_to_download(project, project.study.judge))


def check_study(project: Project) -> None:
    judge = project.study.judge
    if judge and judge.hub and project.pin(judge).facts.kind != "decoder":
        raise GlottoscopeError(f"{project.study.path}: the judge {judge.hub} cannot answer yes or no. Use a decoder.")


def check(project: Project, model: Model) -> None:
    if project.study.judge and project.study.judge.endpoint:
        read_key(project.study.judge.endpoint)


def compute(task: Task, generations: Path, readings: Path) -> Iterator[pa.Table]:
    from glottoscope.answers.verdicts import judge_answers

    own = task.project.study.judge
    judge, floor, saved = None, 0.0, Journal(task.scratch / "unused", "")
    if own:
        judge = EndpointJudge(own.endpoint) if own.endpoint else LocalJudge(task.claim(own))
        # Models take turns with a judge, so that the first one's exam serves the rest.
        task.held.enter_context(task.project.workspace.working_on(f"judge-{digest(task.project.identity(own))[:16]}"))
        floor, saved = own.min_exam_score, open_journal(task, own)
        task.notes.details["judge"] = own.endpoint.model if own.endpoint else own.hub
    tables = read_parquet(generations), read_parquet(readings), questions_with_gold(task, generations)
    yield judge_answers(*tables, judge, floor, saved, task.notes)
