import nltk
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from glottoscope.corpora.brackets import escape, format_tree, parse_tree
from glottoscope.errors import GlottoscopeError
from tests.trees import reference

AWKWARD = ["(", ")", " ", "\u00a0", "\u2028", "\x1f", "\\", "-", "LRB", "SP", "U+0041", "-RRB-", "X", "猫"]
TOKENS = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4).map("".join)


def test_notation():
    assert format_tree([1, 1, 3, 1, 5], map(escape, ["(a", "1 000", "e-mail"])) == ("(X (X -LRB-a 1-SP-000) e-mail)")


def test_one_token():
    assert format_tree([1], ["Yes"]) == "(X Yes)"
    assert parse_tree("(X Yes)") == ["Yes"]


@settings(max_examples=200)
@example(["-LRB(", "\\"], None)
@given(st.lists(TOKENS, min_size=2, max_size=6), st.randoms())
def test_any_tokens_come_back_and_are_one_leaf_each_for_nltk(tokens, random):
    tree = reference.split([random.random() if random else 0 for _ in tokens[1:]])
    text = format_tree(reference.sizes(tree), map(escape, tokens))
    assert parse_tree(text) == reference.with_words(tree, tokens)
    assert nltk.Tree.fromstring(text).leaves() == list(map(escape, tokens))


def test_depth_has_no_limit():
    tree = parse_tree(format_tree([1] * 5000 + list(range(3, 10_000, 2)), map(str, range(5000))))
    for number in range(4999):
        leaf, tree = tree
        assert leaf == str(number)
    assert tree == "4999"


@pytest.mark.parametrize("text", ["", "a", "(X a", "(X a))", "(X a) (X b)", ") (X a"])
def test_what_is_not_one_tree_is_refused(text):
    with pytest.raises(GlottoscopeError, match="not one tree"):
        parse_tree(text)
