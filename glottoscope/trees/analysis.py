"""The steps of the tree analysis. Each imports torch and numba only when it runs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from glottoscope.notes import Notes
from glottoscope.steps.declaration import Analysis, Step, growing_step
from glottoscope.steps.growth_declaration import Growth, lone_pass
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.surface.schemas import SURFACE_CONTROLS
from glottoscope.trees import schemas

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

_BYTES_PER_TREE = 150


def _usable(inputs: Inputs, items: pa.Table, notes: Notes) -> pa.Table:
    from glottoscope.trees.induction import usable_sentences

    return usable_sentences(inputs.outline, items, notes)


def _induce(_task: Task, model: "LoadedModel", items: pa.Table) -> Iterator[pa.Table]:
    from glottoscope.trees.induction import induce_trees

    return induce_trees(model, items, Notes())


def _compare(task: Task) -> Iterator[pa.Table]:
    from glottoscope.trees.comparison import compare_trees

    yield compare_trees(task.upstream[INDUCED_TREES.name], task.rows("treebanks"), task.notes)


def _controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import tree_controls

    yield from tree_controls(task.rows("treebanks"), task.upstream[INDUCED_TREES.name], task.encoder())


INDUCED_TREES = growing_step(
    "induced_trees",
    "The tree that each layer's attention and hidden states suggest for each sentence, with its gaps.",
    schemas.INDUCED_TREES,
    Growth(
        keys=("language", "sentence_id"),
        reads=("language", "text", "starts", "ends"),
        items=lambda rows: rows("treebanks"),
        usable=_usable,
        model_pass=lone_pass(lambda task: task.load(eager=True), _induce),
        bytes_per_item=lambda inputs: 2 * inputs.pin.facts.n_layers * _BYTES_PER_TREE,
    ),
    corpora=("treebanks",),
    columns=("language", "sentence_id", "text", "starts", "ends", "heads", "gold_tree"),
)
TREE_COMPARISONS = Step(
    "tree_comparisons",
    "Edit distances from the induced trees to every language's gold trees, with baselines.",
    schemas.TREE_COMPARISONS,
    _compare,
    code=("glottoscope.trees.comparison",),
    corpora=("treebanks",),
    upstream=(INDUCED_TREES,),
)
CONTROLS = Step(
    "tree_controls",
    "How far apart the languages' treebank sentences are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    code=("glottoscope.surface.texts",),
    tokenises=True,
    corpora=("treebanks",),
    upstream=(INDUCED_TREES,),
)
TREES = Analysis("trees", "Inducing trees", (INDUCED_TREES, TREE_COMPARISONS, CONTROLS))
