"""From a sentence's gaps to its rows of `INDUCED_TREES`."""

from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from glottoscope.trees.brackets import escape, format_tree
from glottoscope.trees.gaps import MEASURES
from glottoscope.trees.schemas import INDUCED_TREES
from glottoscope.trees.shapes import split_at_gaps


def tree_rows(sentence: dict[str, Any], gaps: np.ndarray) -> pa.Table:
    """One sentence's rows. `gaps` is (measures, layers, tokens - 1)."""
    tokens = [sentence["text"][start:end] for start, end in zip(sentence["starts"], sentence["ends"], strict=True)]
    leaves = [escape(token) for token in tokens]
    measures, layers = zip(*product(MEASURES, range(1, gaps.shape[1] + 1)), strict=True)
    count = len(layers)
    shapes = split_at_gaps(gaps.ravel(), np.full(count, gaps.shape[2]))
    columns = {
        "measure": measures,
        "layer": layers,
        "language": [sentence["language"]] * count,
        "sentence_id": [sentence["sentence_id"]] * count,
        "tokens": [tokens] * count,
        "gaps": list(gaps.reshape(count, gaps.shape[2])),
        "tree": [format_tree(shapes.tree(row), leaves) for row in range(count)],
    }
    return pa.table(columns, schema=INDUCED_TREES)
