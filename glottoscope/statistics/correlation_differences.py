"""Two models' correlations with typology are compared by their medians over layers, on the same pairs of languages."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from glottoscope.statistics.differences import mirrored
from glottoscope.statistics.grids import as_table
from glottoscope.statistics.jackknife import interval, left_out_raw_correlations
from glottoscope.statistics.pairs import Pairs, all_pairs
from glottoscope.statistics.partial import left_out_partial_correlations

_FIGURES = ("value_a", "value_b", "difference", "difference_low", "difference_high")
_SCHEMA = pa.schema(
    dict.fromkeys(("signal", "feature_set", "metric", "model_a", "model_b"), pa.string())
    | dict.fromkeys(_FIGURES, pa.float64())
    | {"n_languages": pa.int64()}
)


def correlation_differences(signals: pd.DataFrame, typology: pd.DataFrame) -> pa.Table:
    """Returns both orders of each pair of models."""
    rows = []
    for signal, own in signals.groupby("signal"):
        if own["model"].nunique() < 2:
            continue
        by_feature_set: dict[str, dict[str, Pairs]] = defaultdict(dict)
        for key, pairs in all_pairs(own, typology):
            # A layer without any distance has no r. The others are compared on the pairs that they all have.
            layers = np.flatnonzero(np.isfinite(pairs.distances).any(axis=0))
            is_known = np.isfinite(pairs.distances[:, layers].sum(axis=1) + pairs.typology + pairs.controls.sum(axis=1))
            by_feature_set[key["feature_set"]][key["model"]] = pairs.where(is_known, layers)
        for feature_set, models in by_feature_set.items():
            rows += [{"signal": signal, "feature_set": feature_set} | row for row in _differences(models)]
    rows += [mirrored(row) for row in rows]
    return as_table(rows, _SCHEMA)


def _differences(models: dict[str, Pairs]) -> Iterator[dict[str, Any]]:
    names = {model: list(zip(own.languages[own.a], own.languages[own.b], strict=True)) for model, own in models.items()}
    sets = {model: frozenset(own) for model, own in names.items()}

    @cache
    def medians(model: str, shared: frozenset[tuple[str, str]]) -> dict[str, np.ndarray]:
        return median_correlations(models[model].where(np.array([name in shared for name in names[model]])))

    for model_a, model_b in combinations(models, 2):
        shared = sets[model_a] & sets[model_b]
        first, second = (medians(model, shared) if shared else {} for model in (model_a, model_b))
        for metric in sorted(first.keys() & second.keys()):
            difference = first[metric] - second[metric]
            low, high = np.clip(interval(difference), -2, 2)
            figures = np.round([first[metric][0], second[metric][0], difference[0], low, high], 10)
            key = {"metric": metric, "model_a": model_a, "model_b": model_b, "n_languages": len(difference) - 1}
            yield key | dict(zip(_FIGURES, figures, strict=True))


def median_correlations(pairs: Pairs) -> dict[str, np.ndarray]:
    """Returns each metric that is defined, as its median over layers, shaped (1 + languages left out,)."""
    found = {"r": left_out_raw_correlations(pairs), "r_partial": left_out_partial_correlations(pairs)}
    defined = {metric: r[:, np.isfinite(r[0])] for metric, r in found.items()}
    return {metric: np.median(r, axis=1) for metric, r in defined.items() if r.size}
