"""`glottoscope run --dry-run` lists what would run, and writes nothing to the workspace."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.forcing import preview_force
from glottoscope.planning.opening import as_if_upgraded
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.steps.declaration import Estimate
from glottoscope.steps.growth import estimate
from glottoscope.study import Model
from glottoscope.warehouse.output import as_table
from glottoscope.workspace.digests import digest
from orchestration.cli.logs import quieten_libraries
from orchestration.cli.lost_weights import describe_lost_weights
from orchestration.cli.reading_summary import describe_reading

_COLUMNS = ("model", "asset", "why", "tokens read", "tokens written, at most", "disk")


def describe_run(project: Project, models: Sequence[Model], is_forced: bool) -> bool:
    """Says whether every model could be planned."""
    quieten_libraries()
    project = as_if_upgraded(project)
    project = Project(project.study, project.workspace, [model.name for model in models if is_forced])
    plan = Plan(project)
    plan.check(models)
    for line in (*describe_reading(plan, models), *describe_lost_weights(plan)):
        click.echo(line, err=True)
    rows: list[Sequence[Any]] = []
    estimates: list[Estimate] = []
    first_with: dict[tuple[str, str], str] = {}
    for model in models:
        try:
            work, vectors = plan.work.get(model.name, {}), []
            for step in preview_force(project.partitions(model), work) if is_forced else work:
                why, is_new = work[step], step in plan.to_compute(model.name)
                if is_new and not is_forced and not plan.missing_data:
                    first = first_with.setdefault(
                        (step.name, digest(project.partitions(model).made_from(step))), model.name
                    )
                    is_new, why = (True, why) if first == model.name else (False, f"the same as for {first}")
                if is_new and project.inputs(model).is_gone and project.partitions(model).runs_model(step):
                    is_new, why = False, f"{why}; only what is saved"
                cost = estimate(project.partitions(model), step) if is_new else Estimate()
                disk = size_text(cost.disk_bytes)
                if step.holds_vectors and not project.study.keep_vectors and disk:
                    vectors.append(cost)
                    cost, disk = replace(cost, disk_bytes=0), f"{disk}, then deleted"
                estimates.append(cost)
                rows.append((model.name, step.name, why, _count(cost.tokens_read), _count(cost.tokens_written), disk))
            if vectors:  # one pass saves them all, and each step's are then put together
                most = sum(own.disk_bytes for own in vectors) + max(own.scratch_bytes for own in vectors)
                estimates.append(Estimate(scratch_bytes=most))
        except GlottoscopeError as error:
            plan.errors[model.name] = str(error)
    failed = [model.name for model in models if model.name in plan.errors]
    for name in failed:
        click.echo(f"Error: {name}: {plan.errors[name]}", err=True)

    downloads = {name: size for cost in estimates for name, size in cost.downloads.items()}
    for files in plan.missing_data:
        sizes = [file.size or 0 for file in files.missing]
        downloads[files.name] = sum(sizes) if all(sizes) else 0
    if rows:
        click.echo(as_table(_COLUMNS, rows, null="-") + "\n")
    if loss := plan.would_lose([model.name for model in models]):
        click.echo(f"Nothing would be published. {loss}")
    elif rows or downloads or plan.due() == "warehouse":
        click.echo("The warehouse and the report would be built.")
    elif not failed:
        click.echo("The report would be written." if plan.due() else plan.held_back() or "Nothing to recompute.")
    _print_totals(project, estimates, downloads)
    return not failed


def _print_totals(project: Project, estimates: list[Estimate], downloads: dict[str, int]) -> None:
    listed = ", ".join(f"{name} ({size_text(size) if size else 'size unknown'})" for name, size in downloads.items())
    click.echo(f"Downloads: {listed or 'none'}")
    if estimates:
        free = project.workspace.free_bytes()
        kept, scratch = sum(own.disk_bytes for own in estimates), max(own.scratch_bytes for own in estimates)
        read, written = (
            sum(own.tokens_read for own in estimates),
            sum(own.tokens_written for own in estimates),
        )
        click.echo(f"Tokens: about {read:,} read and at most {written:,} written")
        if written:
            click.echo(f"A model that reasons writes up to {project.study.max_reasoning_tokens:,} more for each prompt")
        extra = f", and {size_text(scratch)} more while a step runs" if scratch else ""
        click.echo(f"Disk: about {size_text(kept) or '0 MB'} of model output{extra}; {size_text(free)} is free")


def _count(number: int) -> str | None:
    return f"{number:,}" if number else None


def size_text(n_bytes: int) -> str | None:
    if n_bytes >= 1e9:
        return f"{n_bytes / 1e9:.1f} GB"
    return f"{max(n_bytes / 1e6, 0.1):.1f} MB" if n_bytes else None
