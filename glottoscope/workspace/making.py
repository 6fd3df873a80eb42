"""Making one partition."""

from contextlib import ExitStack

from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study import Model
from glottoscope.workspace.declaration import Step
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import Stamp, write_parquet
from glottoscope.workspace.task import Task


def make_partition(project: Project, step: Step, model: Model, is_forced: bool = False) -> Stamp | None:
    """None if it is already current. Its upstream partitions must be."""
    with project.workspace.working_on(f"{step.name}-{model.name}") as scratch, ExitStack() as held:
        if project.stamp(step, model) and not is_forced:
            return None
        if behind := [f"{own.name} ({why})" for own in step.upstream if (why := project.staleness(own, model))]:
            raise GlottoscopeError(f"{step.name} of {model.name} needs {' and '.join(behind)}. Materialise that too.")
        notes = Notes(details={"made_from": project.upstream_files(step, model)} if step.upstream else {})
        tables = step.compute(Task(project, step, model, is_forced, scratch, notes, held))
        inputs = project.inputs(step, model)
        return write_parquet(project.partition(step, model), scratch, step.schema, tables, inputs, notes)
