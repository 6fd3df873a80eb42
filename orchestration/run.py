"""`glottoscope run`: check everything, make what is stale, publish."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from glottoscope.errors import GlottoscopeError
from glottoscope.study import Model, load_study
from glottoscope.warehouse.headline import headline
from glottoscope.workspace.forcing import end_forcing, left_to_force
from glottoscope.workspace.plan import Plan
from glottoscope.workspace.project import Project
from orchestration.building import BegunBuild, WarehouseBuilder
from orchestration.commands import running_command
from orchestration.dbt import parse_project
from orchestration.logs import log_to_workspace
from orchestration.reading_summary import describe_reading

Work = dict[str, list[str]]  # model -> its stale steps


def run_study(project: Project, models: Sequence[Model], is_forced: bool) -> bool:
    """Says whether everything succeeded. Dagster is imported only if there is something to do."""
    log_to_workspace(project.workspace)
    with running_command(project.workspace):
        return _make_and_publish(project, models, is_forced)


def _make_and_publish(project: Project, models: Sequence[Model], is_forced: bool) -> bool:
    names = [model.name for model in models]
    plan = Plan(Project(project.study, project.workspace, names if is_forced else ()), may_download=True)
    plan.check(models)
    for line in describe_reading(plan, models):
        click.echo(line, err=True)
    failed = [name for name in names if name in plan.errors]
    for name in failed:
        _complain(f"{name}: {plan.errors[name]}")
    work = {model.name: steps for model in models if (steps := _steps_to_make(plan, model))}
    if work:
        parse_project(project.study, project.workspace)  # a mistake in the study's SQL is not each model's

    for name in work:
        _announce(plan, name)
    for name, messages in _measure(project, work, is_forced):
        for message in messages:
            _complain(f"{name}: {message}")
        failed += [name] if messages else []

    for model in (model for model in models if model.name not in failed):
        end_forcing(project, model)
    refused, plan = plan.errors, Plan(project) if work or is_forced else plan
    plan.errors |= refused
    if due := plan.due():
        _publish(project, only_report=due == "report")
    elif failed:
        return False
    elif reason := plan.held_back():
        raise GlottoscopeError(reason)
    elif not work:
        click.echo("Nothing to recompute.", err=True)
    click.echo(headline(project.workspace))
    if failed:
        _complain(f"{', '.join(failed)} failed, as shown above. Every result that is current was published.")
    return not failed


def _steps_to_make(plan: Plan, model: Model) -> list[str]:
    steps = list(plan.work.get(model.name, ()))
    if steps and model.name in plan.project.forced:
        left = left_to_force(plan.project, model, steps)
        if done := [step.name for step in steps if step not in left]:
            click.echo(f"{model.name}: going on with an interrupted --force, which made {', '.join(done)}", err=True)
        steps = left
    return [step.name for step in steps]


def _announce(plan: Plan, model: str) -> None:
    if stored := [step.name for step in plan.work[model] if step not in plan.to_compute(model)]:
        click.echo(f"{model}: stored earlier, so not computed again: {', '.join(stored)}", err=True)


def _measure(project: Project, work: Work, is_forced: bool) -> Iterator[tuple[str, list[str]]]:
    """Yields each model's failures. With several GPUs, models run side by side."""
    place = project.study.path, project.workspace.root
    n_local = sum(project.study.model(name).hub is not None for name in work)
    n_processes = min(n_local, count_gpus()) if n_local > 1 else 1
    if n_processes <= 1:
        for name, steps in work.items():
            yield name, _measure_one(*place, name, steps, is_forced)
        return
    with ProcessPoolExecutor(n_processes, get_context("spawn"), log_to_workspace, (project.workspace,)) as pool:
        runs = {name: pool.submit(_measure_one, *place, name, steps, is_forced) for name, steps in work.items()}
        try:
            for name, run in runs.items():
                error = run.exception()
                yield name, [f"Its process ended abruptly ({error})"] if error else run.result()
        finally:
            pool.shutdown(cancel_futures=True)


def count_gpus() -> int:
    from glottoscope.models.devices import gpu_memory

    return len(gpu_memory())


def _measure_one(study: Path, workspace: Path, model: str, steps: list[str], is_forced: bool) -> list[str]:
    from orchestration.runner import runner_for

    click.echo(f"{model}: {', '.join(steps)}", err=True)
    return runner_for(study, workspace).measure(model, steps, is_forced)


def _publish(project: Project, only_report: bool) -> None:
    build = None
    if not only_report:
        click.echo("Building and testing the warehouse, then the report", err=True)
        parse_project(load_study(project.study.path), project.workspace)
        build = BegunBuild(WarehouseBuilder(project.study.path, project.workspace))
    from orchestration.runner import runner_for

    runner = runner_for(project.study.path, project.workspace.root)
    if failures := runner.publish(build):
        raise GlottoscopeError(failures[0])


def _complain(message: str) -> None:
    click.echo(f"Error: {message}", err=True)
