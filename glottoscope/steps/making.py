"""Making one partition: from a result that is already stored if there is one, and otherwise by computing it."""

from contextlib import ExitStack
from pathlib import Path

from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.steps.declaration import Step
from glottoscope.steps.forced_steps import forcing_step, give_up_force
from glottoscope.steps.growth import grow
from glottoscope.steps.growth_declaration import Growth
from glottoscope.steps.partitions import Partitions
from glottoscope.steps.spare_vectors import delete_spare_vectors
from glottoscope.steps.task import Task
from glottoscope.workspace.checksums import is_intact
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.results import Result, is_emptied, make_current, new_path
from glottoscope.workspace.store import Stamp, write_parquet


def make_partition(partitions: Partitions, step: Step, is_forced: bool = False) -> Stamp | None:
    """Returns the new stamp, or None if the partition was current or is not possible. Its upstream must be current."""
    partitions.inputs.look_again()
    partitions.stored.look_again()
    if step in partitions.not_possible():
        return None
    made = _make(partitions, step, is_forced and not partitions.inputs.is_gone)
    if made:
        partitions.inputs.remember_as_measured()
    for own in (step, *step.upstream):
        delete_spare_vectors(partitions, own)
    return made


def _make(partitions: Partitions, step: Step, is_forced: bool) -> Stamp | None:
    workspace, model = partitions.workspace, partitions.model
    earlier = step.upstream_for(partitions.inputs)
    if not is_forced:
        give_up_force(partitions, step)
    with workspace.working_on(f"{step.name}-{model.name}") as scratch, ExitStack() as held:
        partitions.stored.look_again()
        if partitions.stamp(step) and not is_forced:
            return None
        if behind := [f"{own.name} ({why})" for own in earlier if (why := partitions.staleness(own))]:
            raise GlottoscopeError(f"{step.name} of {model.name} needs {' and '.join(behind)}. Materialise that too.")
        # Another name for the same weights may be making this very result.
        held.enter_context(workspace.working_on(partitions.recipe_lock(step)))
        held.callback(partitions.stored.look_again)
        partitions.stored.look_again()
        result = None if is_forced else partitions.found(step)
        if result and result.path == partitions.path(step):
            return None
        if is_forced:
            held.enter_context(forcing_step(partitions, step))
        # A force's replies enter their journal when this ends, so never later than its result becomes current.
        with ExitStack() as computing:
            upstream = {own.name: partitions.path(own) for own in earlier}
            task = Task(partitions.inputs, step.name, step.corpora, upstream, is_forced, scratch, Notes(), computing)
            result = result or _compute(partitions, step, task)
        if not make_current(result, workspace, step.name, model.name):
            raise GlottoscopeError(f"Another run moved {result.path} while this one wanted it. Run again.")
        return result.stamp


def _compute(partitions: Partitions, step: Step, task: Task) -> Result:
    workspace, notes = partitions.workspace, task.notes
    for earlier in step.upstream_for(partitions.inputs):
        require_intact(partitions.path(earlier), workspace)
        if (stamp := partitions.stamp(earlier)) and is_emptied(stamp):
            raise GlottoscopeError(
                f"{step.name} needs the vectors of {earlier.name}, which were deleted. Force that too."
            )
    if task.upstream:
        notes.details["made_from"] = partitions.upstream_files(step)
    if task.is_forced:
        notes.details["replaces"] = _replaced(partitions.with_same_recipe(step))
    path, made_from = new_path(workspace, step.name), partitions.made_from(step)
    tables = grow(partitions, step, task) if isinstance(step.compute, Growth) else step.compute(task)
    return Result(path, write_parquet(path, task.scratch, step.schema, tables, made_from, notes))


def _replaced(results: list[Result]) -> list[str]:
    """Returns these results' ids and the ids that they replaced, which must stay replaced if these are pruned."""
    return sorted({id_ for _, stamp in results for id_ in (stamp.id, *stamp.details.get("replaces", ()))})


def require_intact(path: Path, workspace: Workspace) -> None:
    """Checks a file just before it is used, since a disk can spoil one without changing its dates."""
    if not is_intact(path, workspace, read_again=True):
        raise GlottoscopeError(f"{path} is damaged. Run again, and it will be made again.")
