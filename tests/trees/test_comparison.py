from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from glottoscope.corpora import schemas
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.trees import comparison
from glottoscope.trees.comparison import compare_trees, random_gaps
from glottoscope.trees.schemas import INDUCED_TREES, TREE_COMPARISONS
from tests.trees import reference

SENTENCES = {"en": ["w", "ww.www.w.", ".wwww", "www"], "ja": ["ww.w", "..", "ww..wwwww.", "w.w."]}
TREEBANKS = reference.treebanks(
    {
        (language, f"s{number}"): list(tokens)
        for language, sentences in SENTENCES.items()
        for number, tokens in enumerate(sentences)
    }
)


def induce(treebanks):
    """Random gaps for two measures and layers, in a shuffled order."""
    rng = np.random.default_rng(1)
    rows = [
        {**row, "measure": measure, "layer": layer, "gaps": rng.random(len(row["heads"]) - 1, np.float32)}
        for row, measure, layer in product(treebanks.to_pylist(), ["attention_jsd", "hidden_cosine"], [1, 2])
    ]
    return pa.Table.from_pylist(rows, INDUCED_TREES).take(rng.permutation(len(rows)))


@pytest.fixture
def compare(tmp_path):
    def run(induced, treebanks=TREEBANKS, notes=None):
        pq.write_table(induced, tmp_path / "induced.parquet", row_group_size=5)
        result = compare_trees(tmp_path / "induced.parquet", treebanks, notes or Notes())
        assert result.schema == TREE_COMPARISONS
        return result.to_pylist()

    return run


def mean_f1(trees, golds):
    scores = []
    for found, wanted in zip(map(reference.spans, trees), map(reference.spans, golds), strict=True):
        if found & wanted:
            precision, recall = len(found & wanted) / len(found), len(found & wanted) / len(wanted)
            scores.append(2 * precision * recall / (precision + recall))
        elif found or wanted:
            scores.append(0)
    return np.mean(scores)


def test_every_column_equals_a_plain_loop_over_zss(compare, monkeypatch):
    monkeypatch.setattr(comparison, "RANDOM_TREES", 3)
    induced, notes = induce(TREEBANKS), Notes()
    gold = {(row["language"], row["sentence_id"]): reference.gold(row["heads"]) for row in TREEBANKS.to_pylist()}
    result = compare(induced, notes=notes)
    assert len(result) == 16
    for row in result:
        key = {"measure": row["measure"], "layer": row["layer"], "language": row["input_language"]}
        own = [one for one in induced.to_pylist() if key.items() <= one.items()]
        trees = [reference.split(one["gaps"]) for one in own]
        golds = [gold[row["gold_language"], one["sentence_id"]] for one in own]
        distances = np.array(list(map(reference.distance, trees, golds)))
        n_nodes = reference.shapes(trees).node_counts() + reference.shapes(golds).node_counts()
        by_chance = [
            reference.distance(reference.split(gaps), tree)
            for one, tree in zip(own, golds, strict=True)
            for gaps in random_gaps(one["language"], one["sentence_id"], len(one["gaps"]))
        ]
        assert row["n_sentences"] == 4
        assert row["distance"] == pytest.approx(distances.mean())
        assert row["normalized_distance"] == pytest.approx((distances / n_nodes).mean())
        assert row["baseline_distance"] == pytest.approx(np.mean(by_chance))
        f1s = [row["bracket_f1"], row["left_branching_f1"], row["right_branching_f1"]]
        if row["input_language"] == row["gold_language"]:
            marks = [[token == "." for token in SENTENCES[one["language"]][int(one["sentence_id"][1])]] for one in own]
            trees, golds = (list(map(reference.pruned, whole, marks)) for whole in (trees, golds))
            left = [reference.split(np.arange(one.count(False) - 1)) for one in marks]
            right = [reference.split(-np.arange(one.count(False) - 1)) for one in marks]
            assert f1s == pytest.approx([mean_f1(candidates, golds) for candidates in (trees, left, right)])
        else:
            assert f1s == [None] * 3
    assert list(notes.left_out.values()) == [3]


def one_sentence(heads, gaps, punctuation=()):
    row = {"language": "en", "sentence_id": "s", "heads": heads, "measure": "m", "layer": 1, "gaps": gaps}
    row["is_punctuation"] = [token in punctuation for token in range(len(heads))]
    return pa.Table.from_pylist([row], INDUCED_TREES), pa.Table.from_pylist([row], schemas.TREEBANKS)


@pytest.mark.parametrize(
    ("heads", "gaps", "expected"),
    [
        # Gold ((a b) c (d e)) against ((a b) (c (d e))): 2 of 3 spans are right, and none is missed.
        ([1, 2, -1, 4, 2], [1, 4, 3, 2], [0.8, 0.4, 0.4]),
        ([1, -1, 3, 1], [3, 1, 2], [0, 0, 2 / 3]),
        ([1, -1, 1], [1, 2], [0, 0, 0]),  # only the gold tree has no span
        ([1, -1], [1], [None, None, None]),  # neither has
    ],
)
def test_bracket_f1_worked_examples(compare, heads, gaps, expected):
    [row] = compare(*one_sentence(heads, gaps))
    assert [row["bracket_f1"], row["left_branching_f1"], row["right_branching_f1"]] == pytest.approx(expected)


def test_a_full_stop_does_not_hide_that_a_sentence_branches_right(compare):
    [row] = compare(*one_sentence([-1, 0, 1, 2, 0], [4, 3, 1, 2], punctuation=[4]))
    assert [row["bracket_f1"], row["left_branching_f1"], row["right_branching_f1"]] == [1, 0, 1]


def test_batches_change_nothing(compare, monkeypatch):
    whole = compare(induce(TREEBANKS))
    monkeypatch.setattr(comparison, "_TREES_PER_BATCH", 3)
    assert compare(induce(TREEBANKS)) == [pytest.approx(row) for row in whole]


def test_only_the_sentences_that_were_induced_count(compare):
    some = TREEBANKS.filter(pc.field("sentence_id") != "s1")
    result = compare(induce(some))
    assert result == compare(induce(some), some)
    assert {row["n_sentences"] for row in result} == {3}


def test_the_baseline_depends_on_no_other_language_sentence_or_layer(compare):
    def baseline(treebanks):
        rows = compare(induce(treebanks), treebanks)
        [value] = {
            round(row["baseline_distance"], 9) for row in rows if row["input_language"] == row["gold_language"] == "ja"
        }
        return value

    japanese = TREEBANKS.filter(pc.field("language") == "ja")
    assert baseline(TREEBANKS) == pytest.approx(np.mean([baseline(japanese.slice(row, 1)) for row in range(4)]))


def test_no_induced_trees(compare):
    assert compare(INDUCED_TREES.empty_table()) == []


@pytest.mark.parametrize("other", [pc.field("sentence_id") != "s1", pc.field("language") != "ja"])
def test_trees_of_sentences_that_the_treebanks_lack_are_refused(compare, other):
    with pytest.raises(GlottoscopeError, match="other sentences"):
        compare(induce(TREEBANKS), TREEBANKS.filter(other))


def test_trees_over_other_tokens_are_refused(compare):
    with pytest.raises(GlottoscopeError, match="other sentences"):
        compare(*one_sentence([1, -1, 1], [1]))
