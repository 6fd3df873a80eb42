"""The paired test and interval of each language's difference from a baseline."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.optimize import brentq
from scipy.special import betainc, betaincinv, ndtr, stdtr, stdtrit

from glottoscope.statistics.correlations import benjamini_hochberg
from glottoscope.statistics.grids import as_table

_TAIL = 0.025
# An integral over a distribution is a weighted sum over its quantiles at these normal scores.
_SCORES = np.linspace(-6, 6, 161)
_WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
_FAMILY = ["comparison", "model", "dataset", "metric"]
_SCHEMA = pa.schema(
    dict.fromkeys((*_FAMILY, "language"), pa.string()) | dict.fromkeys(("low", "high", "p", "q"), pa.float64())
)


class Paired(NamedTuple):
    """The 95% interval of a difference, and its two-sided p-value."""

    low: float
    high: float
    p: float


def paired_tests(pairs: pd.DataFrame) -> pa.Table:
    """Tests the rows of `int_score_pairs` that can be tested. Only those count in the correction that gives q."""
    pairs = pairs[~pairs["is_unfinished"] & (pairs["is_share"] | (pairs["n_items"] > 1))].reset_index(drop=True)
    found = [
        share_difference(*(count / row.design_effect for count in (row.n_gained, row.n_lost, row.n)))
        if row.is_share
        else ratio_difference(row.difference, row.standard_error, row.skewness, row.n_items)
        for row in pairs.itertuples()
    ]
    tests = pairs.join(pd.DataFrame(found, columns=Paired._fields, dtype=float).round({"low": 10, "high": 10}))
    # A baseline that was chosen for its score had as many chances to differ as there were candidates (Bonferroni).
    tests["p"] = (tests["p"] * tests["n_candidates"]).clip(upper=1)
    return as_table(tests.assign(q=tests.groupby(_FAMILY)["p"].transform(benjamini_hochberg)), _SCHEMA)


@lru_cache(maxsize=65_536)
def share_difference(gained: float, lost: float, n: float) -> Paired:
    """Returns McNemar's exact test of n pairs, with the interval that excludes 0 just when p < 0.05.

    Of the pairs, `gained` went from false to true and `lost` from true to false. The interval is that of Fay and
    Lumbard 2021, "Confidence intervals for difference in proportions for matched pairs compatible with exact
    McNemar's or sign tests".
    """
    p = 2 * betainc(max(gained, lost), min(gained, lost) + 1, 0.5) if gained or lost else 1
    return Paired(_lower_end(gained, lost, n), 0 - _lower_end(lost, gained, n), min(1.0, float(p)))


def _lower_end(gained: float, lost: float, n: float) -> float:
    """The difference is θ(2β − 1), where θ is the share of pairs that changed and β the share of gains among those.

    Each has the beta distribution that Clopper and Pearson's interval is read from, on the side that lowers the result.
    """
    changed, same = gained + lost, n - gained - lost
    is_above_zero = gained > 0 and betainc(gained, lost + 1, 0.5) < _TAIL
    shape = (changed, same + 1) if is_above_zero else (changed + 1, same)
    if gained == 0:  # β is 0
        return -float(betaincinv(*shape, 1 - _TAIL)) if same > 1e-9 else -1.0
    theta = betaincinv(*shape, ndtr(_SCORES)) if shape[1] > 1e-9 else np.ones_like(_SCORES)

    def excess(difference: float) -> float:
        return float(_WEIGHTS @ betainc(gained, lost + 1, np.clip((1 + difference / theta) / 2, 0, 1))) - _TAIL

    return float(brentq(excess, *((0, 1) if is_above_zero else (-1, 0))))


def ratio_difference(difference: float, standard_error: float, skewness: float, n: int) -> Paired:
    """Returns the paired t-test of n items and its interval, widened on the side where the items' long tail lies.

    If a model is much worse on a few sentences, a sample that misses those looks both better and surer than it is.
    Hall's 1992 transformation of t allows for that. The skewness of few items is itself unsure, so of the plain and
    the transformed t, the one nearer to 0 counts.
    """
    a = skewness / (3 * np.sqrt(n))
    t = difference / standard_error if difference else 0
    transformed = t + a * t**2 + a**2 * t**3 / 3 + a / 2
    nearer = max(0, min(abs(t), transformed * np.sign(t)))
    critical = stdtrit(n - 1, 1 - _TAIL) * np.array([1, -1])
    inverted = (np.cbrt(1 + 3 * a * (critical - a / 2)) - 1) / a if abs(a) > 1e-9 else critical
    ends = difference - standard_error * np.concatenate([critical, inverted])
    return Paired(float(ends.min()), float(ends.max()), float(2 * stdtr(n - 1, -nearer)))
