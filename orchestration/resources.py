"""What a run gets: the study as it is when the run starts, and the builder of its warehouse."""

import dagster as dg

from glottoscope.workspace.opening import open_project
from glottoscope.workspace.project import Project
from orchestration.building import WarehouseBuilder
from orchestration.instance import mark_alive


class ProjectResource(dg.ConfigurableResource):
    study: str
    workspace: str

    def open(self) -> Project:
        return open_project(self.study, self.workspace)

    def create_resource(self, context: dg.InitResourceContext) -> Project:
        project = self.open()
        mark_alive(project.workspace, str(context.run_id))
        project.workspace.sweep()
        return project


class BuilderResource(dg.ConfigurableResource):
    project: dg.ResourceDependency[Project]

    def create_resource(self, context: dg.InitResourceContext) -> WarehouseBuilder:
        return WarehouseBuilder(self.project.study.path, self.project.workspace)
