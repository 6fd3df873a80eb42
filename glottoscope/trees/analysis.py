"""The steps of the tree analysis. Each imports torch and numba only when it runs."""

from collections.abc import Iterator

import pyarrow as pa

from glottoscope.study import Model
from glottoscope.surface.schemas import SURFACE_CONTROLS
from glottoscope.trees import schemas
from glottoscope.workspace.declaration import Analysis, Estimate, Step
from glottoscope.workspace.estimates import size_of, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.task import Task

_BYTES_PER_TREE = 150


def _induce(task: Task) -> Iterator[pa.Table]:
    from glottoscope.trees.induction import induce_trees

    yield from induce_trees(task.load(eager=True), task.rows("treebanks"), task.notes)


def _estimate(project: Project, model: Model) -> Estimate:
    size = size_of(project, model, "treebanks")
    n_trees = size.items * 2 * project.pin(model).facts.n_layers
    return Estimate(size.tokens, disk_bytes=n_trees * _BYTES_PER_TREE, downloads=weights_to_download(project, model))


def _compare(task: Task) -> Iterator[pa.Table]:
    from glottoscope.trees.comparison import compare_trees

    yield compare_trees(task.upstream(INDUCED_TREES), task.rows("treebanks"), task.notes)


def _controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import tree_controls

    yield from tree_controls(task.rows("treebanks"), task.upstream(INDUCED_TREES), task.encoder())


INDUCED_TREES = Step(
    "induced_trees",
    "The tree that each layer's attention and hidden states suggest for each sentence, with its gaps.",
    schemas.INDUCED_TREES,
    _induce,
    settings=Project.weights,
    corpora=("treebanks",),
    columns=("language", "sentence_id", "text", "starts", "ends", "heads", "gold_tree"),
    estimate=_estimate,
)
TREE_COMPARISONS = Step(
    "tree_comparisons",
    "Edit distances from the induced trees to every language's gold trees, with baselines.",
    schemas.TREE_COMPARISONS,
    _compare,
    version=2,
    corpora=("treebanks",),
    upstream=(INDUCED_TREES,),
)
CONTROLS = Step(
    "tree_controls",
    "How far apart the languages' treebank sentences are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    corpora=("treebanks",),
    upstream=(INDUCED_TREES,),
)
TREES = Analysis("trees", "Inducing trees", (INDUCED_TREES, TREE_COMPARISONS, CONTROLS))
