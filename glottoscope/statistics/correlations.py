"""The correlations that SQL has computed get their tests, their intervals and the partial r here."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special

from glottoscope.statistics.grids import as_table
from glottoscope.statistics.jackknife import correlation_interval, left_out_raw_correlations
from glottoscope.statistics.mantel import mantel_p
from glottoscope.statistics.pairs import NO_LAYER, Pairs, all_pairs, twin_numbers
from glottoscope.statistics.partial import tested_partial_correlations
from glottoscope.statistics.permutations import permutations

_TEXT, _FLOAT = pa.string(), pa.float64()
_KEY = {
    "model": _TEXT,
    "signal": _TEXT,
    "layer": pa.int32(),
    "feature_set": _TEXT,
    "scope": _TEXT,
    "language": _TEXT,
}
_TESTS = {"r": _FLOAT, "n_pairs": pa.int64(), "p_pearson": _FLOAT, "p_mantel": _FLOAT}
_PARTIAL = ("r_partial", "r_partial_low", "r_partial_high", "p_partial")
_TYPOLOGY = pa.schema(
    _KEY
    | _TESTS
    | dict.fromkeys(("q_mantel", "r_low", "r_high", "r_surface", *_PARTIAL, "q_partial"), _FLOAT)
    | {"n_languages": pa.int64()}
)
# For `correlation_differences`, a matrix keeps the digest of its pairs, and r without each language as float64's bytes.
_LEFT_OUT = pa.struct({"pairs": _TEXT, "r": pa.binary(), "r_partial": pa.binary()})
_SIGNAL_TESTS = pa.schema(
    _KEY
    | dict.fromkeys(("p_mantel", "r_low", "r_high", *_PARTIAL), _FLOAT)
    | {"n_languages": pa.int64(), "left_out": _LEFT_OUT}
)
_PROBE_TREE = pa.schema(
    {"model": _TEXT, "measure": _TEXT, "layer": pa.int32()}
    | _TESTS
    | {"r_excess": _FLOAT, "p_mantel_excess": _FLOAT, "n_languages": pa.int64()}
)
_DECIMALS = 10  # as SQL rounds r


def pearson_p(r: pd.Series, n_pairs: pd.Series) -> np.ndarray:
    """Returns the two-sided p-value, from the exact distribution of r for independent normal pairs."""
    size, shape = r.abs().to_numpy(float, na_value=np.nan), n_pairs.to_numpy(float) / 2 - 1
    p = np.minimum(2 * special.betainc(shape, shape, (1 - size) / 2), 1)
    return np.where((shape == 0) & np.isfinite(size), 1.0, p)


def typology_tests(signals: pd.DataFrame, typology: pd.DataFrame) -> pa.Table:
    """Returns the tests, the intervals and the partial r of each signal, layer, feature set and scope."""
    found: dict[str, list[Any]] = {name: [] for name in _SIGNAL_TESTS.names}
    for model, feature_set, columns, matrix in all_pairs(signals, typology):
        for scope, language, pairs in matrix.scopes():
            key = {"model": model, "feature_set": feature_set, "scope": scope, "language": language}
            for layers, figures in _statistics(pairs):
                figures["signal"], figures["layer"] = zip(*(columns[layer] for layer in layers), strict=True)
                for name, values in found.items():
                    values += [key[name]] * len(layers) if name in key else figures[name]
    arrays = [pa.array(found[field.name], field.type, from_pandas=True) for field in _SIGNAL_TESTS]
    return pa.table(arrays, schema=_SIGNAL_TESTS)


def with_typology_statistics(correlations: pd.DataFrame, tests: pd.DataFrame) -> pa.Table:
    """Sets the rows of `typology_tests` beside SQL's r, and corrects their p-values."""
    if correlations.empty:
        return as_table([], _TYPOLOGY)
    table = correlations.astype({"language": "str"}).fillna({"layer": NO_LAYER, "language": ""})
    table = table.merge(tests.astype({name: table[name].dtype for name in _KEY}), how="left", on=list(_KEY))
    table = table.sort_values(list(_KEY), ignore_index=True).fillna({"n_languages": 0})
    table["p_pearson"] = pearson_p(table["r"], table["n_pairs"])
    table.loc[table["r"].isna(), ["p_mantel", "r_low", "r_high", *_PARTIAL]] = np.nan
    # The excess is noisier for some pairs than for others, so permuting languages would find too much in it.
    table.loc[table["signal"] == "carry_over", "p_mantel"] = np.nan
    for test in ("mantel", "partial"):
        families = table.dropna(subset=f"p_{test}").groupby(["model", "signal", "feature_set", "scope"])
        table[f"q_{test}"] = families[f"p_{test}"].transform(benjamini_hochberg)
    table["layer"] = table["layer"].astype("Int32").mask(table["layer"] == NO_LAYER)
    table["language"] = table["language"].mask(table["language"] == "")
    return as_table(table, _TYPOLOGY)


def _statistics(pairs: Pairs) -> Iterator[tuple[list[int], dict[str, Sequence[Any]]]]:
    """Yields groups of layers, with each figure's value at each of them."""
    p_mantel = mantel_p(pairs.reference, pairs.a, pairs.b, pairs.distances, pairs.orders)
    for own in pairs.complete():
        raw, (partial, arrays) = left_out_raw_correlations(own), tested_partial_correlations(own)
        low, high = np.round(correlation_interval(raw), _DECIMALS)
        arrays |= {"r_low": low, "r_high": high, "p_mantel": p_mantel[own.layers]}
        figures = {name: values.tolist() for name, values in arrays.items()}
        figures |= {"n_languages": [own.count_languages()] * len(low), "left_out": [None] * len(low)}
        if own.fixed is None:
            digest = own.digest()
            figures["left_out"] = [
                (digest, r.tobytes(), net.tobytes()) for r, net in zip(raw.T, partial.T, strict=True)
            ]
        yield own.layers.tolist(), figures


def with_probe_tree_p_values(correlations: pd.DataFrame, pairs: pd.DataFrame) -> pa.Table:
    if correlations.empty:
        return as_table([], _PROBE_TREE)
    key, tests = ["model", "measure", "layer"], []
    for values, own in pairs.sort_values(["language_a", "language_b"]).groupby(key):
        languages, (a, b) = _positions(own)
        reference = np.full((len(languages), len(languages)), np.nan)
        reference[a, b] = own["probe_error"]
        twins = twin_numbers(languages)
        orders = permutations(len(languages), twins=tuple(twins.tolist()))
        plain, excess = mantel_p(reference, a, b, own[["tree_distance", "excess_distance"]].to_numpy(float), orders)
        row = {"p_mantel": plain, "p_mantel_excess": excess, "n_languages": twins.max() + 1}
        tests.append(dict(zip(key, values, strict=True)) | row)
    table = correlations.merge(pd.DataFrame(tests), on=key).sort_values(key)
    table["p_pearson"] = pearson_p(table["r"], table["n_pairs"])
    table["p_mantel"] = table["p_mantel"].where(table["r"].notna())
    table["p_mantel_excess"] = table["p_mantel_excess"].where(table["r_excess"].notna())
    return as_table(table, _PROBE_TREE)


def _positions(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Returns the sorted languages, and where in them each pair's two are, shaped (2, pairs)."""
    languages, positions = np.unique(pairs[["language_a", "language_b"]].to_numpy(str).T, return_inverse=True)
    return languages, positions.reshape(2, -1)


def benjamini_hochberg(p_values: pd.Series) -> np.ndarray:
    """Returns the q-values that scipy.stats would, whose import takes a tenth of a small build."""
    order, q = np.argsort(p_values.to_numpy(float))[::-1], np.empty(len(p_values))
    q[order] = np.minimum.accumulate(p_values.to_numpy(float)[order] * (len(q) / np.arange(len(q), 0, -1)))
    return q
