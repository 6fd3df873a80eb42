"""The three surface controls for one set of texts.

`subwords` gives each subword id a Gaussian vector, and `positions` adds one for each position. The wider such vectors
are, the nearer they come to being orthogonal and equally long. We compute that limit, in which a text's mean vector is
the share of each id and position in it. So there is no seed, and no noise.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from glottoscope.models.tokens import Encode
from glottoscope.scripts import main_script
from glottoscope.surface.schemas import SURFACE_CONTROLS

_TEXTS_AT_ONCE = 20_000
_N_IDS = 2**21  # above any vocabulary; the positions' columns come after
_N_COLUMNS = _N_IDS + 2**18
_CONTROLS = ("subwords", "positions")


class Text(NamedTuple):
    language: str
    item: str  # the same in its translations
    text: str
    group: str | None = None  # of items that are ranked against each other, so that only their differences count


class _Block(NamedTuple):
    """Some items in all their languages, a row for each text."""

    languages: np.ndarray
    items: np.ndarray  # numbered from 0 within the block
    vectors: dict[str, sparse.csr_array]  # by control


def surface_distances(
    name: str, texts: Sequence[Text], encode: Encode, is_parallel: bool = True, with_centered: bool = False
) -> Iterator[pa.Table]:
    """`SURFACE_CONTROLS`: 1 less the mean cosine between translations, or else between the languages' mean vectors."""
    languages = sorted({text.language for text in texts})
    if len(languages) < 2:
        return
    blocks: Iterable[_Block] = _blocks(texts, languages, encode)
    forms = {name: dict.fromkeys(_CONTROLS, np.zeros(_N_COLUMNS))}
    if not is_parallel:
        blocks = [_mean_vectors(blocks, len(languages))]
    elif with_centered:
        blocks = list(blocks)
        means = _mean_vectors(blocks, len(languages)).vectors
        forms[f"{name}_centered"] = {control: means[control].mean(axis=0) for control in _CONTROLS}

    a, b = np.triu_indices(len(languages), 1)
    scripts = _main_scripts(texts, languages)
    shared = {"language_a": np.take(languages, a), "language_b": np.take(languages, b)}
    shared["script"] = (scripts[a] != scripts[b]).astype(float)
    for form, origins in forms.items():
        sums = sum(
            np.array([_summed_cosines(block, control, origins[control], len(languages)) for control in _CONTROLS])
            for block in blocks
        )
        with np.errstate(invalid="ignore"):
            distances = {
                control: pa.array(1 - np.clip(total / count, -1, 1)[a, b], from_pandas=True)
                for control, (total, count) in zip(_CONTROLS, np.asarray(sums), strict=True)
            }
        yield pa.table({"texts": [form] * len(a)} | shared | distances, SURFACE_CONTROLS)


def _main_scripts(texts: Sequence[Text], languages: list[str]) -> np.ndarray:
    by_language = defaultdict(list)
    for text in texts:
        by_language[text.language].append(text.text)
    return np.array([main_script("".join(by_language[language])) or "" for language in languages])


def _blocks(texts: Sequence[Text], languages: list[str], encode: Encode) -> Iterator[_Block]:
    by_item = defaultdict(list)
    for text in texts:
        by_item[text.group or text.item].append(text)
    items, step = sorted(by_item), max(1, _TEXTS_AT_ONCE // max(map(len, by_item.values())))
    for start in range(0, len(items), step):
        own = [text for item in items[start : start + step] for text in by_item[item]]
        encoded = encode([text.text for text in own])
        lengths = np.array([len(text.own) for text in encoded])
        rows = np.repeat(np.arange(len(own)), lengths)
        ids = np.array([text.ids[at] for text in encoded for at in text.own], int)
        positions = np.array([at for text in encoded for at in text.own], int)
        subwords, places = (
            sparse.csr_array((1 / lengths[rows], (rows, columns)), shape=(len(own), _N_COLUMNS))
            for columns in (ids, _N_IDS + positions)
        )
        if own[0].group:
            subwords, places = (_less_group_means(vectors, own) for vectors in (subwords, places))
        yield _Block(
            np.searchsorted(languages, [text.language for text in own]),
            np.unique([text.item for text in own], return_inverse=True)[1],
            {"subwords": subwords, "positions": subwords + places},
        )


def _less_group_means(vectors: sparse.csr_array, texts: Sequence[Text]) -> sparse.csr_array:
    _, groups, sizes = np.unique(
        [f"{own.language} {own.group}" for own in texts], return_inverse=True, return_counts=True
    )
    members = sparse.csr_array((np.ones(len(texts)), (groups, np.arange(len(texts)))))
    return vectors - members.T @ (sparse.diags_array(1 / sizes) @ members @ vectors)


def _mean_vectors(blocks: Iterable[_Block], n_languages: int) -> _Block:
    """Each language's mean vector, as one item."""
    sums = dict.fromkeys(_CONTROLS, sparse.csr_array((n_languages, _N_COLUMNS)))
    counts = np.zeros(n_languages)
    for block in blocks:
        rows = np.arange(len(block.languages))
        members = sparse.csr_array((np.ones(len(rows)), (block.languages, rows)), shape=(n_languages, len(rows)))
        sums = {control: sums[control] + members @ block.vectors[control] for control in _CONTROLS}
        counts += members.sum(axis=1)
    means = {control: sparse.diags_array(1 / counts) @ own for control, own in sums.items()}
    return _Block(np.arange(n_languages), np.zeros(n_languages, int), means)


def _summed_cosines(block: _Block, control: str, origin: np.ndarray, n_languages: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of languages, the sum of its items' cosines as seen from `origin`, and their number.

    (x - o)·(y - o) is multiplied out, since x - o itself would not be sparse.
    """
    vectors = block.vectors[control].tocoo()
    along, own = vectors @ origin, origin @ origin
    squares = vectors.power(2).sum(axis=1) - 2 * along + own
    inverse_norms = np.where(squares > 1e-12, 1 / np.sqrt(np.maximum(squares, 1e-12)), 0)

    # With columns of its own for each item, one product sums x·y over all items.
    used, columns = np.unique(block.items[vectors.row] * _N_COLUMNS + vectors.col, return_inverse=True)
    entries = (vectors.data * inverse_norms[vectors.row], (block.languages[vectors.row], columns))
    side_by_side = sparse.csr_array(entries, shape=(n_languages, len(used)))
    scales, shifts = np.zeros((2, n_languages, block.items.max() + 1))
    scales[block.languages, block.items] = inverse_norms
    shifts[block.languages, block.items] = inverse_norms * along
    total = (side_by_side @ side_by_side.T).toarray() - shifts @ scales.T - scales @ shifts.T + own * scales @ scales.T
    return total, np.sign(scales) @ np.sign(scales).T
