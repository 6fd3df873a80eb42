"""A whole `glottoscope run` of the atlas preset, beside one forward pass over its sentences on ready batches."""

import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import torch
import yaml

from benchmarks.commands import run_study
from benchmarks.timing import fastest, require
from glottoscope import read_table
from glottoscope.models.batching import pad_right
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import load_model
from glottoscope.study import PRESETS
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import read_parquet


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    """One round: each side takes minutes."""
    study = yaml.safe_load((PRESETS / "atlas.yaml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as name:
        ours, results = run_study(Path(name), study, corpora), Path(name, "results")
        texts = read_parquet(Workspace.at(results).corpus("sentences"))["text"].to_pylist()
        profile, steps = read_table("language_profile", results), read_table("provenance", results)
    require(profile["mexa_max"].count() * study["limit"] == len(texts), "a language has no figures")

    model = load_model(Checkpoint(study["models"][0]["hub"], dtype="float32"))
    sequences = sorted(model.tokenizer(texts)["input_ids"], key=len, reverse=True)

    def ready(budget: int) -> list[dict[str, torch.Tensor]]:
        batches, start = [], 0
        while own := sequences[start : start + max(1, budget // len(sequences[min(start, len(texts) - 1)]))]:
            batches.append(pad_right(model, own))
            start += len(own)
        return batches

    @torch.inference_mode()
    def bare(batches: list[dict[str, torch.Tensor]]) -> None:
        for inputs in batches:
            model.network(**inputs)

    middle = sequences[len(texts) // 2 :][:160]
    trials = {
        budget: partial(bare, [pad_right(model, middle[at : at + size]) for at in range(0, len(middle), size)])
        for budget, size in ((budget, budget // len(middle[0])) for budget in (512, 1024, 2048))
    }
    bare(ready(1024)[:2])  # to warm up
    batches = ready(budget := fastest(trials))
    start = perf_counter()
    bare(batches)
    seconds = perf_counter() - start
    details = {
        "n_languages": len(profile),
        "tokens": sum(map(len, sequences)),
        "bare_budget": budget,
        "bare_seconds": seconds,
        "run": ours,
        "step_seconds": dict(zip(steps["asset"], steps["seconds"], strict=True)),
    }
    return {"ratios": {"atlas_vs_bare_forward": seconds / ours["seconds"]}, "details": details}
