"""The steps of the similarity analysis. Each imports torch only when it runs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from glottoscope.notes import Notes
from glottoscope.similarity import schemas
from glottoscope.study import Model
from glottoscope.surface.schemas import SURFACE_CONTROLS
from glottoscope.workspace.declaration import Analysis, Step
from glottoscope.workspace.estimates import vector_bytes
from glottoscope.workspace.growth import Growth, Rows, growing_step
from glottoscope.workspace.project import Project
from glottoscope.workspace.reuse import ALIKE, DIGEST
from glottoscope.workspace.row_sets import split_by
from glottoscope.workspace.task import Task

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

_UNITS = {"words": "word", "sentences": "sentence"}  # by corpus


def _items(rows: Rows) -> pa.Table:
    corpora = {unit: rows(key) for key, unit in _UNITS.items()}
    return pa.concat_tables(own.append_column("unit", pa.repeat(unit, len(own))) for unit, own in corpora.items())


def _usable(_project: Project, _model: Model, outline: "LoadedModel", items: pa.Table, notes: Notes) -> pa.Table:
    """Texts with the same subwords must tie exactly, however many runs lie between them."""
    from glottoscope.similarity.embeddings import readable_texts

    usable = []
    for texts in split_by(items, ("unit",)):
        kept, firsts = readable_texts(outline, texts["unit"][0].as_py(), texts, notes)
        usable.append(kept.append_column(ALIKE, texts[DIGEST].take(firsts)))
    return pa.concat_tables(usable)


def _embed(_task: Task, model: "LoadedModel", items: pa.Table) -> Iterator[pa.Table]:
    from glottoscope.similarity.embeddings import embed

    for texts in split_by(items, ("unit",)):
        yield from embed(model, texts["unit"][0].as_py(), texts, Notes())


def _compare(task: Task) -> Iterator[pa.Table]:
    import torch

    from glottoscope.models.loading import best_device
    from glottoscope.similarity.comparison import pair_similarities

    gpus = task.claim(task.model, with_weights=False).gpus
    device = torch.device("cuda", gpus[0]) if gpus else torch.device(best_device())
    task.notes.details |= {"device": device.type, "dtype": "float32"}
    yield from pair_similarities(task.upstream(EMBEDDINGS), device)


def _controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import similarity_controls

    encode = task.encoder()
    for key, unit in _UNITS.items():
        yield from similarity_controls(unit, task.rows(key), task.upstream(EMBEDDINGS), encode)


EMBEDDINGS = growing_step(
    "embeddings",
    "The mean hidden state of each word and sentence, at every layer.",
    schemas.EMBEDDINGS,
    Growth(
        keys=("unit", "language", "item_id"),
        reads=("unit", "text"),
        items=_items,
        usable=_usable,
        load=Task.load,
        run=_embed,
        bytes_per_item=vector_bytes,
        row_groups_by=("unit", "layer"),
    ),
    corpora=tuple(_UNITS),
)
PAIR_SIMILARITIES = Step(
    "pair_similarities",
    "Cosine, centred cosine and retrieval for each pair of languages and layer.",
    schemas.PAIR_SIMILARITIES,
    _compare,
    code=("glottoscope.similarity.comparison",),
    upstream=(EMBEDDINGS,),
)
CONTROLS = Step(
    "similarity_controls",
    "How far apart the languages' words and sentences are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    code=("glottoscope.surface.texts",),
    corpora=tuple(_UNITS),
    upstream=(EMBEDDINGS,),
)
SIMILARITY = Analysis("similarity", "Comparing word and sentence vectors", (EMBEDDINGS, PAIR_SIMILARITIES, CONTROLS))
