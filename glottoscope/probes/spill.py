"""Features on disk: those of a large model do not fit in memory."""

from collections.abc import Sequence
from typing import IO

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
        for layer, vectors in enumerate(features.to(self._dtype).contiguous().view(torch.uint8).numpy()):
            for row, vector in zip(rows, vectors, strict=True):
                self._seek(layer, row)
                self._file.write(vector.data)

    def read(self, layer: int, rows: range) -> torch.Tensor:
        """Returns the rows' features in float32, shaped (len(rows), width)."""
        self._seek(layer, rows.start)
        data = bytearray(self._file.read(len(rows) * self.width * self._dtype.itemsize))
        return torch.frombuffer(data, dtype=self._dtype).view(len(rows), self.width).float()

    def _seek(self, layer: int, row: int) -> None:
        self._file.seek((layer * self._n_rows + row) * self.width * self._dtype.itemsize)
