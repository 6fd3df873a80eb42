"""What a step can ask of the pass over words and sentences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from glottoscope.columns import LAYER, TEXT, Column, schema
from glottoscope.models.tokens import Encoded

UNIT = Column(TEXT, "`word` or `sentence`.")
_VALUES_IN_AN_ARRAY = 2**24  # far below the 2**31 at which Arrow's offsets overflow

# A pooling gives a weight to each of a text's positions, from its ids and the number of start tokens that we added.
Pooling = Callable[[Encoded, int], np.ndarray]


@dataclass(frozen=True, eq=False)
class Output:
    """A value that the pass works out for each text, and the way to turn a batch's values into a step's rows.

    With a `pooling`, the values are weighted means of the hidden states, shaped (texts, layers, width). Without one,
    they are the bits that a decoder needs for each text, shaped (texts,).
    """

    rows: Callable[[pa.Table, np.ndarray], pa.Table]  # from the texts and their values
    pooling: Pooling | None = None


def vector_schema(description: str) -> pa.Schema:
    return schema(
        unit=UNIT,
        language=Column(TEXT, "The language's key."),
        item_id=Column(TEXT, "The concept's or sentence's id, the same in every language."),
        layer=LAYER,
        vector=Column(pa.list_(pa.float32()), description),
    )


def vector_rows(columns: pa.Schema, texts: pa.Table, vectors: np.ndarray) -> pa.Table:
    """Returns a row for each layer and text. `columns` is a `vector_schema`."""
    n_texts, n_layers, width = vectors.shape
    keys = texts.select(["unit", "language", "item_id"]).take(np.tile(np.arange(n_texts), n_layers))
    layers = np.repeat(np.arange(n_layers, dtype=np.int32), n_texts)
    values, step = vectors.swapaxes(0, 1).reshape(-1, width), max(1, _VALUES_IN_AN_ARRAY // width)
    pieces = (values[start : start + step].ravel() for start in range(0, len(values), step))
    lists = [pa.ListArray.from_arrays(np.arange(0, len(own) + 1, width, dtype=np.int32), own) for own in pieces]
    return pa.table([*keys.columns, layers, pa.chunked_array(lists)], columns)
