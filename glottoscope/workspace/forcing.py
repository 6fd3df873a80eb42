"""How far an interrupted `--force` had come, so that the same command does not make its finished steps again."""

from collections.abc import Iterable
from pathlib import Path

from glottoscope.analyses import STEPS
from glottoscope.study import Model
from glottoscope.workspace.declaration import Step
from glottoscope.workspace.forced_steps import give_up_force, say_if_resumed, say_resumed
from glottoscope.workspace.layout import write_text
from glottoscope.workspace.project import Project


def left_to_force(project: Project, model: Model, steps: Iterable[Step]) -> list[Step]:
    """Returns the steps that the force has yet to make. The first call notes the results that are to be replaced."""
    steps, path = list(steps), _record(project, model)
    if not path.exists():
        write_text(path, "\n".join(result.stamp.id for step in steps for result in project.results(step)))
    return _unfinished(project, model, steps)


def preview_force(project: Project, model: Model, steps: Iterable[Step]) -> list[Step]:
    """Returns the steps that a force would make, and says what it would resume. Nothing is written."""
    left = _unfinished(project, model, list(steps))
    for step in left:
        say_if_resumed(project, step, model)
    return left


def end_forcing(project: Project, model: Model) -> None:
    """Makes the next force begin afresh. It is called after a finished force, and after every run without force."""
    for step in STEPS.values():
        give_up_force(project, step, model)
    _record(project, model).unlink(missing_ok=True)


def _unfinished(project: Project, model: Model, steps: list[Step]) -> list[Step]:
    """A step is finished if a force made its current result, and the record does not list that for replacing."""
    path = _record(project, model)
    if not path.exists():
        return steps
    old = path.read_text(encoding="ascii", errors="replace")
    stamps = {step: project.stamp(step, model) for step in steps}
    done = [step for step, own in stamps.items() if own and own.id not in old and "replaces" in own.details]
    if done:
        say_resumed(model, ", ".join(step.name for step in done))
    return [step for step in steps if step not in done]


def _record(project: Project, model: Model) -> Path:
    return project.workspace.named_journal("forcing", model.name).with_suffix(".txt")
