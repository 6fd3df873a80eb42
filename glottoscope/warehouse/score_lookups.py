"""The study's baselines and requirements, as tables."""

from collections.abc import Hashable, Iterator

import pyarrow as pa

from glottoscope.columns import BOOL, FLOAT, INT, MODEL, TEXT, Column, schema
from glottoscope.languages import code_script, find_language, script_key, variant
from glottoscope.planning.plan import NOT_APPLICABLE, NOT_CURRENT, NOT_POSSIBLE, Plan
from glottoscope.steps.declaration import Lookup
from glottoscope.study import Model
from glottoscope.study.requirements import METRICS, Requirement
from glottoscope.warehouse.rows import Row, grouped
from glottoscope.warehouse.series import checkpoints
from glottoscope.workspace.digests import digest


def _checkpoints(plan: Plan, _: object) -> list[Row]:
    return checkpoints({model.name: model.tags for model in plan.project.study.models})


def _baselines(plan: Plan, _: object) -> list[Row]:
    """Returns each model's baseline. The defaults that depend on who has a data set are left to int_comparisons."""
    # Steered entries come last, so that none is the default baseline of a plain one.
    models = sorted(plan.project.study.models, key=lambda model: "steer" in model.condition_settings)
    weights = {model.name: _weights(plan, model) for model in models}
    in_series = {model.name for model in models if model.tags.get("series") is not None}
    places = {row["model"]: row for row in _checkpoints(plan, None) if row["model"] in in_series}
    first_steps = {
        series: min(row["step"] for row in own) for series, own in grouped([*places.values()], "series").items()
    }
    rows = []
    for position, model in enumerate(models):
        place = places.get(model.name, {})
        alike = [other for other in models if weights[other.name] == weights[model.name]]
        is_later = bool(place) and place["step"] > first_steps[place["series"]]
        candidates = [model.baseline, _plain_entry(model, alike), None if is_later else alike[0].name]  # by precedence
        baseline = next((name for name in candidates if name not in (None, model.name)), None)
        rows.append(place | {"model": model.name, "position": position, "baseline": baseline})
    return rows


def _plain_entry(model: Model, alike: list[Model]) -> str | None:
    """Returns the entry that differs from a steered one only in not being steered."""
    settings = model.condition_settings
    if settings.pop("steer", None) is None:
        return None
    return next((other.name for other in alike if other.condition_settings == settings), None)


def _weights(plan: Plan, model: Model) -> Hashable:
    """Returns what two entries have in common if they are one model, asked in two ways."""
    if model.endpoint:
        return model.endpoint.url, model.endpoint.model
    if model.hub and model.name not in plan.errors:
        identity = plan.project.inputs(model).identity
        return digest([identity.get(name) for name in ("hub", "revision", "base", "untrained_seed")])
    return model.name


def _required_scores(plan: Plan, _: object) -> list[Row]:
    requirements = enumerate(plan.project.study.require, 1)
    return [{"requirement": number} | row for number, own in requirements for row in _required_by(plan, own)]


def _required_by(plan: Plan, requirement: Requirement) -> Iterator[Row]:
    analyses = METRICS[requirement.metric].analyses
    study = plan.project.study
    # A series stands for its checkpoints, and a checkpoint that has not been saved yet is missing.
    named = ([own.name for own in study.named(name, or_none=True)] or [name] for name in requirement.models or ())
    for model in dict.fromkeys([name for names in named for name in names] or (own.name for own in study.models)):
        statuses = {own.status for own in plan.statuses if own.model == model and own.analysis in analyses}
        for code in requirement.languages or [None]:
            yield requirement.model_dump(include={"metric", "dataset", "at_least", "at_most"}) | {
                "model": model,
                "language": code and script_key(code),
                "with_named_script": _with_named_script(code) if code else None,
                "is_behind": NOT_CURRENT in statuses,
                "lacks_weights": NOT_POSSIBLE in statuses,
                "can_have_metric": statuses != {NOT_APPLICABLE},
            }


def _with_named_script(code: str) -> str | None:
    script = code_script(code) if any(variant(code)) else None
    return script and f"{find_language(code)}-{script}"


_METRIC = Column(TEXT, "The metric's name.")
_STEP = Column(FLOAT, "Its tag `step`.")
LOOKUPS: tuple[Lookup[Plan], ...] = (
    Lookup(
        "metrics",
        "The metrics of `language_scores`.",
        schema(
            metric=_METRIC,
            analyses=Column(pa.list_(TEXT), "The analyses that can give it."),
            is_lower_better=Column(BOOL, "Whether a lower value is the better one."),
        ),
        lambda plan, _: [{"metric": name} | metric._asdict() for name, metric in METRICS.items()],
    ),
    Lookup(
        "checkpoints",
        "The models that have a place in a series.",
        schema(model=MODEL, series=Column(TEXT, "Its tag `series`, or else its other tags."), step=_STEP),
        _checkpoints,
    ),
    Lookup(
        "baselines",
        "What each model is set against.",
        schema(
            model=MODEL,
            position=Column(INT, "Its place in the study, from 0, with the steered entries last."),
            baseline=Column(TEXT, "Its `baseline`, else a default among the entries of its weights or served model."),
            series=Column(TEXT, "Its tag `series`, if it is in `checkpoints`."),
            step=_STEP,
        ),
        _baselines,
    ),
    Lookup(
        "required_scores",
        "The study's requirements, with a row for each of their models and named languages.",
        schema(
            requirement=Column(INT, "Its place under `require`, from 1."),
            model=MODEL,
            metric=_METRIC,
            dataset=Column(TEXT, "The data set; null for all."),
            language=Column(TEXT, "The language's key, with its script if that is unusual; null for all."),
            with_named_script=Column(
                TEXT, "The key with its script, usual or not, if the study names one or a region."
            ),
            at_least=Column(FLOAT, "The lowest value that passes."),
            at_most=Column(FLOAT, "The highest value that passes."),
            is_behind=Column(BOOL, "Whether an analysis of the model that can give the metric is not current."),
            lacks_weights=Column(BOOL, "Whether such an analysis would need weights that are gone."),
            can_have_metric=Column(BOOL, "Whether any such analysis applies to the model."),
        ),
        _required_scores,
    ),
)
