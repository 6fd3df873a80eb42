"""Plain, recursive versions of the methods. A tree is a token's index, or a list of trees."""

import numpy as np
import pyarrow as pa
import zss

from glottoscope.corpora.schemas import TREEBANKS
from glottoscope.trees.shapes import Shapes


def split(gaps, first=0):
    if not len(gaps):
        return first
    at = int(np.argmax(gaps))
    return [split(gaps[:at], first), split(gaps[at + 1 :], first + at + 1)]


def gold(heads, token=None):
    token = heads.index(-1) if token is None else token
    children = [
        other if other == token else gold(heads, other) for other, head in enumerate(heads) if token in (other, head)
    ]
    return children if len(children) > 1 else token


def leaves(tree):
    return [leaf for child in tree for leaf in leaves(child)] if isinstance(tree, list) else [tree]


def with_words(tree, tokens):
    return [with_words(child, tokens) for child in tree] if isinstance(tree, list) else tokens[tree]


def sizes(tree):
    below = [size for child in tree for size in sizes(child)] if isinstance(tree, list) else []
    return [*below, len(below) + 1]


def shapes(trees):
    return Shapes.of([sizes(tree) for tree in trees])


def pruned(tree, is_punctuation):
    """Without its punctuation, and with the other tokens numbered again."""
    if not isinstance(tree, list):
        return None if is_punctuation[tree] else tree - sum(is_punctuation[:tree])
    children = [child for child in (pruned(child, is_punctuation) for child in tree) if child is not None]
    return children if len(children) > 1 else next(iter(children), None)


def spans(tree):
    found, waiting = set(), list(tree) if isinstance(tree, list) else []
    for phrase in waiting:
        if isinstance(phrase, list):
            waiting += phrase
            tokens = sorted(leaves(phrase))
            if tokens == list(range(tokens[0], tokens[-1] + 1)):
                found.add((tokens[0], tokens[-1]))
    return found


def distance(first, second):
    """The costs are explicit, since zss's default changes when an `editdist` package is installed."""

    def node(tree):
        return zss.Node("phrase", list(map(node, tree))) if isinstance(tree, list) else zss.Node("leaf")

    costs = (lambda _: 1, lambda _: 1, lambda a, b: int(a.label != b.label))
    return zss.distance(node(first), node(second), zss.Node.get_children, *costs)


def random_heads(rng, n_tokens):
    order = rng.permutation(n_tokens).tolist()
    heads = [-1] * n_tokens
    for placed, token in enumerate(order[1:], 1):
        heads[token] = order[rng.integers(placed)]
    return heads


def treebanks(sentences, rng=None):
    """{(language, sentence_id): tokens} as a table with random heads."""
    rng = rng or np.random.default_rng(0)
    rows = []
    for (language, name), tokens in sentences.items():
        ends = np.cumsum([len(token) + 1 for token in tokens]) - 1
        row = {"language": language, "sentence_id": name, "text": " ".join(tokens), "ends": ends}
        starts = ends - [len(token) for token in tokens]
        row["is_punctuation"] = [token == "." for token in tokens]
        rows.append(row | {"starts": starts, "heads": random_heads(rng, len(tokens))})
    return pa.Table.from_pylist(rows, TREEBANKS)
