"""A decoder's bits for held-out texts of any length."""

import math
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.models.batching import default_budget
from glottoscope.models.continuations import Continuation, score_continuations
from glottoscope.models.loading import LoadedModel
from glottoscope.models.tokens import Encoded, encode
from glottoscope.notes import Notes

WINDOW = 2048  # tokens, unless the model's context is shorter
_CPU_TEXTS, _GPU_TEXTS = 500, 4000


def readable_texts(model: LoadedModel, texts: pa.Table, notes: Notes) -> pa.Table:
    kept = texts.filter(pa.array([bool(text.own) for text in _encoded(model, texts)], pa.bool_()))
    notes.leave_out("text for which the tokenizer gives no subword", len(texts) - len(kept))
    return kept


def text_bits(model: LoadedModel, texts: pa.Table) -> Iterator[pa.Table]:
    """Yields `TEXT_LOSSES` for a few texts at a time, so that they can be saved."""
    size = _CPU_TEXTS if model.is_on_cpu else _GPU_TEXTS
    for part in (texts.slice(start, size) for start in range(0, len(texts), size)):
        windows = [_windows(text, min(WINDOW, model.max_tokens)) for text in _encoded(model, part)]
        scores = score_continuations(model, (window for own in windows for window in own), default_budget(model))
        bits = pa.array([-sum(map(scores.__getitem__, own)) / math.log(2) for own in windows], pa.float64())
        keys = {name: part[name] for name in ("language", "item_id")}
        yield pa.table(keys | {"bits": bits, "n_bytes": pc.binary_length(part["text"])})


def _encoded(model: LoadedModel, texts: pa.Table) -> list[Encoded]:
    return encode(model.tokenizer, texts["text"].to_pylist(), model.start_ids)


def _windows(text: Encoded, size: int) -> list[Continuation]:
    """Cuts the text's subwords into pieces that each fit after the start token, so that each is scored once."""
    start, ids = text.ids[: text.own[0]], tuple(text.ids[at] for at in text.own)
    room = size - len(start)
    return [Continuation(start, ids[at : at + room]) for at in range(0, len(ids), room)]
