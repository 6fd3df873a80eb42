"""One vector per word or sentence and layer (structure paper, 3.1)."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.batching import default_budget, run_batches
from glottoscope.models.loading import LoadedModel
from glottoscope.models.states import pooled_states
from glottoscope.models.tokens import Encoded, encode
from glottoscope.notes import Notes
from glottoscope.similarity.schemas import EMBEDDINGS

_CHUNK_BYTES = 48 * 1024**2


def embed(
    model: LoadedModel, unit: str, texts: pa.Table, notes: Notes, budget: int | None = None
) -> Iterator[pa.Table]:
    """Yields tables that each hold one layer, so that a Parquet reader can fetch a layer without the others.

    Texts with the same subwords run once, and so get exactly the same vector.
    """
    rows_of = _distinct_texts(model, unit, texts, notes)
    distinct = list(rows_of)

    def forward(batch: list[int]) -> torch.Tensor:
        return pooled_states(model, [distinct[i].ids for i in batch], [[distinct[i].own] for i in batch])

    rows: list[int] = []
    vectors: list[np.ndarray] = []
    lengths = [len(text.ids) for text in distinct]
    for batch, pooled in run_batches(lengths, forward, budget or default_budget(model), f"Embedding {unit}s"):
        rows += [row for index in batch for row in rows_of[distinct[index]]]
        vectors.append(np.repeat(pooled.numpy(), [len(rows_of[distinct[index]]) for index in batch], axis=1))
        if sum(chunk.nbytes for chunk in vectors) >= _CHUNK_BYTES:
            yield from _by_layer(unit, texts.take(rows), vectors)
            rows, vectors = [], []
    if rows:
        yield from _by_layer(unit, texts.take(rows), vectors)


def readable_texts(model: LoadedModel, unit: str, texts: pa.Table, notes: Notes) -> tuple[pa.Table, list[int]]:
    """The rows that the model can read, and for each the number of the first with the same subwords."""
    first_of = {row: rows[0] for rows in _distinct_texts(model, unit, texts, notes).values() for row in rows}
    return texts.take(sorted(first_of)), [first_of[row] for row in sorted(first_of)]


def _distinct_texts(model: LoadedModel, unit: str, texts: pa.Table, notes: Notes) -> dict[Encoded, list[int]]:
    """Each tokenised text with the rows that have it."""
    tokenised = encode(model.tokenizer, texts["text"].to_pylist(), model.start_ids)

    # A sentence is left out in every language, so that all pairs are measured on the same text.
    units = texts["item_id"].to_pylist() if unit == "sentence" else list(range(len(texts)))
    limit = model.max_tokens
    too_long = {units[row] for row, text in enumerate(tokenised) if len(text.ids) > limit}
    empty = {units[row] for row, text in enumerate(tokenised) if not text.own} - too_long
    notes.leave_out(f"{unit} longer than the model's context", len(too_long))
    notes.leave_out(f"{unit} for which the tokenizer gives no subword", len(empty))

    rows_of = defaultdict(list)
    for row, text in enumerate(tokenised):
        if units[row] not in too_long and units[row] not in empty:
            rows_of[text].append(row)
    if not rows_of:
        raise GlottoscopeError(f"No {unit} fits the model's context of {limit} tokens. Use shorter texts.")
    return rows_of


def _by_layer(unit: str, keys: pa.Table, chunks: list[np.ndarray]) -> Iterator[pa.Table]:
    n_layers, _, width = chunks[0].shape
    offsets = pa.array(np.arange(len(keys) + 1, dtype=np.int32) * width)
    for layer in range(n_layers):
        values = np.concatenate([chunk[layer] for chunk in chunks]).ravel()
        columns = {
            "unit": pa.repeat(unit, len(keys)),
            "language": keys["language"],
            "item_id": keys["item_id"],
            "layer": np.full(len(keys), layer, np.int32),
            "vector": pa.ListArray.from_arrays(offsets, values),
        }
        yield pa.table(columns, EMBEDDINGS)
