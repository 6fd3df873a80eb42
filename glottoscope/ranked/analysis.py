"""The step of the ranked analysis. It imports torch only when it runs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.ranked import schemas
from glottoscope.steps.declaration import Analysis, growing_step
from glottoscope.steps.growth_declaration import Growth, lone_pass
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

_BYTES_PER_QUESTION = 200


def _usable(inputs: Inputs, items: pa.Table, notes: Notes) -> pa.Table:
    from glottoscope.ranked.ranking import scorable_questions

    return scorable_questions(inputs.outline, items, notes)


def _rank(_: Task, model: "LoadedModel", items: pa.Table) -> Iterator[pa.Table]:
    from glottoscope.ranked.ranking import rank_choices

    return rank_choices(model, items)


def _check_names(inputs: Inputs) -> None:
    """Raises if a file's `dataset` column has a name whose verdicts would mix with those of another key."""
    corpus = inputs.corpora["ranked"]
    names = corpus.details().get("languages_read", {}).keys()
    for key in inputs.corpora.keys() & corpus.format.shares_tables_with:
        if taken := names & inputs.corpora[key].details().get("languages_read", {}).keys():
            raise GlottoscopeError(
                f"{inputs.study.path}: `{key}` and `ranked` both have a data set named {min(taken)}. Give one of "
                "them a name of its own, as in {path: ..., dataset: NAME}."
            )


CHOICE_RANKINGS = growing_step(
    "choice_rankings",
    "The model's log-probability of every choice of each ranked question.",
    schemas.CHOICE_RANKINGS,
    Growth(
        keys=("dataset", "prompt_code", "question_id", "language"),
        reads=("language", "prompt", "choices", "gold_index"),  # a translation model is told the language
        items=lambda rows: rows("ranked"),
        usable=_usable,
        model_pass=lone_pass(lambda task: task.load("causal"), _rank),
        bytes_per_item=lambda inputs: _BYTES_PER_QUESTION,
    ),
    corpora=("ranked",),
    check=_check_names,
)
RANKED = Analysis(
    "ranked",
    "Ranking choices",
    (CHOICE_RANKINGS,),
    kinds=("decoder", "encoder-decoder"),
    needs="the weights (`hub`) of a text decoder or an encoder-decoder",
)
