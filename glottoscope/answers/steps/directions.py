"""The step `directions`: each language's mean sentence vector less English's, over the sentences that both have."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.columns import INT, LAYER, TEXT, Column, schema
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
    n_sentences=Column(INT, "The sentences that the language shares with English."),
    vector=Column(pa.list_(pa.float32()), "The mean of their vectors, less that of their English translations."),
)


def paired_sentences(inputs: Inputs, notes: Notes) -> pa.Table:
    """Returns the sentences that the model can read and that have an English translation, and those translations."""
    texts = usable_texts(inputs, notes, ("sentences",))
    english = texts.filter(pc.equal(texts["language"], ORIGIN))
    paired = texts.filter(pc.is_in(texts["item_id"], english["item_id"]))
    if len(paired) == len(english):
        raise GlottoscopeError(
            f"{inputs.study.path}: {inputs.model.name} has `steer`, but {inputs.corpora['sentences'].dataset} gives no "
            "sentence both in English and in another language, and each direction starts from English. "
            "Add en to `languages`, or use `sentences` that have it."
        )
    notes.leave_out("sentence without an English translation", len(texts) - len(paired))
    return paired


def mean_differences(model: "LoadedModel", texts: pa.Table) -> pa.Table:
    """Turns paired sentences into the step's rows. It holds one sum for each language, however many sentences come."""
    from glottoscope.models.batching import default_budget, run_batches
    from glottoscope.models.states import pooled_states
    from glottoscope.models.tokens import encode

    encoded = encode(model.tokenizer, texts["text"].to_pylist(), model.start_ids, texts["language"].to_pylist())
    languages, language_of = np.unique(texts["language"].to_pylist(), return_inverse=True)
    items, item_of = np.unique(texts["item_id"].to_pylist(), return_inverse=True)
    has = np.zeros((len(languages), len(items)), bool)
    has[language_of, item_of] = True
    origin, counts = list(languages).index(ORIGIN), has.sum(axis=1)

    def forward(batch: list[int]) -> np.ndarray:
        ids, groups = [encoded[row].ids for row in batch], [[encoded[row].own] for row in batch]
        return pooled_states(model, ids, groups).numpy()

    sums = np.zeros(())  # shaped (layers, languages, width) from the first batch on
    for batch, vectors in run_batches([len(own.ids) for own in encoded], forward, default_budget(model), "Directions"):
        # A sentence counts for its own language, and an English one against each language that has it.
        is_own, is_english = np.arange(len(languages))[:, None] == language_of[batch], language_of[batch] == origin
        sums = sums + (is_own.astype(np.float32) - (has[:, item_of[batch]] & is_english)) @ vectors
    rows = [
        {"language": str(key), "layer": layer, "n_sentences": counts[at], "vector": sums[layer, at] / counts[at]}
        for layer in range(len(sums))
        for at, key in enumerate(languages)
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


def _compute(task: Task) -> Iterator[pa.Table]:
    texts = paired_sentences(task.inputs, task.notes)
    yield mean_differences(task.load(), texts)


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
