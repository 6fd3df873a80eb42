"""Intervals of the scores that are a ratio of sums and not a share, such as bits per byte."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from scipy.special import ndtr, stdtrit

from glottoscope.statistics.bootstrap import question_weights
from glottoscope.statistics.grids import as_table

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_KEY = ("model", "dataset", "language", "metric")
_SCHEMA = pa.schema(dict.fromkeys(_KEY, pa.string()) | dict.fromkeys(("low", "high"), pa.float64()))


def ratio_intervals(items: "DuckDBPyRelation") -> pa.Table:
    """Returns the 95% interval of each score that has two or more of these rows of `int_score_items`."""
    lists = "list(part order by item_id) as parts, list(whole order by item_id) as wholes"
    scores = items.aggregate(f"{', '.join(_KEY)}, {lists}").filter("len(parts) > 1").order("len(parts)").df()
    ends = [ratio_interval(*own) for own in zip(scores["parts"], scores["wholes"], strict=True)]
    return as_table(scores.assign(low=[low for low, _ in ends], high=[high for _, high in ends]), _SCHEMA)


def ratio_interval(parts: np.ndarray, wholes: np.ndarray) -> tuple[float, float]:
    """Returns the bootstrap's 95% interval of Σ parts / Σ wholes.

    The plain percentiles are too close with few items, so they are expanded as in Hesterberg 2015.
    """
    n = len(parts)
    sums = question_weights(n)[1:] @ np.stack([parts, wholes], axis=1).astype(np.float64)
    tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.025))
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [tail, 1 - tail]).round(12)
    return float(low), float(high)
