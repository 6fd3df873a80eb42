"""Groups languages by their distances inside a model, with average linkage."""

import numpy as np
import pyarrow as pa

from glottoscope.warehouse.rows import Row

_SCHEMA = pa.schema(
    {"model": pa.string(), "unit": pa.string(), "layer": pa.int64(), "language": pa.string(), "genus": pa.string()}
    | dict.fromkeys(("height", "place", "parent_height", "parent_place"), pa.float64())
)


def language_trees(pairs: pa.Table, genus_of: dict[str, str | None]) -> pa.Table:
    """Returns a row for each node but the root of each tree of languages.

    `pairs` has the columns model, unit, layer, language_a, language_b and centered_cosine.
    `height` is the distance at which a node's languages join, and `place` runs from 0 to 1 along the leaves.
    Only a leaf has a language. A node has a genus if all its languages share one.
    """
    lists = ["language_a", "language_b", "centered_cosine"]
    groups = pairs.group_by(["model", "unit", "layer"], use_threads=False).aggregate([(name, "list") for name in lists])
    nodes = []
    for at, key in enumerate(groups.select(["model", "unit", "layer"]).to_pylist()):
        languages, distances = _matrix(*(groups[f"{name}_list"][at].values for name in lists))
        if len(languages) > 2:
            nodes += [key | node for node in _nodes(languages, distances, genus_of)]
    return pa.Table.from_pylist(nodes, _SCHEMA)


def _matrix(first: pa.Array, second: pa.Array, cosines: pa.Array) -> tuple[list[str], np.ndarray]:
    """Returns a full matrix for linkage, by dropping the languages that lack most distances until none is missing."""
    encoded = pa.concat_arrays([first, second]).dictionary_encode()
    a, b = encoded.indices.to_numpy().reshape(2, -1)
    languages = encoded.dictionary.to_pylist()
    distances = np.full((len(languages), len(languages)), np.nan)
    distances[a, b] = distances[b, a] = np.maximum(0, 1 - cosines.to_numpy(zero_copy_only=False))
    np.fill_diagonal(distances, 0)
    while (n_missing := np.isnan(distances).sum(axis=0)).any():
        worst = n_missing.argmax()
        del languages[worst]
        distances = np.delete(np.delete(distances, worst, 0), worst, 1)
    return languages, distances


def _nodes(languages: list[str], distances: np.ndarray, genus_of: dict[str, str | None]) -> list[Row]:
    from scipy.cluster.hierarchy import leaves_list, linkage

    merges = linkage(distances[np.triu_indices(len(languages), 1)], "average")
    places = (np.argsort(leaves_list(merges)) + 0.5) / len(languages)
    nodes: list[Row] = [
        {"language": language, "genus": genus_of.get(language), "height": 0.0, "place": place}
        for language, place in zip(languages, places.tolist(), strict=True)
    ]
    for left, right, height, _ in merges.tolist():
        a, b = nodes[int(left)], nodes[int(right)]
        place = (a["place"] + b["place"]) / 2
        for child in (a, b):
            child.update(parent_height=height, parent_place=place)
        nodes.append({"genus": a["genus"] if a["genus"] == b["genus"] else None, "height": height, "place": place})
    return nodes[:-1]
