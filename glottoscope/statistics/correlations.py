"""p-values for the correlations that SQL has computed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special, stats

from glottoscope.statistics.grids import as_table
from glottoscope.statistics.mantel import mantel_p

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
_TYPOLOGY = pa.schema(_KEY | _TESTS | {"q_mantel": _FLOAT})
_PROBE_TREE = pa.schema(
    {"model": _TEXT, "measure": _TEXT, "layer": pa.int32()} | _TESTS | {"r_excess": _FLOAT, "p_mantel_excess": _FLOAT}
)
_NO_LAYER = -1


def pearson_p(r: pd.Series, n_pairs: pd.Series) -> np.ndarray:
    """Two-sided, from the exact distribution of r for independent normal pairs."""
    size, shape = r.abs().to_numpy(float, na_value=np.nan), n_pairs.to_numpy(float) / 2 - 1
    p = np.minimum(2 * special.betainc(shape, shape, (1 - size) / 2), 1)
    return np.where((shape == 0) & np.isfinite(size), 1.0, p)


def with_typology_p_values(correlations: pd.DataFrame, signals: pd.DataFrame, typology: pd.DataFrame) -> pa.Table:
    if correlations.empty:
        return as_table([], _TYPOLOGY)
    matrices = {
        feature_set: pairs.pivot(index="language_a", columns="language_b", values="distance")
        for feature_set, pairs in typology.groupby("feature_set")
    }
    tests = [
        pd.DataFrame({"model": model, "signal": signal} | columns)
        for (model, signal), own in signals.fillna({"layer": _NO_LAYER}).groupby(["model", "signal"])
        for columns in _mantel_tests(own, matrices)
    ]
    table = correlations.astype({"language": "str"}).fillna({"layer": _NO_LAYER, "language": ""})
    table = table.merge(pd.concat(tests), how="left", on=list(_KEY)) if tests else table.assign(p_mantel=np.nan)
    table = table.sort_values(list(_KEY), ignore_index=True)
    table["p_pearson"] = pearson_p(table["r"], table["n_pairs"])
    table["p_mantel"] = table["p_mantel"].where(table["r"].notna())
    families = table.dropna(subset="p_mantel").groupby(["model", "signal", "feature_set", "scope"])
    table["q_mantel"] = families["p_mantel"].transform(stats.false_discovery_control)
    table["layer"] = table["layer"].astype("Int32").mask(table["layer"] == _NO_LAYER)
    table["language"] = table["language"].mask(table["language"] == "")
    return as_table(table, _TYPOLOGY)


def _mantel_tests(signal: pd.DataFrame, matrices: dict[Any, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    """All layers of one model's signal at once, for each feature set and scope."""
    by_pair = signal.pivot(index=["language_a", "language_b"], columns="layer", values="distance")
    first, second = (by_pair.index.get_level_values(level) for level in (0, 1))
    everyone = first.unique().union(second.unique())
    for feature_set, matrix in matrices.items():
        languages = everyone[matrix.loc[everyone, everyone].notna().any(axis=1)]
        reference = matrix.loc[languages, languages].to_numpy(float)
        a, b = languages.get_indexer(first), languages.get_indexer(second)
        is_known = (a >= 0) & (b >= 0)
        scopes: list[tuple[str, int | None, np.ndarray]] = [("matrix", None, is_known)]
        if signal["is_directed"].iloc[0]:
            scopes += [("row", own, is_known & (a == own)) for own in range(len(languages))]
            scopes += [("column", own, is_known & (b == own)) for own in range(len(languages))]
        for scope, own, pairs in scopes:
            if pairs.any():
                yield {
                    "feature_set": feature_set,
                    "scope": scope,
                    "language": "" if own is None else languages[own],
                    "layer": by_pair.columns,
                    "p_mantel": mantel_p(reference, a[pairs], b[pairs], by_pair.to_numpy(float)[pairs], own),
                }


def with_probe_tree_p_values(correlations: pd.DataFrame, pairs: pd.DataFrame) -> pa.Table:
    if correlations.empty:
        return as_table([], _PROBE_TREE)
    key, tests = ["model", "measure", "layer"], []
    for values, own in pairs.sort_values(["language_a", "language_b"]).groupby(key):
        languages, (a, b) = _positions(own)
        reference = np.full((len(languages), len(languages)), np.nan)
        reference[a, b] = own["probe_error"]
        plain, excess = mantel_p(reference, a, b, own[["tree_distance", "excess_distance"]].to_numpy(float))
        tests.append(dict(zip(key, values, strict=True)) | {"p_mantel": plain, "p_mantel_excess": excess})
    table = correlations.merge(pd.DataFrame(tests), on=key).sort_values(key)
    table["p_pearson"] = pearson_p(table["r"], table["n_pairs"])
    table["p_mantel"] = table["p_mantel"].where(table["r"].notna())
    table["p_mantel_excess"] = table["p_mantel_excess"].where(table["r_excess"].notna())
    return as_table(table, _PROBE_TREE)


def _positions(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The sorted languages, and where in them each pair's two are, shaped (2, pairs)."""
    languages, positions = np.unique(pairs[["language_a", "language_b"]].to_numpy(str).T, return_inverse=True)
    return languages, positions.reshape(2, -1)
