"""The links ask whether languages that lie close in a model behave alike, as in the answers that carry over."""

import numpy as np
import pandas as pd
import pyarrow as pa

from glottoscope.statistics.correlations import benjamini_hochberg
from glottoscope.statistics.grids import as_table
from glottoscope.statistics.pairs import CONTROLS, Pairs
from glottoscope.statistics.partial import partial_statistics

_TEXT, _FLOAT = pa.string(), pa.float64()
_PAIR = ["language_a", "language_b"]
_KEY = {"model": _TEXT, "behaviour": _TEXT, "layer": pa.int32()}
_LINKS = pa.schema(
    _KEY
    | dict.fromkeys(("r", "r_partial", "p_partial", "q_partial"), _FLOAT)
    | dict.fromkeys(("n_pairs", "n_languages"), pa.int64())
)


def with_link_tests(correlations: pd.DataFrame, pairs: pd.DataFrame) -> pa.Table:
    """`pairs` has each pair's `distance` at each layer, its `value` of a behaviour, and the surface controls."""
    if correlations.empty:
        return as_table([], _LINKS)
    tests = []
    for (model, behaviour), own in pairs.groupby(["model", "behaviour"]):
        for complete in _as_pairs(own, behaviour == "drift").complete():
            key = {"model": model, "behaviour": behaviour, "layer": complete.layers}
            tests.append(pd.DataFrame(key | partial_statistics(complete) | {"n_languages": complete.count_languages()}))
    table = correlations.merge(pd.concat(tests), how="left", on=list(_KEY)) if tests else correlations
    table = table.reindex(columns=_LINKS.names).sort_values(list(_KEY), ignore_index=True).fillna({"n_languages": 0})
    families = table.dropna(subset="p_partial").groupby(["model", "behaviour"])
    table["q_partial"] = families["p_partial"].transform(benjamini_hochberg)
    return as_table(table, _LINKS)


def _as_pairs(rows: pd.DataFrame, is_drift: bool) -> Pairs:
    """The behaviour takes the place of typology, with its sign turned, so that it too is a distance."""
    by_layer = rows.pivot(index=_PAIR, columns="layer", values="distance")
    of_pair = rows.groupby(_PAIR)[["value", *CONTROLS]].first().loc[by_layer.index]
    languages, places = np.unique(by_layer.index.to_frame().to_numpy(str).T, return_inverse=True)
    a, b = places.reshape(2, -1)
    reference = np.full((len(languages), len(languages)), np.nan)
    reference[a, b] = -of_pair["value"].to_numpy(float)
    controls = of_pair[CONTROLS].to_numpy(float)
    # As a target, English is like no other language, so the jackknife never leaves it out.
    fixed = languages.tolist().index("en") if is_drift and "en" in languages else None
    distances, layers = by_layer.to_numpy(float), by_layer.columns.to_numpy()
    return Pairs(languages, a, b, reference, distances, controls, layers, is_directed=is_drift, fixed=fixed)
