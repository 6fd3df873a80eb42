"""`glottoscope run` checks everything, makes what is stale, and publishes."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import click

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.forcing import end_forcing, left_to_force
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.steps.partitions import STORED
from glottoscope.study import Model
from glottoscope.warehouse.headline import headline
from glottoscope.warehouse.requirements import n_unmet
from glottoscope.workspace.database import connect
from orchestration.build.dbt import parse_project
from orchestration.cli.logs import log_to, new_log
from orchestration.cli.lost_weights import describe_lost_weights
from orchestration.cli.measuring import Manner, Work, measure
from orchestration.cli.reading_summary import describe_reading
from orchestration.commands import running_command

if TYPE_CHECKING:
    from orchestration.cli.runner import Runner

Failures = dict[str, list[str]]  # model -> what went wrong


def run_study(project: Project, models: Sequence[Model], is_forced: bool) -> Failures:
    """Returns the models that failed. Dagster is imported only if there is something to do."""
    with running_command(project.workspace):
        plan, work, failed = _make(project, models, Manner(is_forced, is_recorded=True))
        # The plan first looks at the warehouse under this lock, so two runs at once do not both build it.
        with project.workspace.holding("publishing"):
            due = plan.due()
            if due == "warehouse" and (loss := plan.would_lose(failed)):
                raise GlottoscopeError(f"{loss} A run of the whole study makes all that is stale, and publishes.")
            if due:
                _publish(project, failed, only_report=due == "report")
            elif failed:
                return failed
            elif reason := plan.held_back():
                raise GlottoscopeError(reason)
            elif not work:
                click.echo("Nothing to recompute.", err=True)
            click.echo(headline(project.workspace))
    if failed:
        _complain(f"{', '.join(failed)} failed, as shown above. Every result that is current was published.")
    return failed


def run_without_publishing(project: Project, models: Sequence[Model], is_forced: bool) -> Failures:
    """Returns the models that failed. It looks at no other model, and opens no database, so many can run at once."""
    with running_command(project.workspace):
        _, work, failed = _make(project, models, Manner(is_forced, is_recorded=False))
    if not failed:
        click.echo(f"{'Done' if work else 'Nothing to recompute'}. A run without --no-publish publishes.", err=True)
    return failed


def exit_code(project: Project, failed: Failures) -> int:
    """Returns 1 if a model failed. Otherwise all was published, and it returns 3 if a requirement did not pass."""
    if failed:
        return 1
    with connect(project.workspace) as connection:
        return 3 if n_unmet(connection) else 0


def _make(project: Project, models: Sequence[Model], manner: Manner) -> tuple[Plan, Work, Failures]:
    """Makes the models' stale partitions. Returns the plan as it then is, the work, and the models that failed."""
    log_to(log := new_log(project.workspace))
    names = [model.name for model in models]
    forcing = Project(project.study, project.workspace, names if manner.is_forced else ())
    only = None if manner.is_recorded else models
    plan = Plan(forcing, may_download=True, only=only)
    plan.check(models)
    for line in describe_reading(plan, models):
        click.echo(line, err=True)
    failed = {name: [plan.errors[name]] for name in names if name in plan.errors}
    for name in failed:
        _complain(f"{name}: {plan.errors[name]}")
    work = {model.name: steps for model in models if (steps := _steps_to_make(plan, model))}
    if work and manner.is_recorded:
        if project.study.sql:
            parse_project(project.study, project.workspace)  # names a mistake in it before any model runs
        _runner(project).record(plan, work)

    for name in work:
        _announce(plan, name)
    for name, messages in measure(project, work, manner, log):
        for message in messages:
            _complain(f"{name}: {message}")
            failed.setdefault(name, []).append(message)

    for model in (model for model in models if model.name not in failed):
        end_forcing(project.partitions(model))
    afterwards = Plan(project, only=only) if work or manner.is_forced else plan
    afterwards.errors |= plan.errors
    # Only the first plan knows of a force, which is not possible without the weights.
    for line in describe_lost_weights(plan if plan.not_possible.keys() & forcing.forced else afterwards):
        click.echo(line, err=True)
    return afterwards, work, failed


def _steps_to_make(plan: Plan, model: Model) -> list[str]:
    steps = list(plan.work.get(model.name, ()))
    if steps and plan.project.inputs(model).is_forced:
        steps = left_to_force(plan.project.partitions(model), steps)
    return [step.name for step in steps]


def _announce(plan: Plan, model: str) -> None:
    if stored := [step.name for step, why in plan.work[model].items() if why == STORED]:
        click.echo(f"{model}: stored earlier, so not computed again: {', '.join(stored)}", err=True)


def _publish(project: Project, failed: Collection[str], only_report: bool) -> None:
    if not only_report:
        click.echo("Building and testing the warehouse, then the report", err=True)
    if failures := _runner(project).publish(failed, only_report):
        raise GlottoscopeError(failures[0])


def _runner(project: Project) -> "Runner":
    from orchestration.cli.runner import runner_for

    return runner_for(project.study.path, project.workspace.root)


def _complain(message: str) -> None:
    click.echo(f"Error: {message}", err=True)
