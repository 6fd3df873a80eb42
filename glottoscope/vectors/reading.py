"""Running a model over words or sentences, for whichever outputs are asked of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.batching import default_budget, run_batches
from glottoscope.models.loading import LoadedModel
from glottoscope.models.losses import with_bits, without_logits
from glottoscope.models.states import weighted_states
from glottoscope.models.tokens import Encoded, encode
from glottoscope.notes import Notes
from glottoscope.vectors.outputs import Output


def read_texts(
    model: LoadedModel, texts: pa.Table, outputs: Collection[Output], budget: int | None = None
) -> Iterator[tuple[Output, pa.Table]]:
    """Yields each output's rows, a batch at a time. The texts are of one unit, and bits need the model's head.

    Texts with the same subwords run once, and so get exactly the same values.
    """
    rows_of = _distinct_texts(model, texts, Notes())
    distinct, n_added = list(rows_of), len(model.start_ids)
    poolings = {output: output.pooling for output in outputs if output.pooling}

    def forward(batch: list[int]) -> dict[Output, np.ndarray]:
        own = [distinct[index] for index in batch]
        weights = np.zeros((len(own), len(poolings), max(len(text.ids) for text in own)), np.float32)
        for row, text in enumerate(own):
            for slot, pooling in enumerate(poolings.values()):
                weights[row, slot, : len(text.ids)] = pooling(text, n_added)
        shares = torch.from_numpy(weights / weights.sum(axis=2, keepdims=True))
        run = partial(weighted_states, model, [text.ids for text in own], shares)
        if len(poolings) < len(outputs):
            pooled, bits = with_bits(model, own, run)
            values = dict.fromkeys(outputs, bits)
        else:
            with without_logits(model):
                pooled, values = run(), {}
        return values | dict(zip(poolings, pooled.permute(2, 1, 0, 3).numpy(), strict=True))

    lengths, label = [len(text.ids) for text in distinct], f"Embedding {texts['unit'][0]}s"
    for batch, values in run_batches(lengths, forward, budget or default_budget(model), label):
        rows = [rows_of[distinct[index]] for index in batch]
        read, copies = texts.take(list(chain(*rows))), list(map(len, rows))
        yield from ((output, output.rows(read, np.repeat(values[output], copies, axis=0))) for output in outputs)


def readable_texts(model: LoadedModel, texts: pa.Table, notes: Notes) -> tuple[pa.Table, list[int]]:
    """Returns the rows that the model can read, and for each the number of the first with the same subwords."""
    first_of = {row: rows[0] for rows in _distinct_texts(model, texts, notes).values() for row in rows}
    return texts.take(sorted(first_of)), [first_of[row] for row in sorted(first_of)]


def _distinct_texts(model: LoadedModel, texts: pa.Table, notes: Notes) -> dict[Encoded, list[int]]:
    """Returns each tokenised text with the rows that have it."""
    unit = texts["unit"][0].as_py()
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
