"""Adding a vector to one layer's hidden state, at a prompt's last position and at each later one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.blocks import blocks
from glottoscope.models.loading import LoadedModel


class Steering(NamedTuple):
    layer: int  # block number `layer`, counting from 1, puts it out
    vectors: Mapping[str, np.ndarray]  # what is added for each `SteeredPrompt.direction`, shaped (width,)


class Steerer:
    """Steers the sequences of one loaded model, which it knows by their keys.

    `steered` gives a key's direction and the position of its prompt's last token. A sequence may go on beyond its
    prompt, as when reasoning gets another round. A sequence whose vector is zero is run just as a plain one is.
    """

    def __init__(self, model: LoadedModel, steering: Steering, steered: Mapping[int, tuple[str, int]]) -> None:
        self._name, self._block = model.network.name_or_path, blocks(model)[steering.layer - 1]
        vectors = np.stack(list(steering.vectors.values()))
        # Row 0 of the table is for the positions that are left alone.
        self._table = torch.tensor(np.pad(vectors, ((1, 0), (0, 0))), dtype=model.network.dtype, device=model.device)
        rows = {name: row for row, (name, vector) in enumerate(steering.vectors.items(), 1) if vector.any()}
        self._rows = {key: rows[name] for key, (name, _) in steered.items() if name in rows}
        self.starts = {key: steered[key][1] for key in self._rows}  # each sequence's first steered position

    def row(self, key: int, position: int) -> int:
        """Returns the row of the table that is added at this position of a sequence."""
        return self._rows[key] if key in self._rows and position >= self.starts[key] else 0

    @contextmanager
    def adding(self, rows: Callable[[int], torch.Tensor]) -> Iterator[None]:
        """Steers the forward passes inside. `rows` turns a pass's length into the table's rows, (texts, length)."""
        has_run = False

        def add(_block: torch.nn.Module, _inputs: Any, output: Any) -> Any:
            nonlocal has_run
            hidden = output if isinstance(output, torch.Tensor) else output[0]
            added = self._table[rows(hidden.shape[1])]
            if added.shape != hidden.shape:
                raise self._refusal(f"its blocks put out states shaped {tuple(hidden.shape)}, not one for each token")
            has_run, hidden = True, hidden + added.to(hidden)
            return hidden if isinstance(output, torch.Tensor) else (hidden, *output[1:])

        with self._block.register_forward_hook(add):
            yield
        if not has_run:
            raise self._refusal("it runs its blocks without their hooks")

    def _refusal(self, reason: str) -> GlottoscopeError:
        return GlottoscopeError(f"{self._name} cannot be steered, since {reason}. Remove `steer` from its entry.")
