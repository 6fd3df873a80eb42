"""The step `directions`: each language's mean sentence vector less English's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from glottoscope.columns import LAYER, TEXT, Column, schema
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.steps.declaration import Estimate, Step
from glottoscope.steps.estimates import size_of, vector_bytes, weights_to_download
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.study.steering import ORIGIN
from glottoscope.vectors.text_pass import usable_texts

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

_SCHEMA = schema(
    language=Column(TEXT, "The language's key."),
    layer=LAYER,
    vector=Column(pa.list_(pa.float32()), "The mean of its sentences' vectors, less the same for English."),
)


def sentences_with_english(inputs: Inputs, notes: Notes) -> pa.Table:
    """Returns the sentences that `embeddings` would have, which are the same ones in every language."""
    texts = usable_texts(inputs, notes, ("sentences",))
    if ORIGIN not in texts["language"].unique().to_pylist():
        raise GlottoscopeError(
            f"{inputs.study.path}: {inputs.model.name} has `steer`, but {inputs.corpora['sentences'].dataset} gives no "
            "English sentences, and each direction starts from English. "
            "Add en to `languages`, or use `sentences` that have it."
        )
    return texts


def _mean_vectors(model: "LoadedModel", texts: pa.Table) -> dict[str, np.ndarray]:
    """Returns each language's mean sentence vector, shaped (layers + 1, width). No sentence's own vector is kept."""
    from glottoscope.models.batching import default_budget, run_batches
    from glottoscope.models.states import pooled_states
    from glottoscope.models.tokens import encode

    languages = texts["language"].to_pylist()
    encoded = encode(model.tokenizer, texts["text"].to_pylist(), model.start_ids, languages)

    def forward(batch: list[int]) -> np.ndarray:
        ids, groups = [encoded[row].ids for row in batch], [[encoded[row].own] for row in batch]
        return pooled_states(model, ids, groups).numpy()

    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(1))
    for batch, vectors in run_batches([len(own.ids) for own in encoded], forward, default_budget(model), "Directions"):
        for at, row in enumerate(batch):
            sums[languages[row]] = sums[languages[row]] + vectors[:, at]
    return {language: sums[language] / count for language, count in Counter(languages).items()}


def _compute(task: Task) -> Iterator[pa.Table]:
    texts = sentences_with_english(task.inputs, task.notes)
    means = _mean_vectors(task.load(), texts)
    rows = [
        {"language": language, "layer": layer, "vector": vector}
        for language in sorted(means)
        for layer, vector in enumerate((means[language] - means[ORIGIN]).astype(np.float32))
    ]
    yield pa.Table.from_pylist(rows, _SCHEMA)


def _estimate(inputs: Inputs) -> Estimate:
    disk_bytes = size_of(inputs, "sentences", most=1).items * vector_bytes(inputs)
    return Estimate(size_of(inputs, "sentences").tokens, 0, disk_bytes, downloads=weights_to_download(inputs))


DIRECTIONS = Step(
    "directions",
    "For a steered model, each language's mean sentence vector less English's, at every layer.",
    _SCHEMA,
    _compute,
    settings=Inputs.weights,
    corpora=("sentences",),
    estimate=_estimate,
    why_not=lambda inputs: None if inputs.model.steer else "Only a model with `steer` needs them.",
)
