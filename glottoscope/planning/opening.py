"""Turns the arguments of a command into a project."""

from pathlib import Path

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.migration import claim_journals, migrate, preview
from glottoscope.planning.project import Project
from glottoscope.planning.published import last_published
from glottoscope.study import load_study
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import peek_stamp


def open_project(study: str | Path | None, workspace: str | Path, for_writing: bool = True) -> Project:
    """No study means the starter. The workspace is created only once the study is known to be sound."""
    project = Project(load_study(study), Workspace.at(workspace))
    if not study:
        _refuse_starter_over_own_results(project)
    if not for_writing:
        return project
    migrate(writable := project.workspace.create())
    claim_journals(project := Project(project.as_written, writable))
    return project


def as_if_upgraded(project: Project) -> Project:
    """Returns the project as a run would find it after the migration, for a dry run. The workspace is not changed."""
    if project.workspace.needs_migration:
        claim_journals(project := Project(project.as_written, preview(project.workspace), project.forced))
    return project


def _refuse_starter_over_own_results(project: Project) -> None:
    """Forgetting STUDY must not replace hours of work with the sample's."""
    published = last_published(project.workspace)
    stamps = (peek_stamp(project.workspace.corpus(key)) for key in project.corpora)
    found = {stamp.inputs["name"] for stamp in stamps if stamp} | (published.names if published else set())
    starter = {model.name for model in project.study.models} | {corpus.dataset for corpus in project.corpora.values()}
    if found - starter:
        raise GlottoscopeError(
            f"{project.workspace.root} holds the results of another study, which the starter would replace. "
            "Name your study file (`glottoscope run study.yaml`), or choose another --workspace."
        )
