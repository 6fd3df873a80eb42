"""The permutation tests share their orders and their p-value."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

N_PERMUTATIONS = 999
_BLOCK_VALUES = 2**18
_SEED = 20_240_102
# A permutation that only swaps equal things must count as a tie, whatever rounding does to it.
_TIE = 1e-10


def permutations(n: int, fixed: int | None = None, twins: tuple[int, ...] | None = None) -> np.ndarray:
    """Returns orders of range(n), shaped (1 + permutations, n). Row 0 is the identity, and `fixed` never moves.

    Places with the same number in `twins` are one language in several scripts. They move together, to the places
    of a language with as many scripts.
    """
    return _permutations(tuple(range(n)) if twins is None else twins, fixed)


@lru_cache(maxsize=64)
def _permutations(twins: tuple[int, ...], fixed: int | None) -> np.ndarray:
    places = defaultdict(list)
    for place, language in enumerate(twins):
        places[language].append(place)
    free = [own for own in places.values() if fixed not in own]
    orders, draw = np.tile(np.arange(len(twins)), (1 + N_PERMUTATIONS, 1)), np.random.default_rng(_SEED)
    for size in sorted(set(map(len, free))):
        alike = np.array([own for own in free if len(own) == size])
        orders[1:, alike] = alike[draw.permuted(np.tile(np.arange(len(alike)), (N_PERMUTATIONS, 1)), axis=1)]
    return orders


def permuted_pairs(matrix: np.ndarray, a: np.ndarray, b: np.ndarray, orders: np.ndarray) -> Iterator[np.ndarray]:
    """Yields `matrix[a, b]` under as many orders as stay in the CPU's cache, shaped (orders, pairs)."""
    for own in np.array_split(orders, min(len(orders), 1 + len(orders) * len(a) // _BLOCK_VALUES)):
        places = (own * len(matrix)).take(a, axis=1)
        places += own.take(b, axis=1)
        yield matrix.take(places)


def p_value(statistics: np.ndarray) -> np.ndarray:
    """Returns (1 + permutations at least as large as row 0) / (1 + permutations) by column; NaN where row 0 is."""
    share = (statistics >= statistics[0] - _TIE).mean(axis=0)
    return np.where(np.isnan(statistics[0]), np.nan, share)
