"""One vector per word or sentence and layer (structure paper, 3.1)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.batching import default_budget, run_batches
from glottoscope.models.loading import LoadedModel
from glottoscope.models.losses import with_bits, without_logits
from glottoscope.models.states import weighted_states
from glottoscope.models.tokens import Encoded, encode
from glottoscope.notes import Notes
from glottoscope.row_sets import in_chunks, split_by
from glottoscope.similarity.schemas import EMBEDDINGS


@dataclass(frozen=True)
class Reading:
    """What the model made of some texts."""

    unit: str
    texts: pa.Table
    vectors: np.ndarray  # (layers, texts, poolings, width): the mean, and if asked for the weighted mean
    bits: np.ndarray  # (texts,); 0 unless asked for

    def mean_rows(self) -> pa.Table:
        return self._rows(0)

    def weighted_rows(self) -> pa.Table:
        return self._rows(1)

    def loss_rows(self) -> pa.Table:
        sizes = {"bits": self.bits, "n_bytes": pc.binary_length(self.texts["text"])}
        return pa.table({name: self.texts[name] for name in ("language", "item_id")} | sizes)

    def _rows(self, pooling: int) -> pa.Table:
        n_layers, n_texts, _, width = self.vectors.shape
        keys = self.texts.select(["language", "item_id"]).take(np.tile(np.arange(n_texts), n_layers))
        offsets = pa.array(np.arange(len(keys) + 1, dtype=np.int32) * width)
        columns = {
            "unit": pa.repeat(self.unit, len(keys)),
            "language": keys["language"],
            "item_id": keys["item_id"],
            "layer": np.repeat(np.arange(n_layers, dtype=np.int32), n_texts),
            "vector": pa.ListArray.from_arrays(offsets, self.vectors[:, :, pooling].ravel()),
        }
        return pa.table(columns, EMBEDDINGS)


def read_texts(
    model: LoadedModel,
    unit: str,
    texts: pa.Table,
    notes: Notes,
    with_weighted: bool = False,
    with_losses: bool = False,
    budget: int | None = None,
) -> Iterator[Reading]:
    """Texts with the same subwords run once, and so get exactly the same values. Losses need the model's head.

    The weighted mean is MEXA's (Kargaran et al. 2024): the t-th token counts t times, the tokenizer's own special
    tokens included and a start token that we add not.
    """
    rows_of = _distinct_texts(model, unit, texts, notes)
    distinct, n_added = list(rows_of), len(model.start_ids)

    def forward(batch: list[int]) -> tuple[np.ndarray, np.ndarray]:
        own = [distinct[index] for index in batch]
        weights = np.zeros((len(own), 1 + with_weighted, max(len(text.ids) for text in own)), np.float32)
        for row, text in zip(weights, own, strict=True):
            row[0, list(text.own)] = 1
            row[1:, n_added : len(text.ids)] = np.arange(1, len(text.ids) - n_added + 1)
        shares = torch.from_numpy(weights / weights.sum(axis=2, keepdims=True))
        run = partial(weighted_states, model, [text.ids for text in own], shares)
        if with_losses:
            pooled, bits = with_bits(model, own, run)
            return pooled.numpy(), bits
        with without_logits(model):
            return run().numpy(), np.zeros(len(own))

    lengths = [len(text.ids) for text in distinct]
    for batch, (pooled, bits) in run_batches(lengths, forward, budget or default_budget(model), f"Embedding {unit}s"):
        rows = [rows_of[distinct[index]] for index in batch]
        copies = list(map(len, rows))
        yield Reading(unit, texts.take(list(chain(*rows))), np.repeat(pooled, copies, axis=1), np.repeat(bits, copies))


def embed(
    model: LoadedModel, unit: str, texts: pa.Table, notes: Notes, budget: int | None = None
) -> Iterator[pa.Table]:
    """The mean vectors alone, in tables that each hold one layer, as the partition has them."""
    for rows in in_chunks(reading.mean_rows() for reading in read_texts(model, unit, texts, notes, budget=budget)):
        yield from split_by(rows, ("layer",))


def readable_texts(model: LoadedModel, unit: str, texts: pa.Table, notes: Notes) -> tuple[pa.Table, list[int]]:
    """The rows that the model can read, and for each the number of the first with the same subwords."""
    first_of = {row: rows[0] for rows in _distinct_texts(model, unit, texts, notes).values() for row in rows}
    return texts.take(sorted(first_of)), [first_of[row] for row in sorted(first_of)]


def _distinct_texts(model: LoadedModel, unit: str, texts: pa.Table, notes: Notes) -> dict[Encoded, list[int]]:
    """Each tokenised text with the rows that have it."""
    tokenised = encode(model.tokenizer, texts["text"].to_pylist(), model.start_ids, texts["language"].to_pylist())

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
