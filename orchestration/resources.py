"""What a run gets: the study as it is when the run starts, and the builder of its warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from glottoscope.workspace.opening import open_project
from glottoscope.workspace.project import Project
from orchestration.building import WarehouseBuilder
from orchestration.commands import using_workspace
from orchestration.instance import mark_alive


class ProjectResource(dg.ConfigurableResource):
    study: str
    workspace: str

    def open(self) -> Project:
        project = open_project(self.study, self.workspace)
        with using_workspace(project.workspace, project.study.path):
            return project

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Project]:
        project = self.open()
        mark_alive(project.workspace, str(context.run_id))
        with using_workspace(project.workspace, project.study.path):
            project.workspace.sweep()
            yield project


class BuilderResource(dg.ConfigurableResource):
    project: dg.ResourceDependency[Project]

    def create_resource(self, context: dg.InitResourceContext) -> WarehouseBuilder:
        return WarehouseBuilder(self.project.study.path, self.project.workspace)
