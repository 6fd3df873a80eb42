"""The steps of the similarity analysis. Each imports torch only when it runs."""

from collections.abc import Iterator

import pyarrow as pa

from glottoscope.similarity import schemas
from glottoscope.study import Model
from glottoscope.surface.schemas import SURFACE_CONTROLS
from glottoscope.workspace.declaration import Analysis, Estimate, Step
from glottoscope.workspace.estimates import size_of, vector_bytes, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.task import Task

_UNITS = {"words": "word", "sentences": "sentence"}  # by corpus


def _embed(task: Task) -> Iterator[pa.Table]:
    from glottoscope.similarity.embeddings import embed

    model = task.load()
    for key, unit in _UNITS.items():
        if texts := task.rows(key):
            yield from embed(model, unit, texts, task.notes)


def _estimate(project: Project, model: Model) -> Estimate:
    size, downloads = size_of(project, model, *_UNITS), weights_to_download(project, model)
    return Estimate(size.tokens, disk_bytes=size.items * vector_bytes(project, model), downloads=downloads)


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


EMBEDDINGS = Step(
    "embeddings",
    "The mean hidden state of each word and sentence, at every layer.",
    schemas.EMBEDDINGS,
    _embed,
    settings=Project.weights,
    corpora=tuple(_UNITS),
    estimate=_estimate,
)
PAIR_SIMILARITIES = Step(
    "pair_similarities",
    "Cosine, centred cosine and retrieval for each pair of languages and layer.",
    schemas.PAIR_SIMILARITIES,
    _compare,
    upstream=(EMBEDDINGS,),
)
CONTROLS = Step(
    "similarity_controls",
    "How far apart the languages' words and sentences are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    corpora=tuple(_UNITS),
    upstream=(EMBEDDINGS,),
)
SIMILARITY = Analysis("similarity", "Comparing word and sentence vectors", (EMBEDDINGS, PAIR_SIMILARITIES, CONTROLS))
