"""Two models' correlations with typology are compared by their medians over layers, on the same pairs of languages."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation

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
_Medians = dict[str, np.ndarray]  # each metric that is defined, shaped (1 + languages left out,)


class _Tested(NamedTuple):
    pairs: str | None  # their digest, if all layers have the same
    medians: _Medians


def correlation_differences(
    tests: DuckDBPyRelation, signals: DuckDBPyRelation, typology: DuckDBPyRelation, models: Collection[tuple[str, str]]
) -> pa.Table:
    """Returns the differences of these pairs of `models`, in both orders.

    Nearly always, two models have the same pairs of languages, and their rows of `typology_tests` say all that is
    needed. Only otherwise are their `signals` read, and fitted again on the pairs that they share.
    """
    distances = cache(typology.df)

    @lru_cache(maxsize=2)
    def pairs_of(model: str) -> dict[tuple[str, str], Pairs]:
        return _known_pairs(signals.filter(ColumnExpression("model") == ConstantExpression(model)).df(), distances())

    @cache
    def refitted(model: str, key: tuple[str, str], kept: bytes) -> _Medians:
        is_kept = np.frombuffer(kept, bool)
        return median_correlations(pairs_of(model)[key].where(is_kept)) if is_kept.any() else {}

    tested, rows = _tested(tests) if models else {}, []
    for model_a, model_b in map(sorted, models):
        first, second = tested.get(model_a, {}), tested.get(model_b, {})
        for key in sorted(first.keys() & second.keys()):
            a, b = first[key].medians, second[key].medians
            if first[key].pairs is None or first[key].pairs != second[key].pairs:
                names_a, names_b = (_names(pairs_of(model)[key]) for model in (model_a, model_b))
                a = refitted(model_a, key, names_a.isin(names_b).tobytes())
                b = refitted(model_b, key, names_b.isin(names_a).tobytes())
            names = {"signal": key[0], "feature_set": key[1], "model_a": model_a, "model_b": model_b}
            rows += [names | row for row in _differences(a, b)]
    rows += [mirrored(row) for row in rows]
    return as_table(rows, _SCHEMA)


def _tested(tests: DuckDBPyRelation) -> dict[str, dict[tuple[str, str], _Tested]]:
    """Returns what the tests have kept of each model, by signal and feature set."""
    found: dict[str, dict[tuple[str, str], _Tested]] = defaultdict(dict)
    groups = tests.filter("scope = 'matrix'").aggregate("model, signal, feature_set, list(left_out)")
    for model, signal, feature_set, layers in groups.fetchall():
        if len({layer["pairs"] for layer in layers}) > 1:
            found[model][signal, feature_set] = _Tested(None, {})
        else:
            r = {name: np.column_stack([np.frombuffer(own[name]) for own in layers]) for name in ("r", "r_partial")}
            found[model][signal, feature_set] = _Tested(layers[0]["pairs"], _medians(r))
    return found


def _known_pairs(signals: pd.DataFrame, typology: pd.DataFrame) -> dict[tuple[str, str], Pairs]:
    """Returns one model's pairs that all layers have, by signal and feature set. A layer without any is left out."""
    found = {}
    for _, feature_set, columns, pairs in all_pairs(signals, typology):
        names = np.array([signal for signal, _ in columns])
        for signal in set(names.tolist()):
            layers = np.flatnonzero((names == signal) & np.isfinite(pairs.distances).any(axis=0))
            is_known = np.isfinite(pairs.distances[:, layers].sum(axis=1) + pairs.typology + pairs.controls.sum(axis=1))
            found[signal, feature_set] = pairs.where(is_known, layers)
    return found


def _names(pairs: Pairs) -> pd.MultiIndex:
    return pd.MultiIndex([pairs.languages] * 2, [pairs.a, pairs.b])


def _differences(first: _Medians, second: _Medians) -> Iterator[dict[str, Any]]:
    for metric in sorted(first.keys() & second.keys()):
        difference = first[metric] - second[metric]
        low, high = np.clip(interval(difference), -2, 2)
        figures = np.round([first[metric][0], second[metric][0], difference[0], low, high], 10)
        yield {"metric": metric, "n_languages": len(difference) - 1} | dict(zip(_FIGURES, figures, strict=True))


def median_correlations(pairs: Pairs) -> _Medians:
    """Returns the median over layers of r and of the partial r, where they are defined."""
    return _medians({"r": left_out_raw_correlations(pairs), "r_partial": left_out_partial_correlations(pairs)})


def _medians(by_layer: dict[str, np.ndarray]) -> _Medians:
    defined = {metric: r[:, np.isfinite(r[0])] for metric, r in by_layer.items()}
    return {metric: np.median(r, axis=1) for metric, r in defined.items() if r.size}
