"""Time and peak memory of each model pass at ten times the items, through the steps that `glottoscope run` uses."""

import resource
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any

import torch
import yaml

from benchmarks.random_model import SMALL, random_llama
from glottoscope import load_study
from glottoscope.corpora.parallel import read_sentences
from glottoscope.notes import Notes
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.project import Project
from glottoscope.steps.making import make_partition
from glottoscope.workspace.layout import Workspace

LANGUAGES = ("en", "es", "ru")
# asset: data key, corpus, items at the smaller size
PASSES = {
    "embeddings": ("sentences", "pud", 100),
    "probe_results": ("pos", "linspector", 100),
    "induced_trees": ("treebanks", "pud", 100),
    "generations": ("questions", "multiq/MultiQ.csv", 20),
    "fact_rankings": ("facts", "bmlama53", 60),
}


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    """Runs each size once, in a new process, with a small model whose weights cannot hide what the data takes."""
    context = get_context("forkserver")
    context.set_forkserver_preload([__name__, "transformers.models.llama.modeling_llama"])
    details = {}
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        folder = Path(name)
        texts = read_sentences(corpora / "pud", LANGUAGES, None, Notes())["text"].to_pylist()
        model = random_llama(SMALL, texts, "cpu", torch.float32)
        for part in (model.network, model.tokenizer):
            part.save_pretrained(folder / "model")
        for asset, (key, corpus, size) in PASSES.items():
            runs = []
            for limit in (size, 10 * size):
                study = {"models": [{"name": "m", "hub": "./model"}], "data": {key: str(corpora / corpus)}}
                settings = {
                    "languages": list(LANGUAGES),
                    "limit": limit,
                    "max_new_tokens": 16,
                    "dtype": "float32",
                }
                (folder / "study.yaml").write_text(yaml.safe_dump(study | settings), encoding="utf-8")
                shutil.rmtree(folder / "results", ignore_errors=True)  # or the larger would start from the smaller
                _project(folder).corpora[key].store()
                runs.append(pool.submit(_run, folder, asset).result())
            (seconds, peak), (more_seconds, more_peak) = runs
            details[asset] = {
                "items_per_language": [size, 10 * size],
                "seconds": [seconds, more_seconds],
                "peak_megabytes": [peak, more_peak],
                "time_growth": more_seconds / seconds,
                "memory_growth": more_peak / peak,
            }
    return {"ratios": {}, "details": details}


def _project(folder: Path) -> Project:
    return Project(load_study(folder / "study.yaml"), Workspace.at(folder / "results").create())


def _run(folder: Path, asset: str) -> tuple[float, float]:
    project = _project(folder)
    assert project.inputs(project.study.models[0]).pin  # before the clock starts
    start = perf_counter()
    make_partition(project.partitions(project.study.models[0]), STEPS[asset])
    return perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
