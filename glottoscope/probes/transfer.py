"""A probe per source language and layer, tested on every language (structure paper, 3.3)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.loading import LoadedModel
from glottoscope.notes import Notes
from glottoscope.probes.features import Sentence, tokenize_rows, word_features
from glottoscope.probes.recipe import Examples
from glottoscope.probes.schemas import PROBE_RESULTS
from glottoscope.probes.spill import Spill
from glottoscope.probes.training import train_probes
from glottoscope.progress import progress

# Training and dev features held at once, unless a single probe needs more.
CPU_STACK_BYTES = 128 * 1024**2
GPU_STACK_BYTES = 1024**3

ProbeKey = tuple[str, int]  # source language, layer


class Probe(NamedTuple):
    weight: torch.Tensor  # (labels, width)
    bias: torch.Tensor  # (labels, 1)
    best_epoch: int


@dataclass(frozen=True)
class ProbeData:
    spill: Spill
    blocks: dict[str, dict[str, range]]  # language -> split -> its rows in `spill` and `labels`
    labels: torch.Tensor
    n_labels: int

    def labels_of(self, language: str, split: str) -> torch.Tensor:
        rows = self.blocks[language][split]
        return self.labels[rows.start : rows.stop]

    def stack(self, keys: list[ProbeKey], split: str, device: torch.device) -> Examples:
        labels = torch.stack([self.labels_of(language, split) for language, _ in keys]).to(device)
        features = torch.empty(*labels.shape, self.spill.width, device=device)
        for slot, (language, layer) in enumerate(keys):
            features[slot] = self.spill.read(layer, self.blocks[language][split])
        return Examples(features, labels)


def probe_transfer(
    model: LoadedModel, rows: pa.Table, scratch: Path, notes: Notes, budget: int | None = None
) -> pa.Table:
    """Returns `PROBE_RESULTS` for `POS_ROWS`, at layers 0 to L. `budget` is in tokens a batch.

    Features wait under `scratch` in a file without a name, which goes however the process ends.
    """
    with TemporaryFile(dir=scratch) as file:
        return probe_results(extract_features(model, rows, file, notes, budget), model.device)


def probe_results(data: ProbeData, device: torch.device) -> pa.Table:
    """Trains the probes and tests them."""
    return pa.Table.from_pylist(list(_results(data, fit_probes(data, device), device)), PROBE_RESULTS)


def extract_features(
    model: LoadedModel, rows: pa.Table, file: IO[bytes], notes: Notes, budget: int | None = None
) -> ProbeData:
    """Features are pooled in float32 and stored in the model's own dtype, which halves the file on a GPU."""
    sentences = tokenize_rows(model, rows, notes)
    order, blocks = _arrange(rows, sentences)
    slots = {row: slot for slot, row in enumerate(order)}
    spill = Spill(file, len(order), model.network.dtype)
    for batch, features in word_features(model, sentences, budget):
        spill.write([slots[row] for row in batch], features)
    names, labels = np.unique(rows["label"].to_pylist(), return_inverse=True)
    notes.details["probe_labels"] = names.tolist()
    return ProbeData(spill, blocks, torch.from_numpy(labels[order]), len(names))


def _arrange(rows: pa.Table, sentences: list[Sentence]) -> tuple[list[int], dict[str, dict[str, range]]]:
    """Returns the usable rows, with each language's splits one after another, and where each split then is."""
    languages, splits = rows["language"].to_pylist(), rows["split"].to_pylist()
    members = defaultdict(list)
    for row in sorted(row for sentence in sentences for row in sentence.rows):
        members[languages[row], splits[row]].append(row)
    order: list[int] = []
    blocks: dict[str, dict[str, range]] = {}
    for language, split in product(sorted(set(languages)), ("train", "dev", "test")):
        if not members[language, split]:
            raise GlottoscopeError(
                f"No word of the {split} split in {language} can be probed: its sentences are too long for "
                "the model, or the tokenizer drops the words. Raise `limit`, or leave the language out."
            )
        blocks.setdefault(language, {})[split] = range(len(order), len(order) + len(members[language, split]))
        order += members[language, split]
    return order, blocks


def fit_probes(data: ProbeData, device: torch.device) -> dict[ProbeKey, Probe]:
    probes: dict[ProbeKey, Probe] = {}
    with progress("Probes", len(data.blocks) * data.spill.n_layers, "probes") as bar:
        for keys in _stacks(data, CPU_STACK_BYTES if device.type == "cpu" else GPU_STACK_BYTES):
            fit = train_probes(data.stack(keys, "train", device), data.stack(keys, "dev", device), data.n_labels)
            trained = map(Probe, fit.weight.cpu(), fit.bias.cpu(), fit.best_epoch.tolist())
            probes.update(zip(keys, trained, strict=True))
            bar.update(len(keys))
    return probes


def _stacks(data: ProbeData, max_bytes: int) -> Iterator[list[ProbeKey]]:
    """Probes train together if their splits are equally large, so that none is padded to suit another."""
    alike = defaultdict(list)
    for layer, (language, splits) in product(range(data.spill.n_layers), data.blocks.items()):
        alike[len(splits["train"]), len(splits["dev"])].append((language, layer))
    for sizes, keys in alike.items():
        count = max(1, max_bytes // (sum(sizes) * data.spill.width * torch.float32.itemsize))
        for start in range(0, len(keys), count):
            yield keys[start : start + count]


def _results(data: ProbeData, probes: dict[ProbeKey, Probe], device: torch.device) -> Iterator[dict[str, Any]]:
    languages = list(data.blocks)
    # Of equally common labels, the first in the alphabet.
    commonest = {source: data.labels_of(source, "train").bincount().argmax() for source in languages}
    for layer in range(data.spill.n_layers):
        weight = torch.stack([probes[source, layer].weight for source in languages]).to(device)
        bias = torch.stack([probes[source, layer].bias for source in languages]).to(device)
        for target in languages:
            features = data.spill.read(layer, data.blocks[target]["test"]).to(device)
            guesses = (weight @ features.T + bias).argmax(dim=1).cpu()
            labels = data.labels_of(target, "test")
            for source, guess in zip(languages, guesses, strict=True):
                yield {
                    "layer": layer,
                    "source_language": source,
                    "target_language": target,
                    "accuracy": int((labels == guess).sum()) / len(labels),
                    "majority_accuracy": int((labels == commonest[source]).sum()) / len(labels),
                    "n_train": len(data.blocks[source]["train"]),
                    "n_test": len(labels),
                    "best_epoch": probes[source, layer].best_epoch,
                }
