"""Stored vectors, one unit and layer at a time."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import torch

from glottoscope.progress import progress


class Layer(NamedTuple):
    unit: str
    layer: int
    languages: pa.Array  # sorted
    vectors: torch.Tensor  # (languages, items, width); zero where `present` is false
    present: torch.Tensor  # (languages, items)


def layers_of(path: Path, label: str) -> Iterator[Layer]:
    """Yields the file's vectors by unit and layer. Each of its row groups must hold just one of each."""
    with pq.ParquetFile(path) as file:
        groups = defaultdict(list)
        for group in range(file.num_row_groups):
            keys = file.read_row_group(group, columns=["unit", "layer"], use_threads=False)
            groups[keys["unit"][0].as_py(), keys["layer"][0].as_py()].append(group)
        with progress(label, len(groups), "layers") as bar:
            for (unit, layer), row_groups in sorted(groups.items()):
                yield Layer(unit, layer, *_read(file, row_groups))
                bar.update()


def _read(file: pq.ParquetFile, groups: list[int]) -> tuple[pa.Array, torch.Tensor, torch.Tensor]:
    keys = file.read_row_groups(groups, columns=["language", "item_id"])
    languages, items = (keys[name].unique().sort() for name in ("language", "item_id"))
    language_of, item_of = (pc.index_in(*own).to_numpy() for own in zip(keys.columns, (languages, items), strict=True))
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
