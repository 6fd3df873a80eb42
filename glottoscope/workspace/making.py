"""Making one partition: from a result that is already stored if there is one, and otherwise by computing it."""

from contextlib import ExitStack
from pathlib import Path

from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study import Model
from glottoscope.workspace.checksums import is_intact
from glottoscope.workspace.declaration import Step
from glottoscope.workspace.digests import digest
from glottoscope.workspace.forced_steps import forcing_step, give_up_force
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.project import Project
from glottoscope.workspace.results import Result, make_current, new_path
from glottoscope.workspace.store import Stamp, write_parquet
from glottoscope.workspace.task import Task


def make_partition(project: Project, step: Step, model: Model, is_forced: bool = False) -> Stamp | None:
    """Returns the new stamp, or None if the partition was already current. Its upstream partitions must be current."""
    workspace = project.workspace
    project.look_again()
    if not is_forced:
        give_up_force(project, step, model)
    with workspace.working_on(f"{step.name}-{model.name}") as scratch, ExitStack() as held:
        project.look_again()
        if project.stamp(step, model) and not is_forced:
            return None
        if behind := [f"{own.name} ({why})" for own in step.upstream if (why := project.staleness(own, model))]:
            raise GlottoscopeError(f"{step.name} of {model.name} needs {' and '.join(behind)}. Materialise that too.")
        # Another name for the same weights may be making this very result.
        held.enter_context(workspace.working_on(f"{step.name}-{digest(project.recipe(step, model))[:16]}"))
        held.callback(project.look_again)
        project.look_again()
        result = None if is_forced else project.found(step, model)
        if result and result.path == project.partition(step, model):
            return None
        if is_forced:
            held.enter_context(forcing_step(project, step, model))
        # A force's replies enter their journal when this ends, so never later than its result becomes current.
        with ExitStack() as computing:
            result = result or _compute(Task(project, step, model, is_forced, scratch, Notes(), computing))
        if not make_current(result, workspace, step.name, model.name):
            raise GlottoscopeError(f"Another run moved {result.path} while this one wanted it. Run again.")
        return result.stamp


def _compute(task: Task) -> Result:
    project, step, model, notes = task.project, task.step, task.model, task.notes
    for earlier in step.upstream:
        require_intact(project.partition(earlier, model), project.workspace)
    if step.upstream:
        notes.details["made_from"] = project.upstream_files(step, model)
    if task.is_forced:
        notes.details["replaces"] = _replaced(project.with_same_recipe(step, model))
    path, inputs = new_path(project.workspace, step.name), project.inputs(step, model)
    return Result(path, write_parquet(path, task.scratch, step.schema, step.compute(task), inputs, notes))


def _replaced(results: list[Result]) -> list[str]:
    """Returns these results' ids and the ids that they replaced, which must stay replaced if these are pruned."""
    return sorted({id_ for _, stamp in results for id_ in (stamp.id, *stamp.details.get("replaces", ()))})


def require_intact(path: Path, workspace: Workspace) -> None:
    """Checks a file just before it is used, since a disk can spoil one without changing its dates."""
    if not is_intact(path, workspace, read_again=True):
        raise GlottoscopeError(f"{path} is damaged. Run again, and it will be made again.")
