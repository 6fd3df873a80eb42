"""From sentences' gaps to their rows of `INDUCED_TREES`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from glottoscope.corpora.brackets import escape, format_tree
from glottoscope.trees.gaps import Gaps
from glottoscope.trees.schemas import INDUCED_TREES
from glottoscope.trees.shapes import bounds_of, split_at_gaps


def tree_rows(sentences: pa.Table, gaps: Sequence[Gaps]) -> pa.Table:
    """Returns the rows of a batch of sentences: a tree for each sentence, measure and layer."""
    spans = zip(*(sentences[name].to_pylist() for name in ("text", "starts", "ends")), strict=True)
    tokens = [[text[start:end] for start, end in zip(starts, ends, strict=True)] for text, starts, ends in spans]
    leaves = [[escape(token) for token in own] for own in tokens]
    measures, layers = zip(*(key for own in gaps for key in own.keys), strict=True)
    sentence_of = np.repeat(np.arange(len(gaps)), [len(own.keys) for own in gaps])
    values = np.concatenate([own.values.ravel() for own in gaps])
    counts = np.array([own.values.shape[1] for own in gaps])[sentence_of]
    shapes = split_at_gaps(values, counts)
    columns = {
        "measure": measures,
        "layer": layers,
        "language": sentences["language"].take(sentence_of),
        "sentence_id": sentences["sentence_id"].take(sentence_of),
        "tokens": pa.array(tokens).take(sentence_of),
        "gaps": pa.ListArray.from_arrays(pa.array(bounds_of(counts), pa.int32()), values),
        "tree": [format_tree(shapes.tree(row), leaves[at]) for row, at in enumerate(sentence_of.tolist())],
    }
    return pa.table(columns, schema=INDUCED_TREES)
