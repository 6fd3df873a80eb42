"""Phrase trees from dependencies. `heads[i]` is the index of token i's head, or -1 for the root."""

from collections.abc import Sequence


def _dependents(heads: Sequence[int]) -> list[list[int]]:
    """Returns each token's dependents in sentence order. The extra last entry, at index -1, lists the roots."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for token, head in enumerate(heads):
        dependents[head].append(token)
    return dependents


def top_down(heads: Sequence[int]) -> list[int] | None:
    """Returns the tokens by their distance from the root, then by position; None if the heads are not a tree."""
    if not all(-1 <= head < len(heads) for head in heads):
        return None
    dependents = _dependents(heads)
    order, level = [], dependents[-1]
    while level:
        order += level
        level = sorted(token for head in level for token in dependents[head])
    return order if len(dependents[-1]) == 1 and len(order) == len(heads) else None


def gold_tree(heads: Sequence[int]) -> tuple[list[int], list[int]]:
    """Returns the number of nodes in each subtree, in postorder, and the token at each leaf.

    A token with dependents is a phrase of their trees and its own leaf, in the order of those tokens. Where
    dependencies cross, the leaves are therefore not in sentence order.
    """
    dependents = _dependents(heads)
    sizes: list[int] = []
    leaves: list[int] = []
    open_phrases = [(-1, 0, iter(dependents[-1]))]
    while open_phrases:
        head, start, children = open_phrases[-1]
        token = next(children, None)
        if token is None:
            open_phrases.pop()
            if open_phrases:
                sizes.append(len(sizes) - start + 1)
        elif token == head or not dependents[token]:
            sizes.append(1)
            leaves.append(token)
        else:
            open_phrases.append((token, len(sizes), iter(sorted([token, *dependents[token]]))))
    return sizes, leaves


def gold_spans(heads: Sequence[int], is_punctuation: Sequence[bool]) -> list[tuple[int, int]]:
    """Returns (first word, last word) of each phrase, where words are numbered without the punctuation.

    A phrase that is one word, all of them, or discontinuous has no span.
    """
    words = [token for token, is_skipped in enumerate(is_punctuation) if not is_skipped]
    number = {token: at for at, token in enumerate(words)}
    sizes, leaves = gold_tree(heads)
    spans, leaves_before = set(), [0]
    for node, size in enumerate(sizes):
        leaves_before.append(leaves_before[-1] + (size == 1))
        own = [number[token] for token in leaves[leaves_before[node + 1 - size] : leaves_before[-1]] if token in number]
        if 1 < len(own) < len(words) and max(own) - min(own) + 1 == len(own):
            spans.add((min(own), max(own)))
    return sorted(spans)
