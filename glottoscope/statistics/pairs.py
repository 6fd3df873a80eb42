"""`Pairs` holds one signal beside one feature set and the surface controls, as arrays over pairs of languages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from glottoscope.languages import base_language
from glottoscope.statistics.permutations import permutations

CONTROLS = ["subwords", "positions", "script"]
NO_LAYER = -1


def twin_numbers(languages: Iterable[str]) -> np.ndarray:
    """Returns a number for each language, which its two scripts share."""
    return np.unique([base_language(key) for key in languages], return_inverse=True)[1]


@dataclass(frozen=True)
class Pairs:
    languages: np.ndarray  # sorted keys
    a: np.ndarray  # (pairs,), places in `languages`
    b: np.ndarray
    reference: np.ndarray  # typological distance, (languages, languages); NaN where unknown
    distances: np.ndarray  # in the model, (pairs, layers); NaN where undefined
    controls: np.ndarray  # (pairs, controls)
    layers: np.ndarray
    is_directed: bool = False
    fixed: int | None = None  # the language of a row or column
    net_distances: np.ndarray | None = None  # of a row or column: less each language's term in the whole matrix

    @cached_property
    def twins(self) -> np.ndarray:
        return twin_numbers(self.languages)

    @property
    def typology(self) -> np.ndarray:
        return self.reference[self.a, self.b]

    @property
    def orders(self) -> np.ndarray:
        return permutations(len(self.languages), self.fixed, tuple(self.twins.tolist()))

    def count_languages(self) -> int:
        return len(np.union1d(self.twins[self.a], self.twins[self.b]))

    def count_unordered(self) -> int:
        """Both directions of a pair have the same typology, so the second is no new evidence."""
        return len(np.unique(np.minimum(self.a, self.b) * len(self.languages) + np.maximum(self.a, self.b)))

    def where(self, kept: np.ndarray, layers: np.ndarray | slice = slice(None)) -> "Pairs":
        rows = {name: getattr(self, name)[kept] for name in ("a", "b", "controls")}
        net = None if self.net_distances is None else self.net_distances[kept][:, layers]
        distances = self.distances[kept][:, layers]
        return replace(self, **rows, distances=distances, net_distances=net, layers=self.layers[layers])

    def complete(self) -> Iterator["Pairs"]:
        """Yields groups of layers, each on the pairs for which all is known. Nearly always there is one."""
        is_known = np.isfinite(self.distances + (self.typology + self.controls.sum(axis=1))[:, None])
        group_of = pd.factorize(np.array([column.tobytes() for column in is_known.T], object))[0]
        for group in range(group_of.max() + 1):
            layers = np.flatnonzero(group_of == group)
            if is_known[:, layers[0]].any():
                yield self.where(is_known[:, layers[0]], layers)

    def scopes(self) -> Iterator[tuple[str, str, "Pairs"]]:
        """Yields each scope with its language, which is "" for the matrix, and its pairs."""
        yield "matrix", "", self
        if not self.is_directed:
            return
        net = pd.DataFrame(self.distances)
        # A row lacks its own language, so the two sides' means take a few rounds to settle.
        for side in (self.a, self.b) * 6:
            net = net - net.groupby(side).transform("mean")
        whole = replace(self, net_distances=net.to_numpy().round(12))
        for scope, side in (("row", self.a), ("column", self.b)):
            for own in np.unique(side):
                yield scope, self.languages[own], replace(whole.where(side == own), fixed=int(own))


def all_pairs(signals: pd.DataFrame, typology: pd.DataFrame) -> Iterator[tuple[dict[str, str], Pairs]]:
    """Yields the pairs of each signal, model and feature set, over the languages that the feature set knows."""
    matrices = {
        str(feature_set): own.pivot(index="language_a", columns="language_b", values="distance")
        for feature_set, own in typology.groupby("feature_set")
    }
    for (signal, model), own in signals.fillna({"layer": NO_LAYER}).groupby(["signal", "model"]):
        by_pair = own.pivot(index=["language_a", "language_b"], columns="layer", values="distance")
        controls = own.groupby(["language_a", "language_b"])[CONTROLS].first().loc[by_pair.index].to_numpy(float)
        first, second = (by_pair.index.get_level_values(level) for level in (0, 1))
        everyone = first.unique().union(second.unique())
        twins = twin_numbers(everyone)
        for feature_set, matrix in matrices.items():
            known = matrix.reindex(index=everyone, columns=everyone).astype(float)
            known = known.mask(twins[:, None] == twins)
            languages = everyone[known.notna().any(axis=1)]
            a, b = languages.get_indexer(first), languages.get_indexer(second)
            pairs = Pairs(
                languages.to_numpy(str),
                a,
                b,
                known.loc[languages, languages].to_numpy(),
                by_pair.to_numpy(float),
                controls,
                by_pair.columns.to_numpy(),
                bool(own["is_directed"].iloc[0]),
            ).where((a >= 0) & (b >= 0))
            if len(pairs.a):
                yield {"signal": str(signal), "model": str(model), "feature_set": feature_set}, pairs
