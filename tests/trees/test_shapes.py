import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.trees.shapes import split_at_gaps
from tests.trees import reference


def test_a_tie_splits_at_the_first_gap():
    assert split_at_gaps(np.array([0.5, 0.5]), np.array([2])).tree(0) == reference.sizes([0, [1, 2]])


@given(st.lists(st.lists(st.integers(0, 4), max_size=15), min_size=1, max_size=5))
def test_splitting_equals_the_recursive_definition(sentences):
    shapes = split_at_gaps(np.concatenate(sentences), np.array([len(gaps) for gaps in sentences]))
    assert [shapes.tree(index) for index in range(len(shapes))] == [
        reference.sizes(reference.split(gaps)) for gaps in sentences
    ]
