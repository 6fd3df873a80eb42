"""How alike two languages' vectors are, layer by layer (structure paper, Equation 1)."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from glottoscope.progress import progress
from glottoscope.similarity.schemas import PAIR_SIMILARITIES

_BLOCK_VALUES = 2**24
# Identical vectors can leave a matrix product with different last bits. This much is a tie.
_TIE = 2e-6


def pair_similarities(embeddings: Path, device: torch.device) -> Iterator[pa.Table]:
    """Holds one unit's vectors at one layer in memory at a time."""
    with pq.ParquetFile(embeddings) as file:
        groups = defaultdict(list)
        for group in range(file.num_row_groups):
            keys = file.read_row_group(group, columns=["unit", "layer"])
            groups[keys["unit"][0].as_py(), keys["layer"][0].as_py()].append(group)
        with progress("Comparing languages", len(groups), "layers") as bar:
            for (unit, layer), row_groups in sorted(groups.items()):
                languages, vectors, present = _read_layer(file, row_groups)
                measures = compare_languages(vectors.to(device), present.to(device))
                del vectors
                a, b = np.triu_indices(len(languages), 1)
                keys = {"unit": [unit] * len(a), "layer": [layer] * len(a)}
                pairs = {"language_a": languages[a], "language_b": languages[b]}
                values = {name: pa.array(matrix[a, b], from_pandas=True) for name, matrix in measures.items()}
                yield pa.table(keys | pairs | values).cast(PAIR_SIMILARITIES)
                bar.update()


def _read_layer(file: pq.ParquetFile, groups: list[int]) -> tuple[np.ndarray, torch.Tensor, torch.Tensor]:
    keys = file.read_row_groups(groups, columns=["language", "item_id"])
    languages, language_of = np.unique(keys["language"].to_pylist(), return_inverse=True)
    items, item_of = np.unique(keys["item_id"].to_pylist(), return_inverse=True)
    present = np.zeros((len(languages), len(items)), bool)
    present[language_of, item_of] = True
    vectors, start = np.empty(0, np.float32), 0
    for group in groups:
        column = file.read_row_group(group, columns=["vector"])["vector"].combine_chunks()
        values = column.flatten().to_numpy().reshape(len(column), -1)
        if not start:
            vectors = np.zeros((*present.shape, values.shape[1]), np.float32)
        rows = slice(start, start + len(values))
        vectors[language_of[rows], item_of[rows]] = values
        start = rows.stop
    return languages, torch.from_numpy(vectors), torch.from_numpy(present)


def compare_languages(vectors: torch.Tensor, present: torch.Tensor) -> dict[str, np.ndarray]:
    """(languages, languages) matrices, NaN where undefined.

    `vectors` is (languages, items, width), zero where `present` is false, and is overwritten.
    """
    counts = present.float()
    mean_of_means = (vectors.sum(dim=1) / counts.sum(dim=1, keepdim=True)).mean(dim=0)
    return {
        "cosine": _mean_cosines(vectors, present, torch.zeros_like(mean_of_means)),
        "centered_cosine": _mean_cosines(vectors, present, mean_of_means),
        "retrieval": _retrieval(vectors, present),
        "n_items": (counts @ counts.T).cpu().numpy().astype(np.int32),
    }


def _mean_cosines(vectors: torch.Tensor, present: torch.Tensor, origin: torch.Tensor) -> np.ndarray:
    n_languages, n_items, width = vectors.shape
    total, count = np.zeros((2, n_languages, n_languages))
    step = max(1, _BLOCK_VALUES // (n_languages * width))
    for start in range(0, n_items, step):
        block = vectors[:, start : start + step] - origin
        norms = block.norm(dim=2)
        has_direction = present[:, start : start + step] & (norms > 0)
        block *= torch.where(has_direction, 1 / norms, 0)[:, :, None]
        by_item = block.transpose(0, 1)
        total += (by_item @ by_item.mT).cpu().numpy().sum(axis=0, dtype=np.float64)
        count += (has_direction.float() @ has_direction.float().T).cpu().numpy()
    return np.clip(np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0), -1, 1)


def _retrieval(vectors: torch.Tensor, present: torch.Tensor) -> np.ndarray:
    # Among unit vectors the highest cosine is the shortest distance, and distances survive a shift to the
    # mean. That keeps the digits which float32 would lose when all cosines are near 1.
    vectors /= vectors.norm(dim=2, keepdim=True).clamp_min(1e-30)
    vectors -= vectors.sum(dim=(0, 1)) / present.sum()
    shares = np.full((len(vectors), len(vectors)), np.nan)
    for a, b in combinations(range(len(vectors)), 2):
        shared = present[a] & present[b]
        if shared.any():
            shares[a, b] = shares[b, a] = _mutually_nearest(vectors[a, shared], vectors[b, shared])
    return shares


def _mutually_nearest(left: torch.Tensor, right: torch.Tensor) -> float:
    """The share of i for which left[i] and right[i] are strictly each other's nearest."""
    left_half, right_half = left.square().sum(dim=1) / 2, right.square().sum(dim=1) / 2
    own, rival = torch.empty_like(left_half), torch.full_like(left_half, -torch.inf)
    step = max(1, _BLOCK_VALUES // len(left))
    for start in range(0, len(left), step):
        rows = slice(start, start + step)
        closeness = torch.addmm(-right_half, left[rows], right.T).sub_(left_half[rows, None])
        own[rows] = closeness.diagonal(start)
        closeness.diagonal(start).fill_(-torch.inf)
        rival = torch.maximum(rival, closeness.amax(dim=0))
        rival[rows] = torch.maximum(rival[rows], closeness.amax(dim=1))
    return int((own - rival > _TIE * (left_half + right_half)).sum()) / len(left)
