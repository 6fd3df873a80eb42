"""A run gets three resources: the study as it is when the run starts, the warehouse, and its builder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.opening import open_project
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.workspace.layout import Workspace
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


class WarehouseResource(DuckDBResource):
    workspace: str

    @contextmanager
    def get_connection(self) -> Iterator[Any]:
        Workspace.at(self.workspace).warehouse_to_open()  # where `database` is a copy, this brings it up to date
        with super().get_connection() as connection:
            yield connection


class BuilderResource(dg.ConfigurableResource):
    project: dg.ResourceDependency[Project]

    def create_resource(self, context: dg.InitResourceContext) -> WarehouseBuilder:
        """Dagster notes the versions of the tables' inputs before their step starts, so those are recorded here."""
        assert context.instance
        with suppress(GlottoscopeError, OSError):  # the build meets the same fault, and names it
            record_plan(context.instance, Plan(self.project, may_download=True))
        return WarehouseBuilder(self.project.study.path, self.project.workspace)
