"""How far an interrupted `--force` had come, so that the same command does not make its finished steps again."""

from collections.abc import Iterable
from pathlib import Path

from glottoscope.study import Model
from glottoscope.workspace.declaration import Step
from glottoscope.workspace.layout import write_text
from glottoscope.workspace.project import Project


def left_to_force(project: Project, model: Model, steps: Iterable[Step]) -> list[Step]:
    """The first call notes the results that are to be replaced. A current result that is not among them is new."""
    stamps, path = {step: project.stamp(step, model) for step in steps}, _record(project, model)
    if not path.exists():
        write_text(path, "\n".join(result.stamp.id for step in stamps for result in project.results(step)))
        return list(stamps)
    old = path.read_text(encoding="ascii", errors="replace")
    return [step for step, own in stamps.items() if not own or own.id in old or "replaces" not in own.details]


def end_forcing(project: Project, model: Model) -> None:
    _record(project, model).unlink(missing_ok=True)


def _record(project: Project, model: Model) -> Path:
    return project.workspace.named_journal("forcing", model.name).with_suffix(".txt")
