"""Features on disk: those of a large model do not fit in memory."""

from collections.abc import Sequence
from itertools import pairwise
from typing import IO

import numpy as np
import torch


class Spill:
    """An array shaped (layers, rows, width) in a file.

    It uses plain writes, so that a full disk is an OSError; in a memory map it would kill the process.
    """

    def __init__(self, file: IO[bytes], n_rows: int, dtype: torch.dtype) -> None:
        self._file, self._n_rows, self._dtype = file, n_rows, dtype
        self.n_layers = self.width = 0  # known from the first write

    def write(self, rows: Sequence[int], features: torch.Tensor) -> None:
        """`features` is on the CPU, shaped (layers, len(rows), width)."""
        self.n_layers, _, self.width = features.shape
        # Rows that follow one another, as a sentence's words do, are written at once.
        runs = list(pairwise([0, *(np.flatnonzero(np.diff(rows) != 1) + 1).tolist(), len(rows)]))
        for layer, vectors in enumerate(features.to(self._dtype).contiguous().view(torch.uint8).numpy()):
            for start, stop in runs:
                self._seek(layer, rows[start])
                self._file.write(vectors[start:stop].data)

    def read(self, layer: int, rows: range) -> torch.Tensor:
        """Returns the rows' features in float32, shaped (len(rows), width)."""
        self._seek(layer, rows.start)
        data = bytearray(self._file.read(len(rows) * self.width * self._dtype.itemsize))
        return torch.frombuffer(data, dtype=self._dtype).view(len(rows), self.width).float()

    def _seek(self, layer: int, row: int) -> None:
        self._file.seek((layer * self._n_rows + row) * self.width * self._dtype.itemsize)
