"""The slopes of a score on the amount of text get their intervals and tests here, from resampling whole genera."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special

from glottoscope.statistics import jackknife
from glottoscope.statistics.bootstrap import interval, question_weights
from glottoscope.statistics.correlations import benjamini_hochberg
from glottoscope.statistics.grids import as_table, membership

# Amounts that are off by a factor of three to five give relatives a slope of up to this share of the own slope.
_FROM_INEXACT_AMOUNTS = 0.1
_KEY = ["model", "dataset", "metric"]
_SLOPES = ("own", "relatives")
_FIGURES = [f"{slope}_{name}" for slope in _SLOPES for name in ("slope_low", "slope_high", "p")]
_SCHEMA = pa.schema(dict.fromkeys(_KEY, pa.string()) | dict.fromkeys(_FIGURES, pa.float64()))


def slope_tests(fits: pd.DataFrame, points: pd.DataFrame) -> pa.Table:
    """Returns the interval and p-value of each slope in `fits`.

    `points` has each language's `value`, `own`, `relatives` and `cluster`.
    """
    groups = points.sort_values("language").groupby(_KEY)
    found = []
    for fit in fits.dropna(subset="own_slope").sort_values(_KEY).to_dict("records"):
        own = groups.get_group(tuple(fit[name] for name in _KEY))
        fit |= _tested(own, ["own"], 0)
        if pd.notna(fit["relatives_slope"]):
            fit |= _tested(own, ["own", "relatives"], _FROM_INEXACT_AMOUNTS * abs(fit["own_slope"]))
        found.append(fit)
    return as_table(found, _SCHEMA)


def with_q_values(tests: pa.Table) -> pa.Table:
    """Adds q-values to the rows of `slope_tests`. They allow for all the rows, of whichever model."""
    for slope in _SLOPES:
        p = tests[f"{slope}_p"].to_pandas()
        q = pd.Series(benjamini_hochberg(p.dropna()), p.dropna().index).reindex(p.index)
        tests = tests.append_column(f"{slope}_q", pa.array(q, pa.float64(), from_pandas=True))
    return tests


def _tested(points: pd.DataFrame, regressors: list[str], margin: float) -> dict[str, float]:
    """Returns the interval of the last regressor's slope, and the p-value for its being larger in size than `margin`.

    The test is a jackknife, since a thousand resamples cannot give the small p-values that many models call for.
    """
    points = points.dropna(subset=regressors)
    if points["value"].nunique() < 2:
        return {}
    genera, members = membership(points["cluster"].to_numpy(str))
    n = len(genera)
    weights = np.vstack([question_weights(n), np.ones(n), 1 - np.eye(n)])
    slopes = _last_slopes(points[regressors].to_numpy(float), points["value"].to_numpy(float), members, weights)
    drawn, left_out = slopes[: -n - 1, None], slopes[-n - 1 :, None]
    low, high = interval(drawn.round(10), n)
    error = np.maximum(np.sqrt(jackknife.variance(left_out)[0]), jackknife.NEGLIGIBLE)
    p = special.stdtr(n - 1, (np.array([1, -1]) * margin - abs(left_out[0, 0])) / error).sum()
    name = regressors[-1]
    return {f"{name}_slope_low": low[0], f"{name}_slope_high": high[0], f"{name}_p": float(f"{min(p, 1):.8g}")}


def _last_slopes(x: np.ndarray, y: np.ndarray, members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Returns the slope of `y` on the last column of `x` for each row of `weights`, or NaN where it is undefined.

    `members` is shaped (genera, languages), and `weights` (resamples, genera).
    """
    columns = np.column_stack([np.ones(len(y)), x - x.mean(axis=0), y - y.mean()])
    products = np.tensordot(weights, np.einsum("gl,la,lb->gab", members, columns, columns), 1)
    products /= products[:, :1, :1]
    is_defined = np.linalg.det(products[:, :-1, :-1]) > jackknife.NEGLIGIBLE
    slopes = np.full(len(weights), np.nan)
    slopes[is_defined] = np.linalg.solve(products[is_defined, :-1, :-1], products[is_defined, :-1, -1:])[:, -1, 0]
    return slopes
