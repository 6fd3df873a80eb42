"""`glottoscope run`: check everything, make what is stale, publish."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from glottoscope.errors import GlottoscopeError
from glottoscope.study import Model
from glottoscope.warehouse.headline import headline
from glottoscope.warehouse.publication import plan_publication
from glottoscope.warehouse.report_file import is_report_current
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.passes import check_inputs, check_study
from glottoscope.workspace.project import Project
from orchestration.dbt import sql_digest
from orchestration.logs import log_to_workspace

Work = dict[str, list[str]]  # model -> its stale assets


def run_study(project: Project, models: Sequence[Model]) -> bool:
    """Says whether everything succeeded. Dagster is imported only if there is something to do."""
    study, workspace = project.study, project.workspace
    log_to_workspace(workspace)
    stale_corpora = [key for key, corpus in project.corpora.items() if not corpus.stamp()]
    for key in stale_corpora:
        project.corpora[key].materialize()
    check_study(project)

    work: Work = {}
    failed: list[str] = []
    for model in models:
        try:
            check_inputs(project, model)
        except GlottoscopeError as error:
            _complain(f"{model.name}: {error}")
            failed.append(model.name)
        else:
            work |= {model.name: stale} if (stale := list(project.stale_steps(model))) else {}
    has_bad_input = bool(failed)
    if has_bad_input and not work and not plan_publication(project, sql_digest()).is_due(has_bad_input):
        return False

    if stale_corpora:
        _require(_materialize(study.path, workspace, stale_corpora))
    for name, messages in _measure(project, work):
        for message in messages:
            _complain(f"{name}: {message}")
        failed += [name] if messages else []

    publication = plan_publication(project, sql_digest())
    if publication.is_due(has_bad_input):
        click.echo("Building and testing the warehouse, then the report", err=True)
        _require(_materialize(study.path, workspace, None))
    elif failed:
        return False
    elif reason := publication.held_back():
        raise GlottoscopeError(reason)
    elif not is_report_current(workspace):
        _require(_materialize(study.path, workspace, ["report"]))
    elif not work:
        click.echo("Nothing to recompute.", err=True)
    click.echo(headline(workspace))
    if failed:
        _complain(f"{', '.join(failed)} failed, as shown above. Every result that is current was published.")
    return not failed


def _measure(project: Project, work: Work) -> Iterator[tuple[str, list[str]]]:
    """Yields each model's failures. With several GPUs, models run side by side."""
    study, workspace = project.study, project.workspace
    n_local = sum(study.model(name).hub is not None for name in work)
    n_processes = min(n_local, count_gpus()) if n_local > 1 else 1
    if n_processes <= 1:
        for name, assets in work.items():
            yield name, _materialize(study.path, workspace, assets, name)
        return
    with ProcessPoolExecutor(n_processes, get_context("spawn"), log_to_workspace, (workspace,)) as pool:
        runs = {name: pool.submit(_materialize, study.path, workspace, assets, name) for name, assets in work.items()}
        try:
            for name, run in runs.items():
                error = run.exception()
                yield name, [f"Its process ended abruptly ({error})"] if error else run.result()
        finally:
            pool.shutdown(cancel_futures=True)


def count_gpus() -> int:
    from glottoscope.models.devices import gpu_memory

    return len(gpu_memory())


def _materialize(study: Path, workspace: Workspace, assets: list[str] | None, model: str | None = None) -> list[str]:
    """No `assets` means the warehouse and the report."""
    from orchestration.runner import runner_for

    if model and assets:
        click.echo(f"{model}: {', '.join(assets)}", err=True)
    runner = runner_for(study, workspace)
    return runner.materialize(assets or [*runner.tables, "report"], model)


def _require(failures: list[str]) -> None:
    if failures:
        raise GlottoscopeError(failures[0])


def _complain(message: str) -> None:
    click.echo(f"Error: {message}", err=True)
