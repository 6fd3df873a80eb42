"""A text's vector is the mean hidden state over its own subwords (structure paper, 3.1)."""

from functools import partial

import numpy as np

from glottoscope.models.tokens import Encoded
from glottoscope.similarity.schemas import EMBEDDINGS
from glottoscope.vectors.outputs import Output, vector_rows


def _own_subwords(text: Encoded, _n_added: int) -> np.ndarray:
    return np.bincount(text.own, minlength=len(text.ids))


MEANS = Output(partial(vector_rows, EMBEDDINGS), _own_subwords)
