"""What a step's `compute` is given."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from glottoscope.models.checkpoint import Checkpoint
from glottoscope.notes import Notes
from glottoscope.study import Model, Runnable
from glottoscope.workspace.declaration import Step
from glottoscope.workspace.project import Project

if TYPE_CHECKING:
    from glottoscope.models.kinds import Head
    from glottoscope.models.loading import LoadedModel
    from glottoscope.models.tokens import Encode


@dataclass(frozen=True)
class Task:
    project: Project
    step: Step
    model: Model
    is_forced: bool  # nothing that was saved may be used again
    scratch: Path
    notes: Notes
    held: ExitStack  # released when the partition is written

    def rows(self, key: str) -> pa.Table:
        """Returns a corpus, with no rows if the study lacks it."""
        assert key in self.step.corpora, f"{self.step.name} must declare the corpus {key}"
        return self.project.rows(key)

    def upstream(self, step: Step) -> Path:
        assert step in self.step.upstream, f"{self.step.name} must declare {step.name} as upstream"
        return self.project.partition(step, self.model)

    def claim(self, of: Runnable, with_weights: bool = True) -> Checkpoint:
        """Waits for a device, holds it until the partition is written, and returns the checkpoint to load on it."""
        from glottoscope.models.devices import claim_devices

        pin = self.project.pin(of)
        size = pin.loaded_bytes() if with_weights else 0
        gpus = self.held.enter_context(claim_devices(self.project.workspace.root / "locks", size))
        return replace(pin.checkpoint, gpus=gpus)

    def load(self, head: "Head" = "base", eager: bool = False) -> "LoadedModel":
        from glottoscope.models.loading import load_model

        model = load_model(self.claim(self.model), head, eager)
        self.notes.details |= model.describe()
        return model

    def encoder(self) -> "Encode":
        """Returns a function that tokenises as the model passes do, without loading any weights."""
        from glottoscope.models.tokens import encode

        outline = self.project.outline(self.model)
        # The controls read only a text's own subwords, which a translation model's language token does not change.
        return lambda texts: encode(outline.tokenizer, texts, outline.start_ids, ["en"] * len(texts))
