"""Many trees in two flat arrays, and the split of a sentence at its gaps (structure paper, Algorithm 1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glottoscope.compiled import compiled


@dataclass(frozen=True)
class Shapes:
    """Tree t is `sizes[bounds[t] : bounds[t + 1]]`: for each node in postorder, the nodes in its subtree.

    Size 1 is a leaf, anything larger a phrase. `(X (X a b) c)` is [1, 1, 3, 1, 5].
    """

    sizes: np.ndarray  # int32
    bounds: np.ndarray  # int64

    @classmethod
    def of(cls, trees: Sequence[Sequence[int]]) -> "Shapes":
        return cls(np.concatenate(trees, dtype=np.int32), bounds_of([len(tree) for tree in trees]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def tree(self, index: int) -> list[int]:
        return self.sizes[self.bounds[index] : self.bounds[index + 1]].tolist()

    def between(self, start: int, stop: int) -> "Shapes":
        bounds = self.bounds[start : stop + 1]
        return Shapes(self.sizes[bounds[0] : bounds[-1]], bounds - bounds[0])

    def node_counts(self) -> np.ndarray:
        return np.diff(self.bounds)


def bounds_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def split_at_gaps(gaps: np.ndarray, counts: np.ndarray) -> Shapes:
    """Splits each sentence at its largest gap (the first, on a tie), and each part likewise.

    `gaps` holds the sentences' gaps end to end, `counts[t]` of them for sentence t. They are compared in
    float32, as they are stored.
    """
    return Shapes(_split(np.array(gaps, np.float32), bounds_of(counts)), bounds_of(2 * counts + 1))


@compiled
def _split(gaps: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    sizes = np.empty(2 * len(gaps) + len(bounds) - 1, np.int32)
    # A gap's phrase stays open until a larger gap or the sentence's end comes.
    open_gaps = np.empty(len(gaps), np.float32)
    open_starts = np.empty(len(gaps), np.int64)
    node = depth = 0
    for sentence in range(len(bounds) - 1):
        end = bounds[sentence + 1]
        for at in range(bounds[sentence], end + 1):
            start = node
            sizes[node] = 1
            node += 1
            while depth and (at == end or open_gaps[depth - 1] < gaps[at]):
                depth -= 1
                start = open_starts[depth]
                sizes[node] = node - start + 1
                node += 1
            if at < end:
                open_gaps[depth], open_starts[depth] = gaps[at], start
                depth += 1
    return sizes
