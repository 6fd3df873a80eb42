"""`run` and `run --dry-run` say whose weights are gone, and what is not possible without them."""

from collections import defaultdict

from glottoscope.planning.plan import UNCHECKED, Plan

_MAX_NAMES = 6


def describe_lost_weights(plan: Plan) -> list[str]:
    """Returns the lines to print. Models that lack the same share a line."""
    if not (names := list(plan.not_possible)):
        return []
    project, lacking = plan.project, defaultdict(list)
    for name, steps in plan.not_possible.items():
        model = project.study.model(name)
        counts = {step.name: plan.n_not_possible(step, model) for step in project.partitions(model).steps}
        work = [step.name for step in steps if project.partitions(model).runs_model(step)]
        work = work or [step.name for step in steps]
        work += [f"{count:,} {'item' if count == 1 else 'items'} of {step}" for step, count in counts.items() if count]
        if work:
            lacking[", ".join(work)].append(name)
    folders = _some([str(project.inputs(project.study.model(name)).pin.gone) for name in names])
    lines = [f"{_some(names)}: the weights are gone ({folders}). The results are kept."]
    for what, own in lacking.items():
        who = f"{len(own)} models ({_some(own)})" if len(own) > 1 else own[0]
        lines.append(f"Not possible without the weights, for {who}: {what}.")
    if old := [name for name in names if not project.inputs(project.study.model(name)).pin.has_tokenizer]:
        lines.append(f"{_some(old)}: {UNCHECKED}")
    if forced := [name for name in names if name in project.forced]:
        lines.append(f"Not possible without the weights: forcing {_some(forced)}.")
    return lines


def _some(names: list[str]) -> str:
    return ", ".join(names if len(names) <= _MAX_NAMES else [*names[:2], f"{len(names) - 3} more", names[-1]])
