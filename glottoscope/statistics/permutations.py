"""What the permutation tests share."""

from functools import lru_cache

import numpy as np

N_PERMUTATIONS = 999
_SEED = 20_240_102
# A permutation that only swaps equal things must count as a tie, whatever rounding does to it.
_TIE = 1e-10


@lru_cache(maxsize=64)
def permutations(n: int, fixed: int | None = None) -> np.ndarray:
    """Orders of range(n), shaped (1 + permutations, n). Row 0 is the identity, and `fixed` never moves."""
    orders = np.tile(np.arange(n), (1 + N_PERMUTATIONS, 1))
    free = [index for index in range(n) if index != fixed]
    orders[1:, free] = np.random.default_rng(_SEED).permuted(orders[1:, free], axis=1)
    return orders


def p_value(statistics: np.ndarray) -> np.ndarray:
    """(1 + permutations at least as large as row 0) / (1 + permutations), by column; NaN where row 0 is."""
    share = (statistics >= statistics[0] - _TIE).mean(axis=0)
    return np.where(np.isnan(statistics[0]), np.nan, share)
