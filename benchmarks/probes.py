"""Training probes for 13 languages at all layers, beside one probe at a time in torch.

Both sides start from the same features on disk. Computing those is the model's work, and is not timed.
"""

import math
from itertools import product
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch.nn.functional import cross_entropy

from benchmarks.timing import require, speedup, time_rounds
from glottoscope.corpora.pos import read_pos
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import load_model
from glottoscope.notes import Notes
from glottoscope.probes import recipe
from glottoscope.probes.transfer import Probe, ProbeData, ProbeKey, extract_features, fit_probes

MODEL = Checkpoint("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", dtype="float32")
ROWS = {"train": 128, "dev": 36, "test": 18}  # whole batches, in LINSPECTOR's proportions


def short_sentences(corpora: Path) -> pa.Table:
    """Picks short sentences: their features come sooner, and a probe's work does not depend on their length."""
    rows = read_pos(corpora / "linspector", None, None, Notes())
    rows = rows.take(pc.sort_indices(pc.utf8_length(rows["text"])))
    return pa.concat_tables(
        rows.filter((pc.field("language") == language) & (pc.field("split") == split)).slice(0, ROWS[split])
        for language, split in product(rows["language"].unique().to_pylist(), ROWS)
    )


def one_probe(data: ProbeData, language: str, layer: int) -> Probe:
    train, dev = (data.spill.read(layer, data.blocks[language][split]) for split in ("train", "dev"))
    train_labels, dev_labels = data.labels_of(language, "train"), data.labels_of(language, "dev")
    torch.manual_seed(recipe.SEED)
    probe = torch.nn.Linear(data.spill.width, data.n_labels)
    optimizer = torch.optim.Adam(probe.parameters(), lr=recipe.ADAM[0], fused=True)
    best_loss = math.inf
    for epoch in range(1, recipe.MAX_EPOCHS + 1):
        for rows in torch.randperm(len(train)).split(recipe.BATCH_SIZE):
            optimizer.zero_grad()
            cross_entropy(probe(train.index_select(0, rows)), train_labels[rows]).backward()
            optimizer.step()
        with torch.no_grad():
            loss = cross_entropy(probe(dev), dev_labels).item()
            if loss < best_loss:
                best_loss, best = loss, Probe(probe.weight.clone(), probe.bias[:, None].clone(), epoch)
        if epoch - best.best_epoch == recipe.PATIENCE:
            break
    return best


def one_at_a_time(data: ProbeData) -> dict[ProbeKey, Probe]:
    return {key: one_probe(data, *key) for key in product(data.blocks, range(data.spill.n_layers))}


def dev_loss(data: ProbeData, key: ProbeKey, probe: Probe) -> float:
    language, layer = key
    logits = probe.weight @ data.spill.read(layer, data.blocks[language]["dev"]).T + probe.bias
    return cross_entropy(logits.T, data.labels_of(language, "dev")).item()


def compare(data: ProbeData, ours: dict[ProbeKey, Probe], peers: dict[ProbeKey, Probe]) -> dict[str, float]:
    """Where the dev loss is flat, rounding decides which epoch is best; the loss itself must still agree."""
    losses = [abs(dev_loss(data, key, ours[key]) - dev_loss(data, key, peers[key])) for key in peers]
    alike = [key for key in peers if ours[key].best_epoch == peers[key].best_epoch]
    require(len(alike) >= 0.9 * len(peers), f"Only {len(alike)} probes have the loop's best epoch.")
    require(max(losses) < 1e-4, f"Dev losses differ from the loop's by up to {max(losses)}.")
    return {"probes_with_the_same_best_epoch": len(alike), "largest_dev_loss_difference": max(losses)}


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    cpu = torch.device("cpu")
    with TemporaryFile() as file:
        data = extract_features(load_model(MODEL), short_sentences(corpora), file, Notes())
        probes = fit_probes(data, cpu)
        agreement = compare(data, probes, one_at_a_time(data))
        seconds = time_rounds({"ours": lambda: fit_probes(data, cpu), "loop": lambda: one_at_a_time(data)}, rounds)
    return {
        "ratios": {"probes_vs_loop": speedup(seconds, "ours", "loop")},
        "details": {
            "seconds": seconds,
            "model": MODEL.location,
            "threads": torch.get_num_threads(),
            "rows_per_language": ROWS,
            "probes": len(probes),
            "mean_best_epoch": sum(probe.best_epoch for probe in probes.values()) / len(probes),
            **agreement,
        },
    }
