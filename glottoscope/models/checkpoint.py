from dataclasses import dataclass
from typing import NamedTuple


class Files(NamedTuple):
    location: str  # a hub id or a folder
    revision: str | None = None


@dataclass(frozen=True)
class Checkpoint:
    """Everything that is needed to load a model."""

    location: str  # a hub id or a folder; with an adapter, that of its base
    revision: str | None = None
    dtype: str = "auto"
    trust_remote_code: bool = False
    untrained_seed: int | None = None  # if set, the weights are drawn from it and not loaded
    gpus: tuple[int, ...] = ()  # the CUDA devices that it may use; none named means all
    adapter: Files | None = None
    tokenizer: Files | None = None  # if the study names one

    @property
    def files(self) -> Files:
        return Files(self.location, self.revision)
