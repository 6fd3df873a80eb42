"""`glottoscope prune` lists what the study does not need, asks, and deletes it."""

from collections.abc import Collection

import click

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.migration import migrate
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.planning.pruning import delete, forget_unused, of_checkpoints, spares
from glottoscope.warehouse.output import as_table
from glottoscope.workspace.layout import MARKER, Workspace
from orchestration.cli.dry_run import size_text
from orchestration.cli.logs import quieten_libraries
from orchestration.commands import is_command_running


def prune_workspace(project: Project, is_confirmed: bool, names: Collection[str] = ()) -> None:
    """`names` are checkpoints or series to give up. With any, nothing else is pruned."""
    quieten_libraries()
    _refuse_if_busy(project.workspace)
    if (project.workspace.root / MARKER).exists():
        migrate(project.workspace.create())  # until then, a judge's replies are kept only under the models' names
    plan = None if names else Plan(project)
    found = spares(plan) if plan else of_checkpoints(project, names)
    if not found:
        click.echo("Nothing to prune.")
        return
    rows = [(own.what, size_text(own.n_bytes) or "shared") for own in found]
    total = size_text(sum(own.n_bytes for own in found)) or "0 MB"
    click.echo(as_table(("what", "size"), rows) + "\n")
    if not is_confirmed:
        click.confirm(f"Delete these, and free {total}?", abort=True)
        _refuse_if_busy(project.workspace)
    for own in found:
        delete(own)
    is_all_made = plan is not None and not plan.work and not plan.not_possible and project.study.analyses is None
    forget_unused(project.workspace, is_all_made)
    click.echo(f"Pruned {total}.")


def _refuse_if_busy(workspace: Workspace) -> None:
    if is_command_running(workspace) or workspace.work_in_progress():
        raise GlottoscopeError(f"A run is at work in {workspace.root}. Prune when it has ended.")
