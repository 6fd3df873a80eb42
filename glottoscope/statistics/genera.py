"""Intervals for correlations across languages. Related languages are not independent, so whole genera are drawn."""

import numpy as np
import pandas as pd
import pyarrow as pa

from glottoscope.statistics.bootstrap import interval, question_weights
from glottoscope.statistics.grids import as_table

MIN_GENERA = 8
# With three genera outside the Latin script, one interval in seven would exclude a true r of 0.
MIN_UNUSUAL_GENERA = 6
_KEY = ["model", "dataset", "outcome", "figure"]
_SCHEMA = pa.schema(dict.fromkeys(_KEY, pa.string()) | dict.fromkeys(("r_low", "r_high"), pa.float64()))


def genus_intervals(rows: pd.DataFrame) -> pa.Table:
    """`rows` has a language's `x`, `y` and `cluster` for each key."""
    found = []
    for key, own in rows.sort_values([*_KEY, "language"]).groupby(_KEY):
        low, high = spearman_interval(own["x"].to_numpy(float), own["y"].to_numpy(float), own["cluster"].to_numpy(str))
        found.append(dict(zip(_KEY, key, strict=True)) | {"r_low": low, "r_high": high})
    return as_table(found, _SCHEMA)


def spearman_interval(x: np.ndarray, y: np.ndarray, genera: np.ndarray) -> tuple[float, float]:
    """The 95% percentile interval of Spearman's r. It is NaN if it would rest on too few genera."""
    distinct, genus_of = np.unique(genera, return_inverse=True)
    if len(distinct) < MIN_GENERA or min(_count_unusual(own, genera) for own in (x, y)) < MIN_UNUSUAL_GENERA:
        return np.nan, np.nan
    copies = question_weights(len(distinct))[:, genus_of].astype(np.float64)
    rank_x, rank_y = (_centered_ranks(values, copies) for values in (x, y))
    with np.errstate(invalid="ignore"):
        r = (copies * rank_x * rank_y).sum(1) / np.sqrt((copies * rank_x**2).sum(1) * (copies * rank_y**2).sum(1))
    low, high = interval(r.clip(-1, 1).round(10)[:, None], len(distinct))
    return float(low[0]), float(high[0])


def _count_unusual(values: np.ndarray, genera: np.ndarray) -> int:
    """The fewest genera whose values would have to change for all to be the same."""
    return min(len(set(genera[values != value])) for value in np.unique(values))


def _centered_ranks(values: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """In each resample: half of the copies below a value, less half of those above."""
    return copies @ np.sign(values[None] - values[:, None]) / 2
