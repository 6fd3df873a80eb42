"""Ranking SIB-200's and XCOPA's choices with a decoder, beside lm-evaluation-harness."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import torch
import yaml
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from benchmarks.stock import stock_copy
from benchmarks.timing import fastest, require, speedup, time_rounds
from glottoscope import load_study
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, load_model
from glottoscope.notes import Notes
from glottoscope.planning.project import Project
from glottoscope.ranked.ranking import rank_choices, scorable_questions
from glottoscope.row_sets import split_by
from glottoscope.workspace.layout import Workspace

MODEL = Checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")
# Each data set's languages, and how many questions of each. Nothing was tuned on these languages.
SIZES = {"sib200": (("fr", "hu", "uk"), 12), "xcopa": (("ht", "id", "vi"), 16)}
BATCH_SIZES = (2, 4, 8, 16, 32)


def catalogue_questions(corpora: Path, name: str, languages: tuple[str, ...], limit: int | None) -> pa.Table:
    """Returns the rows that a study gets for a data set of the catalogue."""
    study = {"models": [{"name": "m", "hub": MODEL.location}], "data": {"ranked": name}, "languages": list(languages)}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, GLOTTOSCOPE_DATA=str(corpora)):
        path = Path(folder, "study.yaml")
        path.write_text(yaml.safe_dump(study | ({"limit": limit} if limit else {})), encoding="utf-8")
        return Project(load_study(path), Workspace.at(Path(folder, "results"))).corpora["ranked"].rows()


def our_scores(model: LoadedModel, questions: pa.Table) -> np.ndarray:
    """Scores as a small study does: it checks the questions' lengths, and then takes a language at a time."""
    languages = split_by(scorable_questions(model, questions, Notes()), ("language",))
    rankings = pa.concat_tables(rows for own in languages for rows in rank_choices(model, own))
    return np.concatenate(rankings["log_probabilities"].to_pylist())


def harness_scores(harness: HFLM, start: str, questions: pa.Table) -> np.ndarray:
    """Scores all languages in one call, as the harness does. It adds no start token, so its context gets ours."""
    rows = [row for own in split_by(questions, ("language",)) for row in own.to_pylist()]
    pairs = [(start + row["prompt"], f" {choice}") for row in rows for choice in row["choices"]]
    requests = [Instance("loglikelihood", {}, pair, 0) for pair in pairs]
    return np.array([score for score, _ in harness.loglikelihood(requests, disable_tqdm=True)])


def compare(model: LoadedModel, questions: pa.Table, rounds: int) -> dict[str, Any]:
    """Times the harness with torch's kernel and with ours, each at the batch size that is best for it."""
    start, scores = model.tokenizer.decode(model.start_ids), our_scores(model, questions)
    contenders = {"ours": partial(our_scores, model, questions)}
    batch_sizes, differences = dict[str, int](), list[float]()

    def check(work: Callable[[], np.ndarray]) -> None:
        differences.append(float(np.abs(scores - work()).max()))
        require(differences[-1] < 1e-3, f"The log-probabilities differ from the harness's by {differences[-1]}.")

    for name, own in {"lm_eval": stock_copy(model), "same_kernel": model}.items():
        harnesses = {size: HFLM(own.network, tokenizer=own.tokenizer, batch_size=size) for size in BATCH_SIZES}
        trials = {size: partial(harness_scores, harness, start, questions) for size, harness in harnesses.items()}
        batch_sizes[name] = fastest({size: partial(check, work) for size, work in trials.items()})
        contenders[name] = trials[batch_sizes[name]]
    seconds = time_rounds(contenders, rounds)
    return {
        "vs_lm_eval": speedup(seconds, "ours", "lm_eval"),
        "vs_same_kernel": speedup(seconds, "ours", "same_kernel"),
        "seconds": seconds,
        "batch_sizes": batch_sizes,
        "questions": len(questions),
        "largest_difference": max(differences),
    }


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    model = load_model(MODEL, "causal")
    sets = {name: compare(model, catalogue_questions(corpora, name, *size), rounds) for name, size in SIZES.items()}
    return {
        "ratios": {f"ranked_{key}": min(own[key] for own in sets.values()) for key in ("vs_lm_eval", "vs_same_kernel")},
        "details": sets | {"model": MODEL.location, "threads": torch.get_num_threads(), "lm_eval": version("lm_eval")},
    }
