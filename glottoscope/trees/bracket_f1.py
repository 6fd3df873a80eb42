"""Unlabelled span F1 of binary trees against gold trees, without one-token or whole-sentence spans.

F1 is 2 * shared spans / (the tree's spans + the gold spans). It is 0 where only the gold tree has no span,
and undefined (NaN here) for a sentence of one or two tokens, where neither has.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from glottoscope.compiled import compiled
from glottoscope.trees.gold import gold_spans
from glottoscope.trees.shapes import Shapes, bounds_of


class GoldSpans:
    def __init__(self, sentences: Iterable[Sequence[int]]) -> None:
        """`sentences` gives each sentence's heads."""
        spans = [np.array(gold_spans(heads), np.int32).reshape(-1, 2) for heads in sentences]
        self._spans = np.concatenate(spans)
        self._bounds = bounds_of([len(one) for one in spans])

    def f1(self, trees: Shapes, sentences: np.ndarray) -> np.ndarray:
        """For each tree: its F1, and that of a left- and a right-branching tree, shaped (trees, 3).

        `sentences[t]` is the number of tree t's sentence.
        """
        shared = _shared_spans(trees.sizes, trees.bounds, sentences, self._spans, self._bounds)
        n_tokens = (trees.node_counts() + 1) // 2
        n_spans = np.where(n_tokens > 2, n_tokens - 2 + np.diff(self._bounds)[sentences], np.nan)
        return 2 * shared / n_spans[:, None]


@compiled
def _shared_spans(
    sizes: np.ndarray, bounds: np.ndarray, sentences: np.ndarray, spans: np.ndarray, span_bounds: np.ndarray
) -> np.ndarray:
    shared = np.zeros((len(sentences), 3), np.int32)
    for tree, sentence in enumerate(sentences):
        gold = range(span_bounds[sentence], span_bounds[sentence + 1])
        last = -1
        for node in range(bounds[tree], bounds[tree + 1]):
            if sizes[node] == 1:
                last += 1
            else:
                first = last - sizes[node] // 2  # a binary tree over n tokens has 2n - 1 nodes
                for span in gold:
                    shared[tree, 0] += spans[span, 0] == first and spans[span, 1] == last
        for span in gold:
            shared[tree, 1] += spans[span, 0] == 0
            shared[tree, 2] += spans[span, 1] == last
    return shared
