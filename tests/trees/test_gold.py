import numpy as np

from glottoscope.corpora.gold_trees import gold_spans, gold_tree
from tests.trees import reference


def test_crossing_dependencies():
    # A hearing is scheduled on it: "on it" belongs to "hearing".
    heads = [1, 3, 3, -1, 5, 1]
    assert gold_tree(heads) == ([1, 1, 1, 1, 3, 6, 1, 1, 9], [0, 1, 4, 5, 2, 3])
    assert gold_spans(heads, [False] * 6) == [(4, 5)]


def test_random_trees_equal_the_recursive_definition():
    rng = np.random.default_rng(0)
    for n_tokens in [*range(1, 12)] * 20:
        heads = reference.random_heads(rng, n_tokens)
        tree = reference.gold(heads)
        assert gold_tree(heads) == (reference.sizes(tree), reference.leaves(tree))
        is_punctuation = (rng.random(n_tokens) < 0.2).tolist()
        assert gold_spans(heads, is_punctuation) == sorted(reference.spans(reference.pruned(tree, is_punctuation)))


def test_depth_has_no_limit():
    assert gold_tree(range(-1, 2999)) == ([1] * 3000 + list(range(3, 6000, 2)), list(range(3000)))
