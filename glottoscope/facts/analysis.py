"""The steps of the facts analysis. Each imports torch only when it runs."""

from collections.abc import Iterator

import pyarrow as pa

from glottoscope.facts import schemas
from glottoscope.study import Model
from glottoscope.surface.schemas import SURFACE_CONTROLS
from glottoscope.workspace.declaration import Analysis, Estimate, Step
from glottoscope.workspace.estimates import size_of, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.task import Task

_BYTES_PER_FACT = 100


def _rank(task: Task) -> Iterator[pa.Table]:
    from glottoscope.facts.ranking import rank_facts

    is_masked = task.project.kind(task.model) == "masked"
    yield from rank_facts(task.load("masked" if is_masked else "causal"), task.rows("facts"), is_masked, task.notes)


def _estimate(project: Project, model: Model) -> Estimate:
    size = size_of(project, model, "facts")
    return Estimate(size.tokens, disk_bytes=size.items * _BYTES_PER_FACT, downloads=weights_to_download(project, model))


def _controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import fact_controls

    yield from fact_controls(task.rows("facts"), task.upstream(FACT_RANKINGS), task.encoder())


FACT_RANKINGS = Step(
    "fact_rankings",
    "The model's score for every candidate answer of each fact.",
    schemas.FACT_RANKINGS,
    _rank,
    settings=Project.weights,
    corpora=("facts",),
    estimate=_estimate,
)
CONTROLS = Step(
    "fact_controls",
    "How far apart the languages' facts are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    corpora=("facts",),
    upstream=(FACT_RANKINGS,),
)
FACTS = Analysis(
    "facts",
    "Ranking facts",
    (FACT_RANKINGS, CONTROLS),
    kinds=("decoder", "masked"),
    needs="a text decoder, or an encoder with its masked-word head",
)
