"""URIEL's vectors and family tree (Littell et al. 2017), read from the data files of the lang2vec package.

The package itself cannot be imported with current setuptools.
"""

from collections.abc import Collection
from importlib.metadata import distribution
from typing import Any

import numpy as np
import pyarrow as pa

FEATURE_SETS = {  # name: (file, prefix of its features)
    "syntax": ("feature_averages", "S_"),
    "phonology": ("feature_averages", "P_"),
    "inventory": ("feature_averages", "INV_"),
    "geography": ("geocoord_features", "GC_"),
    "syntax_knn": ("feature_predictions", "S_"),
    "phonology_knn": ("feature_predictions", "P_"),
    "inventory_knn": ("feature_predictions", "INV_"),
}
BUILT_IN_FEATURE_SETS = (*FEATURE_SETS, "genealogy")  # that one comes from the clades


def _load(name: str) -> tuple[Any, Any, Any]:
    """ISO 639-3 codes, feature names, and values shaped (codes, features)."""
    with np.load(str(distribution("lang2vec").locate_file(f"lang2vec/data/{name}.npz"))) as file:
        return file["langs"], file["feats"], file["data"][:, :, 0]


def read_features(codes: Collection[str]) -> pa.Table:
    """Returns the known feature values of these ISO 639-3 codes. URIEL writes -1 for unknown."""
    files = {name: _load(name) for name, _ in set(FEATURE_SETS.values())}
    tables = []
    for feature_set, (name, prefix) in FEATURE_SETS.items():
        languages, features, values = files[name]
        is_wanted = np.isin(languages, list(codes))[:, None] & np.char.startswith(features, prefix)
        rows, columns = np.nonzero(is_wanted & (values >= 0))
        table = {
            "feature_set": pa.array([feature_set] * len(rows), pa.string()),
            "iso639_3": pa.array(languages[rows], pa.string()),
            "feature": pa.array(features[columns], pa.string()),
            "value": values[rows, columns].astype(np.float64),
        }
        tables.append(pa.table(table))
    return pa.concat_tables(tables)


def read_clades() -> pa.Table:
    """Returns each language with every clade that it belongs to."""
    languages, clades, membership = _load("family_features")
    rows, columns = np.nonzero(membership > 0)
    return pa.table({"iso639_3": languages[rows], "clade": clades[columns]})
