import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.corpora.treebanks import read_treebanks
from glottoscope.notes import Notes
from glottoscope.trees.edit_distance import edit_distances
from glottoscope.trees.shapes import Shapes, split_at_gaps
from tests.trees import reference

TREES = st.recursive(st.just(0), lambda trees: st.lists(trees, min_size=1, max_size=4), max_leaves=10)
SETS = st.lists(TREES, min_size=1, max_size=4)


def distances(first, second):
    return edit_distances([(reference.shapes(first), reference.shapes(second))])[0].tolist()


def by_zss(first, second):
    return [[reference.distance(a, b) for b in second] for a in first]


def test_worked_example():
    assert distances([[[0, 1], 2]], [[0, 1, 2], [0, [1, 2]], [[0, 1], 2], 0]) == [[1, 2, 0, 4]]


@given(SETS, SETS)
def test_any_shapes_equal_zss(first, second):
    assert distances(first, second) == by_zss(first, second)


def test_random_binary_and_gold_trees_equal_zss():
    rng = np.random.default_rng(0)
    for _ in range(8):
        induced = [reference.split(rng.random(rng.integers(14))) for _ in range(6)]
        gold = [reference.gold(reference.random_heads(rng, rng.integers(1, 15))) for _ in range(3)]
        assert distances(induced, gold) == by_zss(induced, gold)


def test_pud_pairs_equal_zss(corpora):
    rows = read_treebanks(corpora / "pud", ("ar", "en", "ja"), 2, Notes()).to_pylist()
    rng = np.random.default_rng(0)
    gold = [reference.gold(row["heads"]) for row in rows]
    induced = [reference.split(rng.random(len(row["heads"]) - 1)) for row in rows[2:4]]
    assert distances([*induced, gold[0]], gold) == by_zss([*induced, gold[0]], gold)


def test_neither_company_nor_threads_change_a_distance():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 40, 1000)
    induced = split_at_gaps(rng.random(counts.sum()), counts)
    gold = reference.shapes([reference.gold(reference.random_heads(rng, 20)) for _ in range(3)])
    [together] = edit_distances([(induced, gold)], threads=1)
    alone = edit_distances([(gold, induced.between(row, row + 1)) for row in range(1000)], threads=4)
    assert np.array_equal(together, np.hstack(alone).T)


def test_300_words():
    position = np.arange(299)
    zigzag = np.abs(position - 149.25)
    binary = split_at_gaps(np.concatenate([position, -position, zigzag]), np.full(3, 299))
    flat = Shapes.of([[1] * 300 + [301]])
    to_flat, to_left = edit_distances([(binary, flat), (binary, binary.between(0, 1))])
    # A flat tree is any binary tree less its 298 inner phrases, and opposite chains share only their root.
    assert to_flat.ravel().tolist() == [298] * 3
    assert to_left[0, 0] == 0
    assert to_left[1, 0] == 2 * 298


@pytest.mark.parametrize("locator", ["InTreeCacheLocator", "IPythonCacheLocator"])
def test_compiles_whether_or_not_there_is_a_place_to_cache(locator):
    # numba's locator for IPython never applies here, which is how it sees a machine with no writable folder.
    code = (
        "import numpy as np; from glottoscope.trees.shapes import split_at_gaps;"
        "assert split_at_gaps(np.zeros(1), np.ones(1, int)).tree(0) == [1, 1, 3]"
    )
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": locator})
