"""The steps of the similarity analysis. Each imports torch only when it runs."""

import math
from collections.abc import Iterator

import pyarrow as pa

from glottoscope.notes import Notes
from glottoscope.similarity import schemas
from glottoscope.similarity.outputs import MEANS
from glottoscope.steps.declaration import Analysis, Estimate, Step, growing_step
from glottoscope.steps.estimates import n_languages, vector_bytes
from glottoscope.steps.growth_declaration import Growth
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.surface.schemas import SURFACE_CONTROLS
from glottoscope.vectors.text_pass import READS, TEXT_PASS, UNITS, texts_of, usable_texts

_BYTES_PER_PAIR = 16


def _compare(task: Task) -> Iterator[pa.Table]:
    import torch

    from glottoscope.models.loading import best_device
    from glottoscope.similarity.comparison import pair_similarities

    gpus = task.claim(task.inputs, with_weights=False).gpus
    device = torch.device("cuda", gpus[0]) if gpus else torch.device(best_device())
    task.notes.details |= {"device": device.type, "dtype": "float32"}
    yield from pair_similarities(task.upstream[EMBEDDINGS.name], device)


def _estimate_pairs(inputs: Inputs) -> Estimate:
    n_pairs = sum(math.comb(n_languages(inputs, key), 2) for key in UNITS)
    return Estimate(disk_bytes=n_pairs * (inputs.pin.facts.n_layers + 1) * _BYTES_PER_PAIR)


def _controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import similarity_controls
    from glottoscope.vectors.reading import encoder_of

    encode = encoder_of(usable_texts(task.inputs, Notes()))
    for key, unit in UNITS.items():
        yield from similarity_controls(unit, task.rows(key), task.upstream[EMBEDDINGS.name], encode)


EMBEDDINGS = growing_step(
    "embeddings",
    "The mean hidden state of each word and sentence, at every layer.",
    schemas.EMBEDDINGS,
    Growth(
        keys=("unit", "language", "item_id"),
        reads=READS,
        items=texts_of,
        usable=lambda inputs, _, notes: usable_texts(inputs, notes),
        model_pass=TEXT_PASS,
        output=MEANS,
        bytes_per_item=vector_bytes,
        row_groups_by=("unit", "layer"),
    ),
    corpora=tuple(UNITS),
    holds_vectors=True,
)
PAIR_SIMILARITIES = Step(
    "pair_similarities",
    "Cosine, centred cosine and retrieval for each pair of languages and layer.",
    schemas.PAIR_SIMILARITIES,
    _compare,
    code=("glottoscope.similarity.comparison",),
    upstream=(EMBEDDINGS,),
    estimate=_estimate_pairs,
)
CONTROLS = Step(
    "similarity_controls",
    "How far apart the languages' words and sentences are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    code=("glottoscope.surface.texts",),
    tokenises=True,
    corpora=tuple(UNITS),
    upstream=(EMBEDDINGS,),
)
SIMILARITY = Analysis("similarity", "Comparing word and sentence vectors", (EMBEDDINGS, PAIR_SIMILARITIES, CONTROLS))
