"""How often a text and its translation are each other's nearest by cosine."""

from math import isqrt

import numpy as np
import torch

from glottoscope.models.cpu_kernel import linear

# Identical vectors can leave a matrix product with different last bits. This much is a tie.
_TIE = 2e-6
_FAR = -1e30
_BLOCK_VALUES = 2**19  # what stays in a CPU's cache


class Points:
    """Among unit vectors the highest cosine is the shortest distance, and distances survive a shift to the mean.

    That keeps the digits which float32 would lose when all cosines are near 1. `vectors` is (languages, items, width),
    zero where `present` is false, and is overwritten.
    """

    def __init__(self, vectors: torch.Tensor, present: torch.Tensor) -> None:
        vectors /= vectors.norm(dim=2, keepdim=True).clamp_min(1e-30)
        vectors -= vectors.sum(dim=(0, 1)) / present.sum()
        self._vectors, self._present = vectors, present
        self._halves = vectors.norm(dim=2).square() / 2
        self._block_values = _BLOCK_VALUES * (1 if vectors.device.type == "cpu" else 128)

    def mutually_nearest(self, one: int, others: slice) -> np.ndarray:
        """Returns, for each other language, the share of common items that are strictly each other's nearest."""
        return shares(self.counts(one, others).cpu().numpy())

    def counts(self, one: int, others: slice) -> torch.Tensor:
        """Returns the numbers of such items and of common items, shaped (2, other languages), on the device."""
        step = max(1, self._block_values // self._vectors.shape[1] ** 2)
        blocks = (slice(first, min(first + step, others.stop)) for first in range(others.start, others.stop, step))
        return torch.cat([self._of_block(one, block) for block in blocks], dim=1)

    def _of_block(self, one: int, others: slice) -> torch.Tensor:
        left, right = self._vectors[one], self._vectors[others]
        n_others, n_items, _ = right.shape
        shared = self._present[one] & self._present[others]
        # Nearness is −‖a − b‖² / 2 = a·b − ‖a‖² / 2 − ‖b‖² / 2. An item that either language lacks is far off.
        left_part, right_part = (torch.where(shared, -own, _FAR) for own in (self._halves[one], self._halves[others]))
        own, rival = torch.empty_like(right_part), torch.full_like(right_part, -torch.inf)
        step = max(isqrt(self._block_values) // 2, self._block_values // n_items)
        for start in range(0, n_items, step):
            rows = slice(start, start + step)
            near = linear(right[:, rows].flatten(0, 1), left).unflatten(0, (n_others, -1))
            near.add_(right_part[:, rows, None]).add_(left_part[:, None])
            own[:, rows] = (diagonal := near.diagonal(start, 1, 2))
            diagonal.fill_(-torch.inf)
            rival = torch.maximum(rival, near.amax(dim=1))
            rival[:, rows] = torch.maximum(rival[:, rows], near.amax(dim=2))
        is_found = shared & (own - rival > _TIE * (self._halves[one] + self._halves[others]))
        return torch.stack([is_found, shared]).sum(dim=2)


def shares(counts: np.ndarray) -> np.ndarray:
    """Turns `Points.counts` into shares, which are NaN for languages with no item in common."""
    found, common = counts
    return np.divide(found, common, out=np.full(found.shape, np.nan), where=common > 0)
