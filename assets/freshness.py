"""The check `is_current` shows in the UI what `--dry-run` shows."""

from collections.abc import Iterator, Sequence

import dagster as dg

from assets.reporting import clear_failures
from glottoscope.planning.analyses import ANALYSES
from glottoscope.planning.plan import NOT_APPLICABLE, Plan
from glottoscope.planning.project import Project
from glottoscope.steps.declaration import Analysis, Step

CHECK = "is_current"
_LISTED = 20


def freshness_checks(tables: Sequence[str]) -> dg.AssetChecksDefinition:
    assets = [*(step.name for analysis in ANALYSES for step in analysis.steps), *tables, "report"]
    description = "It was made from the study and the files as they are now."

    @dg.multi_asset_check(
        specs=[dg.AssetCheckSpec(CHECK, asset=name, description=description) for name in assets], can_subset=True
    )
    def freshness(
        context: dg.AssetCheckExecutionContext, project: dg.ResourceParam[Project]
    ) -> Iterator[dg.AssetCheckResult]:
        with clear_failures():
            for name, (is_current, why) in findings(Plan(project), tables).items():
                if dg.AssetCheckKey(dg.AssetKey(name), CHECK) in context.selected_asset_check_keys:
                    yield dg.AssetCheckResult(asset_key=name, check_name=CHECK, passed=is_current, description=why)

    return freshness


def findings(plan: Plan, tables: Sequence[str]) -> dict[str, tuple[bool, str]]:
    """Says for each asset whether it is current, and why not."""
    found = {step.name: _of_step(plan, analysis, step) for analysis in ANALYSES for step in analysis.steps}
    if plan.lagging:
        behind = _some([f"{status.model} ({status.analysis})" for status in plan.lagging])
        warehouse = False, f"Out of date. These are stale or missing: {behind}."
        if plan.would_drop:
            warehouse = False, f"{warehouse[1]} The last good warehouse stays until each has been made, or has failed."
    elif not plan.is_published:
        warehouse = False, "Out of date. The results, the study or the SQL have changed since the last build."
    else:
        warehouse = True, "Current."
    is_current, why = (False, "Out of date. It does not show the last build.") if plan.due() == "report" else warehouse
    report = is_current, " ".join([why, *plan.project.study.remarks])
    return found | dict.fromkeys(tables, warehouse) | {"report": report}


def _of_step(plan: Plan, analysis: Analysis, step: Step) -> tuple[bool, str]:
    project = plan.project
    if not analysis.is_chosen(project.study):
        return True, "Current. It is not among the study's `analyses`."
    statuses = {own.model: own.status for own in plan.statuses if own.analysis == analysis.name}
    stale = {model: own[step] for model, own in plan.work.items() if step in own}
    stale |= {model: error for model, error in plan.errors.items() if statuses[model] != NOT_APPLICABLE}
    if stale:
        return False, f"Out of date. {_some([f'{model}: {why}' for model, why in stale.items()], '; ')}"
    said = ["Current."]
    if others := [
        model.name
        for model in project.study.models
        if statuses[model.name] == NOT_APPLICABLE or step.lacked_by(project.inputs(model))
    ]:
        said.append(f"It does not apply to {_some(others)}.")
    if lost := [model for model, steps in plan.not_possible.items() if step in steps]:
        said.append(f"It is not possible for {_some(lost)}, whose weights are gone.")
    return True, " ".join(said)


def _some(items: Sequence[str], separator: str = ", ") -> str:
    """Lists the first items and counts the rest, since a series can have hundreds of checkpoints."""
    rest = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return separator.join(items[:_LISTED]) + rest
