"""Each subcommand of `glottoscope` imports what it needs, so that `--help` and `sql` start at once."""

import json
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import glottoscope
from glottoscope.errors import GlottoscopeError, describe_os_error
from orchestration.cli.stopping import stoppable

if TYPE_CHECKING:
    from glottoscope.planning.project import Project

_PRESETS = Path(glottoscope.__file__).with_name("presets")
_FORMATS = ["table", "csv", "json", "latex", "markdown"]
_NO_LOCKS = (
    "Warning: the file system of {} has no working file locks. Runs take turns through lock files, and one that was "
    "killed on another host holds its locks for up to {} seconds more. The databases are built in the temporary folder."
)


@contextmanager
def _own_errors() -> Iterator[None]:
    """Raises a full disk or a missing permission as a GlottoscopeError, since it is the user's to mend."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GlottoscopeError(describe_os_error(error)) from None
    except Exception as error:
        # Dagster's run history is SQLite, which has its own way to say that the disk is full.
        if isinstance(cause := getattr(error, "orig", None), sqlite3.OperationalError):
            raise GlottoscopeError(describe_os_error(OSError(f"Dagster's history: {cause}"))) from None
        raise


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _own_errors():
                return super().invoke(ctx)
        except GlottoscopeError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="glottoscope")
def main() -> None:
    """A tested, queryable warehouse of how language models treat the world's languages."""


_workspace_option = click.option(
    "--workspace", default="results", show_default=True, metavar="DIR", help="Where the results are kept."
)


def _study_and_workspace(command: Callable[..., None]) -> Callable[..., None]:
    return click.argument("study", required=False)(_workspace_option(command))


def _copy_new(template: Path, target: Path) -> None:
    try:
        with target.open("xb") as file:
            file.write(template.read_bytes())
    except FileExistsError:
        raise GlottoscopeError(f"{target} already exists, and was left as it is. Move it first.") from None


def _open(study: str | None, workspace: str, for_writing: bool = True) -> "Project":
    """Opens the project. A command that writes keeps other studies out of the workspace until it ends."""
    from glottoscope.locks import LEASE_SECONDS
    from glottoscope.planning.opening import open_project
    from orchestration.commands import using_workspace

    project = open_project(study, workspace, for_writing)
    if for_writing:
        if not project.workspace.has_locks:
            click.echo(_NO_LOCKS.format(project.workspace.root, LEASE_SECONDS), err=True)
        click.get_current_context().with_resource(using_workspace(project.workspace, project.study.path))
    return project


@main.command()
@_study_and_workspace
@click.option("--model", "names", multiple=True, metavar="NAME", help="Compute only this model or series. Repeatable.")
@click.option("--force", is_flag=True, help="Compute the named models again, and ask their servers again too.")
@click.option("--dry-run", is_flag=True, help="List what would run and why, with tokens, downloads and disk space.")
@click.option("--no-publish", is_flag=True, help="Only compute, as a job of an array does. Many can run at once.")
@stoppable()
def run(
    study: str | None, workspace: str, names: tuple[str, ...], force: bool, dry_run: bool, no_publish: bool
) -> None:
    """Compute what is missing or stale, then build and test the warehouse and write the report.

    With no STUDY, the starter study. The exit code is 1 after a failure, and otherwise 3 if a requirement of the study
    did not pass.
    """
    if force and not names:
        raise GlottoscopeError("--force replaces finished work, so name each model to compute again with --model.")
    from orchestration.cli.offline import stay_offline_if_fetched

    stay_offline_if_fetched(study, workspace)
    project = _open(study, workspace, for_writing=not dry_run)
    chosen = list(dict.fromkeys(own for name in names for own in project.study.named(name)) or project.study.models)
    if dry_run:
        from orchestration.cli.dry_run import describe_run

        sys.exit(0 if describe_run(project, chosen, force) else 1)
    from orchestration.cli.run import exit_code, run_study, run_without_publishing

    if no_publish:
        sys.exit(1 if run_without_publishing(project, chosen, force) else 0)
    sys.exit(exit_code(project, run_study(project, chosen, force)))


@main.command()
@_study_and_workspace
def models(study: str | None, workspace: str) -> None:
    """List the names of the models, one a line, with each checkpoint of a series."""
    expanded = _open(study, workspace, for_writing=False).study
    expanded.require_sound()
    click.echo("\n".join(model.name for model in expanded.models))


@main.command()
@_study_and_workspace
def fetch(study: str | None, workspace: str) -> None:
    """Download and pin all that the study needs, and run nothing. After this, `run` needs no network."""
    from orchestration.cli.fetch import fetch_study

    sys.exit(0 if fetch_study(_open(study, workspace)) else 1)


def run_for_caller() -> None:
    """This is the process of `glottoscope.run`. It writes what went wrong to a file, for the caller to raise."""
    from orchestration.cli.offline import stay_offline_if_fetched
    from orchestration.cli.run import run_study

    study, workspace, failure = sys.argv[1:]
    try:
        with _own_errors(), stoppable(), click.Context(run):
            stay_offline_if_fetched(study, workspace)
            project = _open(study, workspace)
            if failed := run_study(project, project.study.models, is_forced=False):
                raise GlottoscopeError("\n".join(f"{name}: {' '.join(messages)}" for name, messages in failed.items()))
    except GlottoscopeError as error:
        Path(failure).write_text(json.dumps(str(error)), encoding="ascii")


class _WithDbtArguments(click.Command):
    """click would take the first word after `--` for STUDY."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.obj = args[end + 1 :]
        if not ctx.obj and "--help" not in args:
            raise click.UsageError("Give dbt's command after --, as in: glottoscope dbt study.yaml -- build", ctx)
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- ARGS"]


@main.command(cls=_WithDbtArguments)
@_study_and_workspace
@click.pass_obj
def dbt(arguments: list[str], study: str | None, workspace: str) -> None:
    """Run dbt on the workspace's draft, such as `build --select NAME`, `show` or `docs serve`. It never publishes."""
    from orchestration.cli.drafting import run_on_draft

    sys.exit(run_on_draft(_open(study, workspace), arguments))


@main.command()
@_study_and_workspace
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535))
def ui(study: str | None, workspace: str, port: int) -> None:
    """Serve Dagster's UI on loopback, with the daemon that runs backfills and the schedule."""
    from orchestration.ui.services import serve_ui

    serve_ui(_open(study, workspace), port)


@main.command()
@_workspace_option
def cluster(workspace: str) -> None:
    """Set a workspace up for several machines, by giving it a dagster.yaml for Celery and PostgreSQL."""
    from glottoscope.workspace.layout import Workspace

    target = Workspace.at(workspace).create().root / "dagster.yaml"
    _copy_new(Path(__file__).parents[1] / "cluster.yaml", target)
    click.echo(f"Wrote {target}. Set the two variables that it names, then start `glottoscope ui` and the workers.")


@main.command()
@_study_and_workspace
@click.option("--queue", "queues", type=click.Choice(["gpu", "cpu"]), multiple=True, required=True)
def worker(study: str | None, workspace: str, queues: tuple[str, ...]) -> None:
    """Take runs from a cluster's queues, one at a time."""
    from orchestration.ui.services import serve_worker

    serve_worker(_open(study, workspace), queues)


@main.command()
@click.argument("query")
@_workspace_option
@click.option("--format", "style", type=click.Choice(_FORMATS), default="table", show_default=True)
def sql(query: str, workspace: str, style: str) -> None:
    """Run a read-only query on the warehouse."""
    from glottoscope.warehouse.output import FORMATS
    from glottoscope.workspace.database import connect
    from glottoscope.workspace.layout import Workspace

    if not query.strip(" ;\n"):
        raise GlottoscopeError('The query is empty. Try "show tables".')
    with connect(Workspace.at(workspace)) as connection:
        FORMATS[style](connection.execute(query), sys.stdout)


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@_workspace_option
@click.option("--all", "is_whole", is_flag=True, help="Write every chart of the report, which takes minutes.")
def export(folder: Path, workspace: str, is_whole: bool) -> None:
    """Write the report's main figures (PDF and SVG), its tables (CSV and LaTeX) and references.bib into FOLDER."""
    from glottoscope.report.export import export_report
    from glottoscope.workspace.database import connect
    from glottoscope.workspace.layout import Workspace

    with connect(Workspace.at(workspace)) as connection:
        click.echo(export_report(connection, folder, is_whole))


@main.command()
@click.option(
    "--preset",
    type=click.Choice(sorted(path.stem for path in _PRESETS.glob("*.yaml"))),
    default="starter",
    show_default=True,
)
def init(preset: str) -> None:
    """Write a commented study.yaml in this folder."""
    _copy_new(_PRESETS / f"{preset}.yaml", Path("study.yaml"))
    click.echo("Wrote study.yaml. Next: glottoscope run study.yaml")


@main.command()
@click.argument("study")
@_workspace_option
@click.option("--model", "names", multiple=True, metavar="NAME", help="Give up only this checkpoint, or this series.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def prune(study: str, workspace: str, names: tuple[str, ...], yes: bool) -> None:
    """List the superseded results and those of models that are no longer in STUDY, then delete them."""
    from orchestration.cli.prune import prune_workspace

    prune_workspace(_open(study, workspace, for_writing=False), yes, names)
