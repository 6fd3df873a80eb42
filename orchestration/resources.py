"""A run gets two resources: the study as it is when the run starts, and the builder of its warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.opening import open_project
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from orchestration.build.builder import WarehouseBuilder
from orchestration.commands import using_workspace
from orchestration.runs import COMMAND_TAG, INPUTS_TAG, PARTITION_TAG, inputs_of, mark_alive
from orchestration.staleness import record_plan


class ProjectResource(dg.ConfigurableResource):
    study: str
    workspace: str

    def open(self) -> Project:
        project = open_project(self.study, self.workspace)
        with using_workspace(project.workspace, project.study.path):
            return project

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Project]:
        assert context.run and context.instance
        project, run = self.open(), context.run
        mark_alive(project.workspace, run.run_id)
        with using_workspace(project.workspace, project.study.path):
            project.workspace.sweep()
            if PARTITION_TAG in run.tags and COMMAND_TAG not in run.tags:
                # If the run fails, the sensor must know whether it tried the model as the study has it by then.
                context.instance.add_run_tags(run.run_id, {INPUTS_TAG: inputs_of(project, run.tags[PARTITION_TAG])})
            yield project


class BuilderResource(dg.ConfigurableResource):
    project: dg.ResourceDependency[Project]

    def create_resource(self, context: dg.InitResourceContext) -> WarehouseBuilder:
        """Dagster notes the versions of the tables' inputs before their step starts, so those are recorded here."""
        assert context.instance
        with suppress(GlottoscopeError, OSError):  # the build meets the same fault, and names it
            record_plan(context.instance, Plan(self.project, may_download=True))
        return WarehouseBuilder(self.project.study.path, self.project.workspace)
