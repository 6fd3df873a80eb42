"""Whole commands: what one more model costs in a small study and in a large one, and having nothing to do."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import psutil
import torch
import yaml

from benchmarks.random_model import random_llama
from benchmarks.timing import require, speedup
from glottoscope import read_table

IMPORTED = {"adding_6th": 6, "adding_60th": 60}
CHECKPOINTS = {"adding_5th_checkpoint": 5, "adding_50th_checkpoint": 50}
FLIPPED_SHARE = 0.05
N_SENTENCES = 2
# The model's pass is to cost little, so that it cannot hide what the warehouse and the report cost.
TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 1, "vocab_size": 320}


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    """A model can be added only once, so three rounds add the one before, the one named and the one after it.

    The small and the large study take turns, since the machine's speed drifts while the large ones are prepared.
    """
    sizes = IMPORTED | CHECKPOINTS
    offsets = [number - rounds // 2 for number in range(rounds)]
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        studies = {
            **{key: imported_study(root / key, corpora, n + rounds) for key, n in IMPORTED.items()},
            **{key: series_study(root / key, n + rounds) for key, n in CHECKPOINTS.items()},
        }

        def run(key: str, offset: int, **settings: object) -> dict[str, float]:
            return run_study(root / key, studies[key](sizes[key] + offset) | settings, corpora)

        with ThreadPoolExecutor() as pool:  # these runs are not timed, so they can share the machine
            list(pool.map(partial(run, offset=offsets[0] - 1), studies))
        turns = [{key: run(key, offset) for key in studies} for offset in offsets]
        details: dict[str, Any] = {
            key: {own: [turn[key][own] for turn in turns] for own in turns[0][key]} for key in studies
        }

        imported, atlas = root / "adding_60th", root / "adding_50th_checkpoint"
        details["report_megabytes_of_the_series"] = (atlas / "results" / "report.html").stat().st_size / 1024**2
        details["new_threshold_for_the_series"] = run(atlas.name, offsets[-1], thresholds=[10, 20, 50, 100])
        for folder, table, column in (
            (imported, "fidelity_by_model", "accuracy"),
            (atlas, "language_profile", "bits_per_byte"),
        ):
            n_models = sizes[folder.name] + offsets[-1]
            by_model = read_table(table, folder / "results").groupby("model")[column].mean()
            require(by_model.count() == n_models and by_model.nunique() > 0.9 * n_models, "the models do not differ")

        for label, arguments in {
            "nothing_to_do": ["run", "study.yaml"],
            "help": ["--help"],
            "sql": ["sql", "from fidelity_by_model"],
        }.items():
            details[f"{label}_seconds"] = median(_watch(arguments, imported, corpora)["seconds"] for _ in range(rounds))

    seconds = {key: details[key]["cpu_seconds"] for key in studies}
    ratios = {
        "adding_60th_vs_6th": speedup(seconds, "adding_6th", "adding_60th"),
        "adding_50th_checkpoint_vs_5th": speedup(seconds, "adding_5th_checkpoint", "adding_50th_checkpoint"),
    }
    return {"ratios": ratios, "details": details}


def imported_study(folder: Path, corpora: Path, most: int) -> Callable[[int], dict[str, Any]]:
    """Writes answer files, and returns the study of the first n. Each is a MultiQ model, a little changed."""
    folder.mkdir(parents=True)
    labels, models = sorted((corpora / "multiq-rebuilt" / "model_language_fidelity").glob("*.csv")), []
    for number in range(most):
        own = labels[number % len(labels)]
        rows = pd.read_csv(own.parents[1] / "model_answer_accuracy" / "completions" / own.name, keep_default_na=False)
        is_flipped = np.random.default_rng(number).random(len(rows)) < FLIPPED_SHARE
        flipped = rows["eval_completion"].replace({"Yes": "No", "No": "Yes"})
        rows["eval_completion"] = flipped.where(is_flipped, rows["eval_completion"])
        rows.to_csv(folder / f"verdicts-{number}.csv", index=False)
        models.append({"name": f"m{number}", "answers": [str(own), f"verdicts-{number}.csv"]})
    return lambda n_models: {"models": models[:n_models]}


def series_study(folder: Path, most: int) -> Callable[[int], dict[str, Any]]:
    """Saves checkpoints of a tiny decoder, and returns the atlas of the first n. Each step adds some noise."""
    model = random_llama(TINY, [], "cpu", torch.float32)  # with no text to learn from, its tokens are bytes
    for step in range(most):
        for weights in model.network.parameters():
            weights += 0.01 * torch.randn_like(weights)
        for part in (model.network, model.tokenizer):
            part.save_pretrained(folder / "waiting" / f"checkpoint-{step}")
    (folder / "out").mkdir()

    def study(n_models: int) -> dict[str, Any]:
        for step in range(len(list((folder / "out").iterdir())), n_models):
            (folder / "waiting" / f"checkpoint-{step}").rename(folder / "out" / f"checkpoint-{step}")
        series = {"name": "run", "hub": "out/checkpoint-*"}
        return {"models": [series], "data": {"sentences": "flores200"}, "limit": N_SENTENCES}

    return study


def run_study(folder: Path, study: dict[str, Any], corpora: Path) -> dict[str, float]:
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(study), encoding="utf-8")
    return _watch(["run", "study.yaml"], folder, corpora)


def _watch(arguments: list[str], folder: Path, corpora: Path) -> dict[str, float]:
    """Runs the command, and returns its seconds, and the CPU time and peak memory of it and its children."""
    command = [str(Path(sys.executable).with_name("glottoscope")), *arguments]
    variables = os.environ | {"GLOTTOSCOPE_DATA": str(corpora)}
    start, used, peak = perf_counter(), _cpu_seconds_of_children(), 0
    with (folder / "output.txt").open("wb") as output:
        process = psutil.Popen(command, cwd=folder, env=variables, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True))))
                process.communicate(timeout=0.1)
    if process.returncode:
        raise RuntimeError((folder / "output.txt").read_text(encoding="utf-8"))
    cpu_seconds = _cpu_seconds_of_children() - used
    return {"seconds": perf_counter() - start, "cpu_seconds": cpu_seconds, "peak_megabytes": peak / 1024**2}


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
