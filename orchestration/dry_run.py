"""`glottoscope run --dry-run`. It writes nothing to the workspace."""

import shutil
from collections.abc import Sequence
from typing import Any

import click

from glottoscope.errors import GlottoscopeError
from glottoscope.study import Model
from glottoscope.warehouse.output import as_table
from glottoscope.warehouse.publication import plan_publication
from glottoscope.warehouse.report_file import is_report_current
from glottoscope.workspace.estimates import Estimate, estimate, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.steps import STEPS
from orchestration.dbt import sql_digest
from orchestration.logs import quieten_libraries

_COLUMNS = ("model", "asset", "why", "tokens read", "tokens written, at most", "disk")
_GLOTLID_BYTES = 1_700_000_000


def describe_run(project: Project, models: Sequence[Model]) -> bool:
    """Says whether every model could be planned."""
    quieten_libraries()
    sources = [corpus.source for corpus in project.corpora.values()]
    for corpus in project.corpora.values():
        if not corpus.source.missing:
            corpus.rows_digest()  # a bad file is the study's fault, not each model's

    rows: list[Sequence[Any]] = []
    estimates: list[Estimate] = []
    downloads: dict[str, int | None] = {}
    is_sound = True
    for model in models:
        try:
            sources += project.answer_sources(model)
            stale = project.stale_steps(model)
            for step in (step for step in project.steps(model) if step.name in stale):
                cost = estimate(project, step, model)
                estimates.append(cost)
                figures = (_count(cost.tokens_read), _count(cost.tokens_written), _size(cost.disk_bytes))
                rows.append((model.name, step.name, stale[step.name], *figures))
            downloads |= _model_downloads(project, model, stale)
        except GlottoscopeError as error:
            click.echo(f"Error: {model.name}: {error}", err=True)
            is_sound = False
    for source in (source for source in sources if source.missing):
        sizes = [file.size or 0 for file in source.missing]
        downloads[source.name] = sum(sizes) if all(sizes) else None

    if rows:
        click.echo(as_table(_COLUMNS, rows, null="-") + "\n")
    if rows or downloads or plan_publication(project, sql_digest()).is_due():
        click.echo("The warehouse and the report would be built.")
    elif is_sound:
        click.echo("Nothing to recompute." if is_report_current(project.workspace) else "The report would be written.")
    _print_totals(project, estimates, downloads)
    return is_sound


def _model_downloads(project: Project, model: Model, stale: dict[str, str]) -> dict[str, int | None]:
    study = project.study
    users = [model] if any("model" in STEPS[name].settings for name in stale) else []
    local = [own for own in (*users, study.judge if "verdicts" in stale else None) if own and own.hub]
    downloads: dict[str, int | None] = {
        str(own.hub): size for own in local if (size := weights_to_download(project.pin(own)))
    }
    if "response_languages" in stale and not model.answers and study.identifier.startswith("glotlid-v"):
        downloads[f"{study.identifier}, unless cached"] = _GLOTLID_BYTES
    return downloads


def _print_totals(project: Project, estimates: list[Estimate], downloads: dict[str, int | None]) -> None:
    listed = ", ".join(f"{name} ({_size(size) if size else 'size unknown'})" for name, size in downloads.items())
    click.echo(f"Downloads: {listed or 'none'}")
    if estimates:
        root = project.workspace.root
        free = shutil.disk_usage(next(folder for folder in (root, *root.parents) if folder.exists())).free
        kept, scratch = sum(own.disk_bytes for own in estimates), max(own.scratch_bytes for own in estimates)
        read, written = (
            sum(own.tokens_read for own in estimates),
            sum(own.tokens_written for own in estimates),
        )
        click.echo(f"Tokens: about {read:,} read and at most {written:,} written, less any answers already saved")
        if written:
            click.echo(f"A model that reasons writes up to {project.study.max_reasoning_tokens:,} more for each prompt")
        extra = f", and {_size(scratch)} more while probes train" if scratch else ""
        click.echo(f"Disk: about {_size(kept) or '0 MB'} of model output{extra}; {_size(free)} is free")


def _count(number: int) -> str | None:
    return f"{number:,}" if number else None


def _size(n_bytes: int) -> str | None:
    if n_bytes >= 1e9:
        return f"{n_bytes / 1e9:.1f} GB"
    return f"{max(n_bytes / 1e6, 0.1):.1f} MB" if n_bytes else None
