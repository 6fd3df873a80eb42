"""Running a model over words or sentences, for whichever outputs are asked of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.batching import CPU_READING_BUDGET, Download, default_budget, run_ahead
from glottoscope.models.loading import LoadedModel
from glottoscope.models.losses import bits_by_text, with_losses, without_logits
from glottoscope.models.states import weighted_states
from glottoscope.models.tokens import Encode, Encoded, encode
from glottoscope.notes import Notes
from glottoscope.vectors.outputs import Output, Pooling

TOKENS = "tokens"  # the column of a text's `Encoded.to_bytes`
# A text's vectors take as much room however short it is, so a batch of words is bounded by them too.
_CPU_VECTOR_BYTES, _GPU_VECTOR_BYTES = 2**27, 2**30
_TEXTS_AT_ONCE = 10_000


def read_texts(
    model: LoadedModel, texts: pa.Table, outputs: Collection[Output], budget: int | None = None
) -> Iterator[dict[Output, pa.Table]]:
    """Yields each output's rows, a batch at a time. The texts are of one unit, and bits need the model's head.

    Texts with the same subwords run once, and so get exactly the same values.
    """
    texts = (texts if TOKENS in texts.column_names else readable_texts(model, texts, Notes())[0]).combine_chunks()
    rows_of = defaultdict(list)
    for row, tokens in enumerate(texts[TOKENS].to_pylist()):
        rows_of[tokens].append(row)
    # They are sorted so that the batches do not depend on the order in which the texts come.
    distinct, poolings = sorted(rows_of), {output: output.pooling for output in outputs if output.pooling}

    def forward(batch: list[int]) -> Download[dict[Output, np.ndarray]]:
        own = [Encoded.from_bytes(distinct[index]) for index in batch]
        run = partial(_pooled, model, own, poolings.values())

        def by_output(pooled: torch.Tensor, losses: torch.Tensor | None = None) -> dict[Output, np.ndarray]:
            bits = {} if losses is None else dict.fromkeys(outputs, bits_by_text(own, losses.numpy()))
            return bits | dict(zip(poolings, pooled.numpy().swapaxes(1, 2), strict=True))

        if len(poolings) < len(outputs):
            return Download(with_losses(model, own, run), by_output)
        with without_logits(model):
            return Download([run()], by_output)

    lengths = [len(Encoded.from_bytes(tokens).ids) for tokens in distinct]
    budget, label = budget or max(default_budget(model), CPU_READING_BUDGET), f"Embedding {texts['unit'][0]}s"
    for batch, values in run_ahead(lengths, forward, budget, label, _most_texts(model, len(poolings))):
        rows = [rows_of[distinct[index]] for index in batch]
        read = texts.take(np.fromiter(chain.from_iterable(rows), int))
        copies = np.repeat(np.arange(len(batch)), list(map(len, rows))) if len(read) > len(batch) else slice(None)
        yield {output: output.rows(read, values[output][copies]) for output in outputs}


def _pooled(model: LoadedModel, texts: list[Encoded], poolings: Collection[Pooling]) -> torch.Tensor:
    """Returns the texts' vectors on the device, shaped (poolings, layers, texts, width)."""
    weights = np.zeros((len(texts), len(poolings), max(len(text.ids) for text in texts)), np.float32)
    for row, text in enumerate(texts):
        for slot, pooling in enumerate(poolings):
            weights[row, slot, : len(text.ids)] = pooling(text, len(model.start_ids))
    layers = weighted_states(model, [text.ids for text in texts], weights / weights.sum(axis=2, keepdims=True))
    return torch.stack([sums.transpose(0, 1) for sums in layers], dim=1)


def _most_texts(model: LoadedModel, n_poolings: int) -> int | None:
    """Returns how many texts a batch may have, for their vectors to stay within bounds."""
    size = n_poolings * (model.config.num_hidden_layers + 1) * model.config.hidden_size * 4
    return max(1, (_CPU_VECTOR_BYTES if model.is_on_cpu else _GPU_VECTOR_BYTES) // size) if size else None


def readable_texts(model: LoadedModel, texts: pa.Table, notes: Notes) -> tuple[pa.Table, list[int]]:
    """Returns the rows that the model can read, and for each the number of the first with the same subwords.

    The rows get the column TOKENS, so that the pass need not tokenise them again while it holds the device.
    """
    unit, limit = texts["unit"][0].as_py(), model.max_tokens
    # A sentence is left out in every language, so that all pairs are measured on the same text.
    units = texts["item_id"].to_pylist() if unit == "sentence" else list(range(len(texts)))
    tokens: list[bytes] = []
    too_long, empty = set(), set()
    for part in texts.to_batches(_TEXTS_AT_ONCE):
        for text in encode(model.tokenizer, part["text"].to_pylist(), model.start_ids, part["language"].to_pylist()):
            if len(text.ids) > limit:
                too_long.add(units[len(tokens)])
            elif not text.own:
                empty.add(units[len(tokens)])
            tokens.append(text.to_bytes())
    notes.leave_out(f"{unit} longer than the model's context", len(too_long))
    notes.leave_out(f"{unit} for which the tokenizer gives no subword", len(empty - too_long))

    kept = [row for row, own in enumerate(units) if own not in too_long and own not in empty]
    if not kept:
        raise GlottoscopeError(f"No {unit} fits the model's context of {limit} tokens. Use shorter texts.")
    first_of: dict[bytes, int] = {}
    firsts = [first_of.setdefault(tokens[row], row) for row in kept]
    return texts.append_column(TOKENS, pa.array(tokens, pa.large_binary())).take(kept), firsts


def encoder_of(readable: pa.Table) -> Encode:
    """Returns a function that gives the tokens of any of these `readable_texts`, without tokenising them again."""
    tokens = dict(zip(readable["text"].to_pylist(), readable[TOKENS].to_pylist(), strict=True))
    return lambda texts: [Encoded.from_bytes(tokens[text]) for text in texts]
