"""Unlabelled span F1 of induced trees against gold trees, with the punctuation taken out of both.

One-token and whole-sentence spans do not count. F1 is 2 * shared spans / (the tree's spans + the gold spans). It is
0 where only the gold tree has no span, and undefined (NaN here) for a sentence of under three words, where neither has.
"""

from collections.abc import Sequence

import numpy as np

from glottoscope.compiled import compiled
from glottoscope.corpora.gold_trees import gold_spans
from glottoscope.trees.shapes import bounds_of, split_at_gaps


class GoldSpans:
    def __init__(self, heads: Sequence[Sequence[int]], is_punctuation: Sequence[Sequence[bool]]) -> None:
        """Takes two lists with one entry for each sentence."""
        spans = [np.array(gold_spans(*one), np.int32).reshape(-1, 2) for one in zip(heads, is_punctuation, strict=True)]
        self._spans = np.concatenate(spans)
        self._span_bounds = bounds_of([len(one) for one in spans])
        self._is_word = ~np.concatenate(is_punctuation, dtype=bool)
        self._token_bounds = bounds_of([len(one) for one in heads])
        self.n_words = np.array([len(one) - sum(one) for one in is_punctuation])

    def f1(self, gaps: np.ndarray, sentences: np.ndarray) -> np.ndarray:
        """Returns each induced tree's F1, and that of a left- and a right-branching tree, shaped (trees, 3).

        `gaps` holds the trees' gaps end to end, and `sentences[t]` is the number of tree t's sentence.
        """
        n_words = self.n_words[sentences]
        word_gaps = _gaps_between_words(np.array(gaps), sentences, self._is_word, self._token_bounds)
        trees = split_at_gaps(word_gaps, np.maximum(n_words - 1, 0))
        shared = _shared_spans(trees.sizes, trees.bounds, sentences, self._spans, self._span_bounds)
        n_spans = np.where(n_words > 2, n_words - 2 + np.diff(self._span_bounds)[sentences], np.nan)
        return 2 * shared / n_spans[:, None]


@compiled
def _gaps_between_words(gaps: np.ndarray, sentences: np.ndarray, is_word: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Returns the largest gap between each word and the next, which gives the induced tree without punctuation."""
    kept = np.empty_like(gaps)
    read = written = 0
    for sentence in sentences:
        has_word, largest = is_word[bounds[sentence]], -np.inf
        for token in range(bounds[sentence] + 1, bounds[sentence + 1]):
            largest = max(largest, gaps[read])
            read += 1
            if is_word[token]:
                if has_word:
                    kept[written] = largest
                    written += 1
                has_word, largest = True, -np.inf
    return kept[:written]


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
