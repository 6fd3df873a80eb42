"""A whole `glottoscope run` of the atlas preset, beside one forward pass over its sentences on ready batches."""

import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import torch
import yaml

from benchmarks.commands import run_study
from benchmarks.stock import stock_copy
from benchmarks.timing import fastest, require
from glottoscope import read_table
from glottoscope.models.batching import pad_right
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, load_model
from glottoscope.study import PRESETS
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import read_parquet


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    """Runs one round only, since each side takes minutes."""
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
    def bare(own: LoadedModel, batches: list[dict[str, torch.Tensor]]) -> float:
        start = perf_counter()
        for inputs in batches:
            own.network(**inputs)
        return perf_counter() - start

    stock = stock_copy(model)
    middle = sequences[len(texts) // 2 :][:160]
    trials = {
        budget: partial(bare, stock, [pad_right(model, middle[at : at + size]) for at in range(0, len(middle), size)])
        for budget, size in ((budget, budget // len(middle[0])) for budget in (512, 1024, 2048))
    }
    bare(stock, ready(1024)[:2])  # to warm up
    batches = ready(budget := fastest(trials))
    seconds = bare(stock, batches)
    # Estimated from every fourth batch, to save time.
    same_kernel = bare(model, batches[::4]) * len(batches) / len(batches[::4])
    details = {
        "n_languages": len(profile),
        "tokens": sum(map(len, sequences)),
        "bare_budget": budget,
        "bare_seconds": seconds,
        "same_kernel_seconds": same_kernel,
        "run": ours,
        "step_seconds": dict(zip(steps["asset"], steps["seconds"], strict=True)),
    }
    ratios = {"atlas_vs_bare_forward": seconds / ours["seconds"], "atlas_vs_same_kernel": same_kernel / ours["seconds"]}
    return {"ratios": ratios, "details": details}
