"""The study and the stamps of its files, as tables."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from glottoscope.columns import BOOL, FLOAT, INT, MODEL, TEXT, Column, schema
from glottoscope.planning.analyses import ANALYSES, STEPS
from glottoscope.planning.plan import Plan
from glottoscope.steps.declaration import Lookup
from glottoscope.steps.inputs import NEEDS_WEIGHTS
from glottoscope.study import Model, Study
from glottoscope.warehouse import score_lookups
from glottoscope.workspace.layout import FORMAT_VERSION
from glottoscope.workspace.store import Stamp

Rows = list[dict[str, Any]]


def _models(plan: Plan, _: object) -> Rows:
    project = plan.project
    return [
        {
            "model": model.name,
            "source": _source(project.study, model),
            "revision": None if model.name in plan.errors else _revision(plan, model),
            "kind": None if model.name in plan.errors else project.inputs(model).kind,
            "is_untrained": model.untrained,
            "seed": model.seed if model.untrained else None,
            "baseline": model.baseline,
            "conditions": json.dumps(_conditions(plan, model), ensure_ascii=False),
            "tags": json.dumps(model.tags, ensure_ascii=False),
        }
        for model in project.study.models
    ]


def _conditions(plan: Plan, model: Model) -> dict[str, Any]:
    return model.condition_settings if model.name in plan.errors else plan.project.inputs(model).condition_settings


def _revision(plan: Plan, model: Model) -> str | None:
    return plan.project.inputs(model).identity["revision"] if model.source else model.revision


def _source(study: Study, model: Model) -> str:
    """Names a server by its model, never by its address. Servers are numbered where that name is not unique."""
    if model.endpoint is None:
        return model.source or ", ".join(map(str, model.answers or ()))
    name = model.endpoint.model
    urls = list(dict.fromkeys(own.endpoint.url for own in study.models if own.endpoint and own.endpoint.model == name))
    is_unique = len(urls) == 1 and all(own.hub != name for own in study.models)
    return name if is_unique else f"{name} (server {urls.index(model.endpoint.url) + 1})"


def _statuses(plan: Plan, _: object) -> Rows:
    study = plan.project.study
    return [own._asdict() | {"note": own.note and _without_addresses(own.note, study)} for own in plan.statuses]


def _without_addresses(note: str, study: Study) -> str:
    """A note can quote an error, which names the server's address for the user who has to mend it."""
    for url in {urlsplit(own.endpoint.url) for own in (*study.models, study.judge) if own and own.endpoint}:
        host = rf"(https?://)?\[?(?<![\w.-]){re.escape(url.hostname or url.netloc)}(?![\w-])\]?(:\d+)?(/\S*)?"
        note = re.sub(host, "the server", note, flags=re.I)
        if url.path not in ("", "/v1"):
            note = note.replace(url.path, "")
    return note


def _stamps(plan: Plan, _: object) -> Rows:
    project, corpora = plan.project, plan.corpora
    rows = [
        _stamp_row(None, key, stamp, stamp.inputs["files"]) | {"source": stamp.inputs["name"]}
        for key, stamp in corpora.items()
    ]
    analysis_of = {step.name: analysis for analysis in ANALYSES for step in analysis.steps}
    for (asset, name), stamp in plan.partitions.items():
        model = project.study.model(name)
        steps = analysis_of[asset].steps_for(project.inputs(model))
        hashes = {key: corpora[key].inputs["files"] for step in steps for key in step.corpora if key in corpora}
        if model.answers:
            hashes["answers"] = plan.partitions[steps[0].name, name].inputs.get("answers")
        if name in plan.not_possible:
            earlier = project.partitions(model).earlier_data(STEPS[asset], stamp)
            hashes |= {key: own.stamp.inputs["files"] for key, own in earlier.items()}
            if n_items := plan.n_not_possible(STEPS[asset], model):
                stamp = replace(stamp, left_out=stamp.left_out | {NEEDS_WEIGHTS: n_items})
        about = {"source": _source(project.study, model), "revision": _revision(plan, model)}
        rows.append(_stamp_row(name, asset, stamp, hashes) | about)
    return rows


def _stamp_row(model: str | None, asset: str, stamp: Stamp, hashes: dict[str, Any]) -> dict[str, Any]:
    documents = {
        "data_hashes": hashes,
        "settings": {key: value for key, value in stamp.inputs.items() if key not in ("files", "answers")},
        "versions": stamp.versions,
        "left_out": stamp.left_out,
        "details": stamp.details,
    }
    as_json = {name: json.dumps(document, ensure_ascii=False) for name, document in documents.items()}
    return vars(stamp) | {"model": model, "asset": asset} | as_json


def _build(plan: Plan, _: object) -> Rows:
    texts = [corpus for corpus in plan.project.corpora.values() if not corpus.format.is_lookup]
    row = {
        "format_version": FORMAT_VERSION,
        "glottoscope_version": version("glottoscope"),
        "fingerprint": plan.fingerprint,
        "built_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "uses_sample_data": any(corpus.files.origin == "starter" for corpus in texts),
    }
    return [row]


_SOURCE = Column(TEXT, "The hub id, folder, served model or answer files; or a data set's name.")
_REVISION = Column(TEXT, "The hub commit, the digest of the folder's files, or an endpoint's `revision`.")
_FORMAT = Column(INT, "The version of the storage format.")
LOOKUPS: tuple[Lookup[Plan], ...] = (
    Lookup(
        "thresholds",
        "The study's thresholds.",
        schema(threshold=Column(INT, "The fewest correct answers with which a prompt code is kept.")),
        lambda plan, _: [{"threshold": value} for value in sorted(set(plan.project.study.thresholds))],
    ),
    Lookup(
        "models",
        "The study's models.",
        schema(
            model=MODEL,
            source=_SOURCE,
            revision=_REVISION,
            kind=Column(TEXT, "What sort of model it is; null if its entry has a mistake."),
            is_untrained=Column(BOOL, "Whether its weights are random."),
            seed=Column(pa.int64(), "The seed of those weights."),
            baseline=Column(TEXT, "The `baseline` that the study gives it."),
            conditions=Column(TEXT, "How it is asked, as JSON."),
            tags=Column(TEXT, "The study's own labels for it, as JSON."),
        ),
        _models,
    ),
    Lookup(
        "statuses",
        "Whether each analysis of each model is in this build.",
        schema(
            model=MODEL,
            analysis=Column(TEXT, "The analysis's name."),
            status=Column(TEXT, "`published`, `not applicable`, `not possible` or `not current`."),
            note=Column(TEXT, "What to do about it."),
        ),
        _statuses,
    ),
    Lookup(
        "stamps",
        "What each partition and each corpus was made from.",
        schema(
            model=Column(TEXT, "The model's name; null for a corpus."),
            asset=Column(TEXT, "The step, or the corpus's key."),
            source=_SOURCE,
            revision=_REVISION,
            fingerprint=Column(TEXT, "The digest of its inputs."),
            data_hashes=Column(TEXT, "The SHA-256 of each input file, as JSON."),
            settings=Column(TEXT, "All that its rows depend on, as JSON."),
            versions=Column(TEXT, "The versions of the main libraries, as JSON."),
            left_out=Column(TEXT, "The items left out by reason, as JSON."),
            details=Column(TEXT, "What else was noted, as JSON."),
            created_at=Column(TEXT, "When it was made, in UTC."),
            format_version=_FORMAT,
            n_rows=Column(pa.int64(), "Rows stored."),
            seconds=Column(FLOAT, "How long it took."),
        ),
        _stamps,
    ),
    Lookup(
        "builds",
        "One row: this build.",
        schema(
            format_version=_FORMAT,
            glottoscope_version=Column(TEXT, "The Glottoscope that builds it."),
            fingerprint=Column(TEXT, "The digest of all that goes into it."),
            built_at=Column(pa.timestamp("us"), "When, in UTC."),
            uses_sample_data=Column(BOOL, "Whether any of the bundled sample is in it."),
        ),
        _build,
    ),
    *score_lookups.LOOKUPS,
)
