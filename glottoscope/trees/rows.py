"""From a sentence's gaps to its rows of `INDUCED_TREES`."""

from typing import Any

import numpy as np
import pyarrow as pa

from glottoscope.corpora.brackets import escape, format_tree
from glottoscope.trees.gaps import Gaps
from glottoscope.trees.schemas import INDUCED_TREES
from glottoscope.trees.shapes import split_at_gaps


def tree_rows(sentence: dict[str, Any], gaps: Gaps) -> pa.Table:
    """Returns one sentence's rows, a tree for each measure and layer."""
    tokens = [sentence["text"][start:end] for start, end in zip(sentence["starts"], sentence["ends"], strict=True)]
    leaves = [escape(token) for token in tokens]
    measures, layers = zip(*gaps.keys, strict=True)
    count = len(layers)
    shapes = split_at_gaps(gaps.values.ravel(), np.full(count, gaps.values.shape[1]))
    columns = {
        "measure": measures,
        "layer": layers,
        "language": [sentence["language"]] * count,
        "sentence_id": [sentence["sentence_id"]] * count,
        "tokens": [tokens] * count,
        "gaps": list(gaps.values),
        "tree": [format_tree(shapes.tree(row), leaves) for row in range(count)],
    }
    return pa.table(columns, schema=INDUCED_TREES)
