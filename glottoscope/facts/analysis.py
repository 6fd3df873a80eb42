"""The steps of the facts analysis. Each imports torch only when it runs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from glottoscope.facts import schemas
from glottoscope.notes import Notes
from glottoscope.steps.declaration import Analysis, Step, growing_step
from glottoscope.steps.growth_declaration import Growth, lone_pass
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.surface.schemas import SURFACE_CONTROLS

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

_BYTES_PER_FACT = 100


def _is_masked(inputs: Inputs) -> bool:
    return inputs.kind == "masked"


def _usable(inputs: Inputs, items: pa.Table, notes: Notes) -> pa.Table:
    from glottoscope.facts.ranking import scorable_facts

    return scorable_facts(inputs.outline, items, _is_masked(inputs), notes)


def _load(task: Task) -> "LoadedModel":
    return task.load("masked" if _is_masked(task.inputs) else "causal")


def _rank(task: Task, model: "LoadedModel", items: pa.Table) -> Iterator[pa.Table]:
    from glottoscope.facts.ranking import rank_facts

    return rank_facts(model, items, _is_masked(task.inputs), Notes())


def _controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import fact_controls

    yield from fact_controls(task.rows("facts"), task.upstream[FACT_RANKINGS.name], task.encoder())


FACT_RANKINGS = growing_step(
    "fact_rankings",
    "The model's score for every candidate answer of each fact.",
    schemas.FACT_RANKINGS,
    Growth(
        keys=("dataset", "prompt_code", "question_id", "language"),
        reads=("prompt", "candidates", "gold_index"),
        items=lambda rows: rows("facts"),
        usable=_usable,
        model_pass=lone_pass(_load, _rank),
        bytes_per_item=lambda inputs: _BYTES_PER_FACT,
    ),
    corpora=("facts",),
)
CONTROLS = Step(
    "fact_controls",
    "How far apart the languages' facts are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    code=("glottoscope.surface.texts",),
    tokenises=True,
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
