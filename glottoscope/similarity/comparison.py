"""How alike two languages' vectors are, layer by layer (structure paper, Equation 1)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch

from glottoscope.similarity.schemas import PAIR_SIMILARITIES
from glottoscope.vectors.layers import layers_of
from glottoscope.vectors.nearest import Points, shares

_BLOCK_VALUES = 2**20


def pair_similarities(embeddings: Path, device: torch.device) -> Iterator[pa.Table]:
    for own in layers_of(embeddings, "Comparing languages"):
        measures = compare_languages(own.vectors.to(device), own.present.to(device))
        a, b = np.triu_indices(len(own.languages), 1)
        keys = {"unit": pa.repeat(own.unit, len(a)), "layer": np.full(len(a), own.layer)}
        pairs = {"language_a": own.languages.take(a), "language_b": own.languages.take(b)}
        values = {name: pa.array(matrix[a, b], from_pandas=True) for name, matrix in measures.items()}
        del own
        yield pa.table(keys | pairs | values).cast(PAIR_SIMILARITIES)


def compare_languages(vectors: torch.Tensor, present: torch.Tensor) -> dict[str, np.ndarray]:
    """Returns a matrix for each measure, shaped (languages, languages), with NaN where it is undefined.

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
    step = max(1, _BLOCK_VALUES * (1 if vectors.is_cpu else 32) // (n_languages * width))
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
    n_languages, points = len(vectors), Points(vectors, present)
    counts = present.new_zeros((2, n_languages, n_languages), dtype=torch.long)
    for a in range(n_languages - 1):
        counts[:, a, a + 1 :] = points.counts(a, slice(a + 1, n_languages))
    return shares((counts + counts.mT).cpu().numpy())
