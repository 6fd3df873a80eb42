"""What the atlas takes from the pass over the sentences."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.atlas.schemas import WEIGHTED_VECTORS
from glottoscope.models.tokens import Encoded
from glottoscope.vectors.outputs import Output, vector_rows


def _by_position(text: Encoded, n_added: int) -> np.ndarray:
    """Returns MEXA's weights (Kargaran et al. 2024), by which the t-th token counts t times.

    The tokenizer's own special tokens count, and a start token that we add does not.
    """
    return (np.arange(1, len(text.ids) + 1) - n_added).clip(min=0)


def _loss_rows(texts: pa.Table, bits: np.ndarray) -> pa.Table:
    sizes = {"bits": bits, "n_bytes": pc.binary_length(texts["text"])}
    return pa.table({name: texts[name] for name in ("language", "item_id")} | sizes)


WEIGHTED_MEANS = Output(partial(vector_rows, WEIGHTED_VECTORS), _by_position)
LOSSES = Output(_loss_rows)
