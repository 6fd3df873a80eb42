"""Whole commands: many imported models, many languages, and nothing to do."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import permutations, product
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import psutil
import torch
import yaml

from benchmarks.random_model import SMALL, random_llama
from glottoscope import read_table
from glottoscope.corpora.parallel import read_words
from glottoscope.corpora.uriel import BUILT_IN_FEATURE_SETS
from glottoscope.notes import Notes
from glottoscope.statistics.correlations import with_typology_statistics
from glottoscope.statistics.pairs import CONTROLS


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    labels = sorted((corpora / "multiq-rebuilt" / "model_language_fidelity").glob("*.csv"))
    pairs = [[str(file), str(file.parents[1] / "model_answer_accuracy" / "completions" / file.name)] for file in labels]
    words = corpora / "northeuralex-subset" / "forms.tsv"
    details: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (6, 60):
            models = [{"name": f"m{number}", "answers": pairs[number % 6]} for number in range(count)]
            details[f"{count}_imported_models"] = run_study(folder / str(count), {"models": models}, corpora)
        details["time_growth"] = details["60_imported_models"]["seconds"] / details["6_imported_models"]["seconds"]

        for label, arguments in {
            "nothing_to_do": ["run", "study.yaml"],
            "help": ["--help"],
            "sql": ["sql", "from fidelity_by_model"],
        }.items():
            details[f"{label}_seconds"] = median(
                _watch(arguments, folder / "60", corpora)["seconds"] for _ in range(rounds)
            )

        # Similarity holds a layer at a time, so depth adds only time.
        shape = SMALL | {"hidden_size": 384, "num_hidden_layers": 1, "head_dim": 64}
        model = random_llama(shape, read_words(words, None, None, Notes())["text"].to_pylist(), "cpu", torch.float32)
        for part in (model.network, model.tokenizer):
            part.save_pretrained(folder / "wide")
        study = {"models": [{"name": "wide", "hub": str(folder / "wide")}], "data": {"words": str(words)}}
        details["107_languages"] = run_study(folder / "107", study, corpora)
        details["107_languages"]["n_languages"] = len(read_table("languages", folder / "107" / "results"))
    details["mantel_107_languages_31_layers_seconds"] = _time_mantel_tests()
    return {"ratios": {}, "details": details}


def _time_mantel_tests() -> float:
    """Times the tests of one model's word and sentence signals, on random distances."""
    draw, languages = np.random.default_rng(0), [f"l{number:03}" for number in range(107)]
    pairs = pd.DataFrame(permutations(languages, 2), columns=["language_a", "language_b"])
    feature_sets = pd.DataFrame({"feature_set": BUILT_IN_FEATURE_SETS})
    layers = pd.DataFrame(product("m", "abcd", range(31)), columns=["model", "signal", "layer"])
    typology, signals = (
        feature_sets.merge(pairs, "cross"),
        layers.merge(pairs.query("language_a < language_b"), "cross"),
    )
    for frame in (typology, signals):
        frame["distance"] = draw.random(len(frame))
    signals[CONTROLS] = draw.random((len(signals), len(CONTROLS)))
    correlations = layers.merge(feature_sets, "cross").assign(scope="matrix", language=None, r=0.0, n_pairs=5671)
    start = perf_counter()
    with_typology_statistics(correlations, signals.assign(is_directed=False), typology)
    return perf_counter() - start


def run_study(folder: Path, study: dict[str, Any], corpora: Path) -> dict[str, float]:
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(study), encoding="utf-8")
    return _watch(["run", "study.yaml"], folder, corpora)


def _watch(arguments: list[str], folder: Path, corpora: Path) -> dict[str, float]:
    """Runs the command, and returns its seconds and the peak memory of it and its children together."""
    command = [str(Path(sys.executable).with_name("glottoscope")), *arguments]
    variables = os.environ | {"GLOTTOSCOPE_DATA": str(corpora)}
    start, peak = perf_counter(), 0
    with (folder / "output.txt").open("wb") as output:
        process = psutil.Popen(command, cwd=folder, env=variables, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True))))
                process.communicate(timeout=0.1)
    if process.returncode:
        raise RuntimeError((folder / "output.txt").read_text(encoding="utf-8"))
    return {"seconds": perf_counter() - start, "peak_megabytes": peak / 1024**2}
