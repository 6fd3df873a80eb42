"""What a step's `compute` is given."""

import socket
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from glottoscope.models.checkpoint import Checkpoint
from glottoscope.notes import Notes
from glottoscope.steps.inputs import Inputs, Subject

if TYPE_CHECKING:
    from glottoscope.models.kinds import Head
    from glottoscope.models.loading import LoadedModel
    from glottoscope.models.tokens import Encode


@dataclass(frozen=True)
class Task:
    inputs: Inputs
    name: str  # of the step
    corpora: tuple[str, ...]  # those that the step declares
    upstream: Mapping[str, Path]  # the files of the steps that it declares, by their names
    is_forced: bool  # nothing that was saved may be used again
    scratch: Path
    notes: Notes
    held: ExitStack  # released when the partition is written

    def rows(self, key: str) -> pa.Table:
        """Returns a corpus, with no rows if the study lacks it."""
        assert key in self.corpora, f"{self.name} must declare the corpus {key}"
        return self.inputs.rows(key)

    def claim(self, of: Subject, with_weights: bool = True) -> Checkpoint:
        """Waits for a device, holds it until the partition is written, and returns the checkpoint to load on it."""
        from glottoscope.models.devices import claim_devices
        from glottoscope.models.loading import actual_dtype

        checkpoint = replace(of.pin.checkpoint, dtype=actual_dtype(of.pin.checkpoint.dtype))
        size = replace(of.pin, checkpoint=checkpoint).loaded_bytes() if with_weights else 0
        gpus = self.held.enter_context(claim_devices(size, of.workspace.working_on(f"cpu-{socket.gethostname()}")))
        if with_weights:
            of.require_weights()  # a training run may have deleted or rewritten them during the wait
        return replace(of.pin.checkpoint, gpus=gpus)

    def load(self, head: "Head" = "base", eager: bool = False) -> "LoadedModel":
        from glottoscope.models.loading import load_model

        model = load_model(self.claim(self.inputs), head, eager)
        self.notes.details |= model.describe()
        return model

    def encoder(self) -> "Encode":
        """Returns a function that tokenises as the model passes do, without loading any weights."""
        from glottoscope.models.tokens import encode

        outline = self.inputs.outline
        # The controls read only a text's own subwords, which a translation model's language token does not change.
        return lambda texts: encode(outline.tokenizer, texts, outline.start_ids, ["en"] * len(texts))
