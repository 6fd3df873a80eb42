"""Correlations across languages get their intervals here. Relatives are not independent, so whole genera are drawn."""

import numpy as np
import pandas as pd
import pyarrow as pa

from glottoscope.statistics.bootstrap import interval, question_weights
from glottoscope.statistics.grids import as_table

MIN_GENERA = 8
# With three genera outside the Latin script, one interval in seven would exclude a true r of 0.
MIN_UNUSUAL_GENERA = 6
_KEY = ["model", "dataset", "outcome", "figure"]
_ENDS = ("r_low", "r_high", "r_partial_low", "r_partial_high")
_SCHEMA = pa.schema(dict.fromkeys(_KEY, pa.string()) | dict.fromkeys(_ENDS, pa.float64()))


def genus_intervals(rows: pd.DataFrame) -> pa.Table:
    """Returns the intervals of each key's r and partial r. `rows` has a language's `x`, `y`, `amount` and `cluster`."""
    found = []
    for key, own in rows.sort_values([*_KEY, "language"]).groupby(_KEY):
        x, y, amount = (own[name].to_numpy(float) for name in ("x", "y", "amount"))
        genera, kept = own["cluster"].to_numpy(str), ~np.isnan(amount) & (own["figure"] != "amount").to_numpy()
        ends = (*spearman_interval(x, y, genera), *spearman_interval(x[kept], y[kept], genera[kept], amount[kept]))
        found.append(dict(zip((*_KEY, *_ENDS), (*key, *ends), strict=True)))
    return as_table(found, _SCHEMA)


def spearman_interval(
    x: np.ndarray, y: np.ndarray, genera: np.ndarray, control: np.ndarray | None = None
) -> tuple[float, float]:
    """Returns the 95% percentile interval of Spearman's r, or of the partial r that allows for `control`.

    Both ends are NaN if the interval would rest on too few genera.
    """
    distinct, genus_of = np.unique(genera, return_inverse=True)
    if len(distinct) < MIN_GENERA or min(_count_unusual(own, genera) for own in (x, y)) < MIN_UNUSUAL_GENERA:
        return np.nan, np.nan
    copies = question_weights(len(distinct))[:, genus_of].astype(np.float64)

    def products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.einsum("rl,rl,rl->r", copies, left, right)

    ranks = [_centered_ranks(values, copies) for values in (x, y)]
    with np.errstate(invalid="ignore"):
        if control is not None:
            given = _centered_ranks(control, copies)
            ranks = [own - (products(own, given) / products(given, given))[:, None] * given for own in ranks]
        rank_x, rank_y = ranks
        r = products(rank_x, rank_y) / np.sqrt(products(rank_x, rank_x) * products(rank_y, rank_y))
    low, high = interval(r.clip(-1, 1).round(10)[:, None], len(distinct))
    return float(low[0]), float(high[0])


def _count_unusual(values: np.ndarray, genera: np.ndarray) -> int:
    """Returns the fewest genera whose values would have to change for all to be the same."""
    return min(len(set(genera[values != value])) for value in np.unique(values))


def _centered_ranks(values: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Returns each value's rank in each resample, less the mean rank: (copies below it − copies above it) / 2."""
    return copies @ np.sign(values[None] - values[:, None]) / 2
