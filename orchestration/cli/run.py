"""`glottoscope run` checks everything, makes what is stale, and publishes."""

from collections.abc import Collection, Sequence

import click

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.forcing import end_forcing, left_to_force
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.study import Model
from glottoscope.warehouse.headline import headline
from glottoscope.warehouse.requirements import n_unmet
from glottoscope.workspace.database import connect
from orchestration.build.dbt import parse_project
from orchestration.cli.logs import log_to, new_log
from orchestration.cli.measuring import measure
from orchestration.cli.reading_summary import describe_reading
from orchestration.commands import running_command

Failures = dict[str, list[str]]  # model -> what went wrong


def run_study(project: Project, models: Sequence[Model], is_forced: bool) -> Failures:
    """Returns the models that failed. Dagster is imported only if there is something to do."""
    with running_command(project.workspace):
        plan, failed = _make(project, models, is_forced)
        due = plan.due()
        if due == "warehouse" and (loss := plan.would_lose(failed)):
            raise GlottoscopeError(f"{loss} A run of the whole study makes all that is stale, and publishes.")
        if due:
            _publish(project, failed, only_report=due == "report")
        elif failed:
            return failed
        elif reason := plan.held_back():
            raise GlottoscopeError(reason)
        click.echo(headline(project.workspace))
    if failed:
        _complain(f"{', '.join(failed)} failed, as shown above. Every result that is current was published.")
    return failed


def exit_code(project: Project, failed: Failures) -> int:
    """Returns 1 if a model failed. Otherwise all was published, and it returns 3 if a requirement did not pass."""
    if failed:
        return 1
    with connect(project.workspace) as connection:
        return 3 if n_unmet(connection) else 0


def _make(project: Project, models: Sequence[Model], is_forced: bool) -> tuple[Plan, Failures]:
    """Makes the models' stale partitions. Returns the plan as it is afterwards, and the models that failed."""
    log_to(log := new_log(project.workspace))
    names = [model.name for model in models]
    plan = Plan(Project(project.study, project.workspace, names if is_forced else ()), may_download=True)
    plan.check(models)
    for line in describe_reading(plan, models):
        click.echo(line, err=True)
    failed = {name: [plan.errors[name]] for name in names if name in plan.errors}
    for name in failed:
        _complain(f"{name}: {plan.errors[name]}")
    work = {model.name: steps for model in models if (steps := _steps_to_make(plan, model))}
    if work:
        parse_project(project.study, project.workspace)  # names a mistake in the study's SQL before any model runs

    for name in work:
        _announce(plan, name)
    for name, messages in measure(project, work, is_forced, log):
        for message in messages:
            _complain(f"{name}: {message}")
            failed.setdefault(name, []).append(message)

    for model in (model for model in models if model.name not in failed):
        end_forcing(project.partitions(model))
    refused, plan = plan.errors, Plan(project) if work or is_forced else plan
    plan.errors |= refused
    if not work and not failed and plan.is_published and not plan.due():
        click.echo("Nothing to recompute.", err=True)
    return plan, failed


def _steps_to_make(plan: Plan, model: Model) -> list[str]:
    steps = list(plan.work.get(model.name, ()))
    if steps and model.name in plan.project.forced:
        steps = left_to_force(plan.project.partitions(model), steps)
    return [step.name for step in steps]


def _announce(plan: Plan, model: str) -> None:
    if stored := [step.name for step in plan.work[model] if step not in plan.to_compute(model)]:
        click.echo(f"{model}: stored earlier, so not computed again: {', '.join(stored)}", err=True)


def _publish(project: Project, failed: Collection[str], only_report: bool) -> None:
    if not only_report:
        click.echo("Building and testing the warehouse, then the report", err=True)
    from orchestration.cli.runner import runner_for

    if failures := runner_for(project.study.path, project.workspace.root).publish(failed, only_report):
        raise GlottoscopeError(failures[0])


def _complain(message: str) -> None:
    click.echo(f"Error: {message}", err=True)
