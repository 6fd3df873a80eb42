"""`glottoscope dbt` runs dbt's own commands on the workspace's draft. Nothing is published."""

from collections.abc import Sequence

import click
import duckdb

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.warehouse.dbt_files import copy_own_files
from glottoscope.warehouse.raw import write_raw
from glottoscope.warehouse.table_rows import PARTS
from orchestration.build.dbt import call_dbt, run_dbt, write_project


def run_on_draft(project: Project, arguments: Sequence[str]) -> int:
    """Returns dbt's exit code."""
    workspace = project.workspace
    folder = workspace.draft.parent
    with workspace.working_on("warehouse"):
        write_project(project.study, folder, workspace)
        # `docs serve` only serves files, for hours, and must not keep a build waiting.
        if list(arguments[:2]) != ["docs", "serve"]:
            copy_own_files(project.study, folder)
            _refresh_draft(Plan(project, may_download=True))
            return call_dbt(arguments, folder)
    return call_dbt(arguments, folder)


def _refresh_draft(plan: Plan) -> None:
    workspace = plan.project.workspace
    is_new = not (workspace.draft.exists() and workspace.draft.with_name(PARTS).exists())
    if plan.lagging:
        behind = ", ".join(f"{status.model} ({status.analysis})" for status in plan.lagging)
        click.echo(f"Not in the schema raw, because failed, stale or not yet run: {behind}.", err=True)
    try:
        write_raw(plan, workspace.draft)
    except duckdb.Error as error:
        raise GlottoscopeError(f"{error}. Close any client that has {workspace.draft} open, or delete it.") from None
    if is_new:
        click.echo("There is no draft yet, so all its tables are built first.", err=True)
        tables = ["build", "--resource-type", "model", "--resource-type", "seed"]
        run_dbt(tables, workspace.draft.parent, workspace)  # a model that fails will say so when it is selected
