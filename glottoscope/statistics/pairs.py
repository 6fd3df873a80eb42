"""`Pairs` holds one signal beside one feature set and the surface controls, as arrays over pairs of languages."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from glottoscope.languages import base_language
from glottoscope.statistics.permutations import permutations

CONTROLS = ["subwords", "positions", "script"]
NO_LAYER = -1


def twin_numbers(languages: Iterable[str]) -> np.ndarray:
    """Returns a number for each language, which its two scripts share."""
    return _twin_numbers(tuple(languages))


@lru_cache(maxsize=64)
def _twin_numbers(languages: tuple[str, ...]) -> np.ndarray:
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
        return twin_numbers(self.languages.tolist())

    @cached_property
    def by_language(self) -> sparse.csr_array:
        """Sums the pairs of each language but the fixed one. A language's two scripts count as one."""
        a, b = self.twins[self.a], self.twins[self.b]
        languages = np.setdiff1d(np.union1d(a, b), [] if self.fixed is None else [self.twins[self.fixed]])
        rows, pairs = np.nonzero((languages[:, None] == a) | (languages[:, None] == b))
        starts = np.searchsorted(rows, np.arange(len(languages) + 1))
        return sparse.csr_array((np.ones(len(pairs)), pairs, starts), shape=(len(languages), len(a)))

    @property
    def typology(self) -> np.ndarray:
        return self.reference[self.a, self.b]

    @property
    def orders(self) -> np.ndarray:
        return permutations(len(self.languages), self.fixed, tuple(self.twins.tolist()))

    def count_languages(self) -> int:
        return int(np.count_nonzero(np.bincount(self.twins[np.concatenate([self.a, self.b])])))

    def count_unordered(self) -> int:
        """Both directions of a pair have the same typology, so the second is no new evidence."""
        return len(np.unique(np.minimum(self.a, self.b) * len(self.languages) + np.maximum(self.a, self.b)))

    def digest(self) -> str:
        """Returns a text that is the same for two models if they have the same pairs of languages."""
        languages, places = np.unique(np.concatenate([self.a, self.b]), return_inverse=True)
        return hashlib.sha256(repr(self.languages[languages].tolist()).encode() + places.tobytes()).hexdigest()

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
        net, is_known = np.nan_to_num(self.distances), np.isfinite(self.distances)
        # A row lacks its own language, so the two sides' means take a few rounds to settle.
        for side in (self.a, self.b) * 6:
            members = (np.arange(len(self.languages))[:, None] == side).astype(float)
            net = (net - (members @ net / np.maximum(members @ is_known, 1))[side]) * is_known
        whole = replace(self, net_distances=np.where(is_known, net, np.nan).round(12))
        for scope, side in (("row", self.a), ("column", self.b)):
            for own in np.unique(side):
                yield scope, self.languages[own], replace(whole.where(side == own), fixed=int(own))


class Signals(NamedTuple):
    """One model's signals that have the same pairs and controls, and so are tested together, with one feature set."""

    model: str
    feature_set: str
    columns: list[tuple[str, int]]  # the signal and layer that each number in `pairs.layers` stands for
    pairs: Pairs


def all_pairs(signals: pd.DataFrame, typology: pd.DataFrame) -> Iterator[Signals]:
    """Yields the pairs of each model, feature set and group of signals, among the languages that the set knows."""
    for model, own in signals.groupby("model"):
        for columns, whole in _alike(own):
            for feature_set, matrix in _matrices(typology, whole.languages):
                matrix[whole.twins[:, None] == whole.twins] = np.nan
                is_known = ~np.isnan(matrix).all(axis=1)
                pairs, place = whole.where(is_known[whole.a] & is_known[whole.b]), np.cumsum(is_known) - 1
                if len(pairs.a):
                    known = {"languages": whole.languages[is_known], "reference": matrix[is_known][:, is_known]}
                    pairs = replace(pairs, a=place[pairs.a], b=place[pairs.b], **known)
                    yield Signals(str(model), feature_set, columns, pairs)


def _alike(signals: pd.DataFrame) -> Iterator[tuple[list[tuple[str, int]], Pairs]]:
    """Yields the columns and pairs of each group of one model's signals. The pairs have no reference yet."""
    groups: dict[tuple[object, ...], list[tuple[str, Pairs]]] = defaultdict(list)
    for signal, own in signals.groupby("signal"):
        pairs = _as_pairs(own)
        shared = (values.tobytes() for values in (pairs.languages, pairs.a, pairs.b, pairs.controls))
        groups[pairs.is_directed, *shared].append((str(signal), pairs))
    for group in groups.values():
        columns = [(signal, int(layer)) for signal, pairs in group for layer in pairs.layers]
        distances = np.hstack([pairs.distances for _, pairs in group])
        yield columns, replace(group[0][1], distances=distances, layers=np.arange(len(columns)))


def _as_pairs(signal: pd.DataFrame) -> Pairs:
    places, languages = pd.factorize(pd.concat([signal["language_a"], signal["language_b"]]), sort=True)
    first, second = places.reshape(2, -1)
    row, pairs = pd.factorize(first * len(languages) + second, sort=True)
    column, layers = pd.factorize(signal["layer"].fillna(NO_LAYER).to_numpy(int), sort=True)
    distances, controls = np.full((len(pairs), len(layers)), np.nan), np.empty((len(pairs), len(CONTROLS)))
    distances[row, column], controls[row] = signal["distance"].to_numpy(float), signal[CONTROLS].to_numpy(float)
    a, b = np.divmod(pairs, len(languages))
    is_directed = bool(signal["is_directed"].iloc[0])
    return Pairs(np.array(languages.tolist(), str), a, b, np.empty(0), distances, controls, layers, is_directed)


def _matrices(typology: pd.DataFrame, languages: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Yields each feature set's distances, shaped (languages, languages), with NaN where they are unknown."""
    sets, names = pd.factorize(typology["feature_set"], sort=True)
    a, b = (_places(typology[side], languages) for side in ("language_a", "language_b"))
    # Other languages have the place -1, which is one more row and column.
    matrices = np.full((len(names), len(languages) + 1, len(languages) + 1), np.nan)
    matrices[sets, a, b] = typology["distance"].to_numpy(float)
    return zip(names, matrices[:, :-1, :-1], strict=True)


def _places(keys: pd.Series, languages: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(keys)
    return pd.Index(languages).get_indexer(distinct)[codes]
