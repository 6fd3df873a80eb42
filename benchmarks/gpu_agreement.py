"""Whether a device's passes give what a CPU's give in float32."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch

from benchmarks.gpu_corpora import corpora, vocabulary
from benchmarks.gpu_passes import PASSES, Trial
from benchmarks.random_model import SMALL, random_llama
from glottoscope.models.loading import LoadedModel, ready_to_run

# With these weights attention is far from even, and a reply does not just repeat a token, so that a fault shows.
SHAPE = SMALL | {"vocab_size": 2048, "initializer_range": 0.06, "tie_word_embeddings": False}
# The most that each result may differ, in float32 and in bfloat16. `_difference` says how that is measured.
_TOLERANCES = (
    dict.fromkeys(("vectors", "features", "gaps", "mean scores"), (0.001, 0.3))
    | dict.fromkeys(("bits", "summed scores"), (0.0002, 0.02))
    | dict.fromkeys(("accuracy", "retrieval"), (0.01, 0.05))
    | {"cosines": (0.0001, 0.005), "replies": (0.05, 0.5)}
)
_BOUNDED = ("accuracy", "retrieval", "cosines")

Values = dict[tuple[str, str], np.ndarray]  # by pass and result


class SizedForGpu(LoadedModel):
    """A model that gets a GPU's batches and parts, whichever device it is on."""

    is_on_cpu = False


class Check(NamedTuple):
    name: str  # of the pass
    result: str
    dtype: str
    difference: float
    tolerance: float

    @property
    def agrees(self) -> bool:
        return bool(self.difference <= self.tolerance)


def model_on(device: str, shape: dict[str, Any], dtype: torch.dtype) -> LoadedModel:
    """Returns a random model that is set up as a loaded one is, with a GPU's batches."""
    words = [f"{word} {word}" for own in vocabulary().values() for word in own[::2]]
    model = random_llama(shape, words, device, dtype)
    return SizedForGpu(ready_to_run(model.network, device), model.tokenizer)


def reference_model() -> LoadedModel:
    model = model_on("cpu", SHAPE, torch.float32)
    return LoadedModel(model.network, model.tokenizer)


def copy_on(device: str, reference: LoadedModel, dtype: torch.dtype) -> LoadedModel:
    model = model_on(device, SHAPE, dtype)
    model.network.load_state_dict(reference.network.state_dict())
    return replace(model, tokenizer=reference.tokenizer)


def all_values(model: LoadedModel, n_sentences: int) -> Values:
    values: Values = {}
    data = corpora(n_sentences)
    for name, run in PASSES.items():
        with TemporaryDirectory() as folder:
            results = run(Trial(model, data, Path(folder), new_tokens=4))()
        values |= {(name, result): own for result, own in results.items()}
    return values


def compare(found: Values, expected: Values, dtype: torch.dtype) -> Iterator[Check]:
    for (name, result), own in found.items():
        tolerance = _TOLERANCES[result][dtype == torch.bfloat16]
        difference = _difference(result, own, expected[name, result])
        yield Check(name, result, str(dtype).removeprefix("torch."), difference, tolerance)


def _difference(result: str, found: np.ndarray, expected: np.ndarray) -> float:
    """Returns the share of replies that differ, or the mean difference of a measure that lies between -1 and 1.

    For other numbers, it is the largest difference over their standard deviation.
    """
    if found.shape != expected.shape:
        return np.inf
    if result == "replies":
        return float(np.mean(found != expected))
    differences = np.abs(found - expected)
    return float(differences.mean() if result in _BOUNDED else differences.max() / expected.std())
