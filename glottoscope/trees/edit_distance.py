"""Exact Zhang-Shasha tree edit distance at unit costs, for trees whose only labels are leaf and phrase.

A cheapest edit never relabels: a leaf mapped to a phrase could be mapped to a leaf inside it for less.
So distance = nodes of A + nodes of B - 2 * common(A, B), where `common` is the size of the largest mapping
that keeps order and ancestry. Zhang and Shasha's recurrence gives it. For forests whose last trees have the
roots v and w:

    common(F, G) = max(common(F without v, G),
                       common(F, G without w),
                       common(trees before v, trees before w) + common(children of v, children of w) + 1)

The forests that it reaches are the postorder prefixes of the keyroots' subtrees. Without words in them the
same ones recur within a tree and across layers and languages, so each distinct pair is computed once.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from glottoscope.compiled import compiled
from glottoscope.trees.shapes import Shapes

# Trees that are computed together share more, and need more memory. This is about 400 trees of PUD.
_NODES_PER_BLOCK = 16_384
# The rows of a forest table. Forest 0 is empty, and a forest's parts have lower numbers than itself.
_WITHOUT_ROOT, _BEFORE, _CHILDREN = range(3)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def edit_distances(groups: Sequence[tuple[Shapes, Shapes]], threads: int | None = None) -> list[np.ndarray]:
    """Returns, for each group (A, B), the int32 distances from every tree of A to every tree of B, shaped (A, B).

    It is fastest with the larger set as A. Plain threads are used because numba's own thread pools can abort
    a process that also forks or runs torch's OpenMP.
    """
    with ThreadPoolExecutor(threads or available_cores()) as pool:
        return list(pool.map(lambda group: _all_pairs(*group), groups))


def _all_pairs(first: Shapes, second: Shapes) -> np.ndarray:
    common = np.empty((len(first), len(second)), np.int32)
    step = max(1, _NODES_PER_BLOCK * len(first) // len(first.sizes))
    for start, stop in pairwise([*range(0, len(first), step), len(first)]):
        block = first.between(start, stop)
        common[start:stop] = _common_nodes(block.sizes, block.bounds, second.sizes, second.bounds)
    return (first.node_counts()[:, None] + second.node_counts() - 2 * common).astype(np.int32)


@compiled
def _common_nodes(a: np.ndarray, a_bounds: np.ndarray, b: np.ndarray, b_bounds: np.ndarray) -> np.ndarray:
    # Mirroring both sides keeps the distance, and makes right-branching trees as cheap as left-branching.
    mirrored_a, mirrored_b = _mirror(a, a_bounds), _mirror(b, b_bounds)
    if _count_forests(mirrored_a) * _count_forests(mirrored_b) < _count_forests(a) * _count_forests(b):
        a, b = mirrored_a, mirrored_b
    rows, row_of_tree = _distinct_forests(a, a_bounds)
    columns, column_of_tree = _smallest_first(*_distinct_forests(b, b_bounds))
    slots = _assign_slots(rows, row_of_tree)
    table = np.zeros((slots.max() + 1, columns.shape[1]), np.int32)
    for row in range(1, rows.shape[1]):
        current = table[slots[row]]
        without_root = table[slots[rows[_WITHOUT_ROOT, row]]]
        before = table[slots[rows[_BEFORE, row]]]
        children = table[slots[rows[_CHILDREN, row]]]
        for column in range(np.uint32(1), np.uint32(columns.shape[1])):
            current[column] = max(
                without_root[column],
                before[columns[_BEFORE, column]] + children[columns[_CHILDREN, column]] + 1,
                current[columns[_WITHOUT_ROOT, column]],
            )
    common = np.empty((len(row_of_tree), len(column_of_tree)), np.int32)
    for first, row in enumerate(row_of_tree):
        for second, column in enumerate(column_of_tree):
            common[first, second] = table[slots[row], column]
    return common


@compiled
def _mirror(sizes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A mirror image's postorder is the original's preorder, backwards."""
    mirrored = np.empty_like(sizes)
    ancestors = np.empty(len(sizes), np.int64)  # where each open ancestor's subtree starts
    for tree in range(len(bounds) - 1):
        depth = 0
        for node in range(bounds[tree + 1] - 1, bounds[tree] - 1, -1):
            while depth and ancestors[depth - 1] > node:
                depth -= 1
            ancestors[depth] = node + 1 - sizes[node]
            preorder = ancestors[depth] - bounds[tree] + depth
            mirrored[bounds[tree + 1] - 1 - preorder] = sizes[node]
            depth += 1
    return mirrored


@compiled
def _keyroot_sizes(sizes: np.ndarray) -> np.ndarray:
    """Returns, at each leaf, the size of the largest subtree that starts there, and 0 at phrases."""
    largest = np.zeros(len(sizes), np.int32)
    for node in range(len(sizes)):
        largest[node + 1 - sizes[node]] = sizes[node]
    return largest


@compiled
def _count_forests(sizes: np.ndarray) -> int:
    total = 0
    for size in _keyroot_sizes(sizes):
        total += size
    return total


@compiled
def _distinct_forests(sizes: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the forest table, shaped (3, forests), and the number of each whole tree in it.

    A forest is a sequence of sizes, and dropping its last root leaves a prefix, so a trie finds repeats.
    The numbers are unsigned because numba then skips its check for negative indices.
    """
    capacity = _count_forests(sizes) + 1
    forests = np.zeros((3, capacity), np.uint32)
    last_size = np.empty(capacity, np.int32)
    first_branch, next_branch = np.zeros(capacity, np.int32), np.zeros(capacity, np.int32)
    prefixes = np.empty(len(sizes), np.int32)  # the forest from the keyroot's start up to before each node
    children = np.zeros(len(sizes), np.int32)
    whole = np.empty(len(bounds) - 1, np.int32)
    largest = _keyroot_sizes(sizes)
    count = 1
    for tree in range(len(bounds) - 1):
        # From the right, so that the children of a phrase inside the keyroot are already numbered.
        for start in range(bounds[tree + 1] - 1, bounds[tree] - 1, -1):
            forest = 0
            for node in range(start, start + largest[start]):
                prefixes[node] = forest
                if node + 1 - sizes[node] == start:
                    children[node] = forest
                longer = first_branch[forest]
                while longer and last_size[longer] != sizes[node]:
                    longer = next_branch[longer]
                if not longer:
                    longer, count = count, count + 1
                    last_size[longer], next_branch[longer] = sizes[node], first_branch[forest]
                    first_branch[forest] = longer
                    forests[_WITHOUT_ROOT, longer] = forest
                    forests[_BEFORE, longer] = prefixes[node + 1 - sizes[node]]
                    forests[_CHILDREN, longer] = children[node]
                forest = longer
            whole[tree] = forest
    return forests[:, :count].copy(), whole


@compiled
def _smallest_first(forests: np.ndarray, whole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Renumbers forests by size. A cell then seldom waits for the one before it, which doubles the speed."""
    count = forests.shape[1]
    n_nodes, next_number = np.zeros(count, np.int32), np.zeros(count + 1, np.int32)
    for forest in range(1, count):
        n_nodes[forest] = n_nodes[forests[_WITHOUT_ROOT, forest]] + 1
        next_number[n_nodes[forest] + 1] += 1
    for size in range(count):
        next_number[size + 1] += next_number[size]
    numbers, renumbered = np.zeros(count, np.int32), np.zeros_like(forests)
    for forest in range(1, count):
        next_number[n_nodes[forest]] += 1
        numbers[forest] = next_number[n_nodes[forest]]
        for part in range(3):
            renumbered[part, numbers[forest]] = numbers[forests[part, forest]]
    return renumbered, numbers[whole]


@compiled
def _assign_slots(forests: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Gives each forest a slot for its row of results. A slot is reused after the last forest that reads it.

    A zigzag tree of n words has on the order of n * n forests, but needs only on the order of n slots.
    """
    count = forests.shape[1]
    last_reader = np.zeros(count, np.int64)
    for forest in range(1, count):
        for part in range(3):
            last_reader[forests[part, forest]] = forest
    last_reader[0] = count
    for forest in kept:
        last_reader[forest] = count
    slots = np.zeros(count, np.int32)
    free = np.arange(count - 1, 0, -1)
    n_free = len(free)
    for forest in range(1, count):
        n_free -= 1
        slots[forest] = free[n_free]
        for part in range(3):
            read = forests[part, forest]
            if last_reader[read] == forest:
                last_reader[read] = count
                free[n_free] = slots[read]
                n_free += 1
    return slots
