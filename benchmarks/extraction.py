"""All layers' sentence vectors, from text to Parquet, beside the bare forward pass and minicons."""

import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml
from minicons import cwe

from benchmarks.stock import stock_copy
from benchmarks.timing import fastest, require, speedup, time_rounds
from glottoscope.corpora.parallel import read_sentences
from glottoscope.models.batching import pad_right, run_batches
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, load_model
from glottoscope.notes import Notes
from glottoscope.planning.opening import open_project
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.similarity.analysis import EMBEDDINGS
from glottoscope.steps.growth import grow
from glottoscope.steps.task import Task
from glottoscope.workspace.store import read_parquet, write_parquet

# The lighter the model, the more everything around it shows.
MODEL = Checkpoint("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", dtype="float32")
LANGUAGES = ("en", "ru", "zh")
N_SENTENCES = 100


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    rows = read_sentences(corpora / "pud", LANGUAGES, N_SENTENCES, Notes())
    texts, model, peer = rows["text"].to_pylist(), load_model(MODEL), cwe.CWE(MODEL.location)
    sequences = model.tokenizer(texts)["input_ids"]
    lengths = [len(ids) for ids in sequences]

    def ready(budget: int) -> list[dict[str, torch.Tensor]]:
        return [
            inputs
            for _, inputs in run_batches(
                lengths, lambda batch: pad_right(model, [sequences[i] for i in batch]), budget, ""
            )
        ]

    @torch.inference_mode()
    def bare(own: LoadedModel, batches: list[dict[str, torch.Tensor]]) -> None:
        for inputs in batches:
            own.network(**inputs)

    @torch.inference_mode()
    def with_minicons(size: int) -> np.ndarray:
        order, pooled = np.argsort(lengths), []
        for start in range(0, len(order), size):
            ids, states = peer.encode_text([texts[index] for index in order[start : start + size]], layer="all")
            own = ~torch.isin(ids, torch.tensor([peer.tokenizer.pad_token_id, *peer.tokenizer("")["input_ids"]]))
            weights = (own / own.sum(dim=1, keepdim=True))[:, None]
            pooled.append(torch.stack([(weights @ state)[:, 0] for state in states]))
        return torch.cat(pooled, dim=1).numpy()[:, np.argsort(order)]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        study = {"models": [{"name": "m", "hub": MODEL.location}], "data": {"sentences": str(corpora / "pud")}}
        study_file = folder / "study.yaml"
        study_file.write_text(
            yaml.safe_dump(study | {"languages": [*LANGUAGES], "limit": N_SENTENCES, "dtype": "float32"})
        )

        class Loaded(Task):
            def load(self, *_: Any, **__: Any) -> LoadedModel:
                return model

        def prepared(number: int) -> Project:
            """Returns a new workspace, with all that comes before the step done, and the model at hand."""
            project = open_project(study_file, folder / str(number))
            Plan(project)
            project.inputs(project.study.models[0]).outline = model
            return project

        projects = [prepared(number) for number in range(1 + rounds)]

        def ours() -> None:
            """Makes the step as a run does, which also saves the weighted vectors."""
            project = projects.pop()
            partitions = project.partitions(project.study.models[0])
            with ExitStack() as held:
                task = Loaded(partitions.inputs, EMBEDDINGS.name, EMBEDDINGS.corpora, {}, False, folder, Notes(), held)
                rows = grow(partitions, EMBEDDINGS, task)
                write_parquet(folder / "vectors.parquet", folder, EMBEDDINGS.schema, rows, {}, Notes())

        ours()
        stored = (
            read_parquet(folder / "vectors.parquet").to_pandas().set_index(["layer", "language", "item_id"])["vector"]
        )
        keys = list(zip(rows["language"].to_pylist(), rows["item_id"].to_pylist(), strict=True))
        for layer, expected in enumerate(with_minicons(32)):
            found = np.stack(list(stored[layer].loc[keys]))
            require(np.allclose(found, expected, atol=1e-4), f"layer {layer} differs from minicons")

        stock = stock_copy(model)
        bares = {budget: partial(bare, stock, ready(budget)) for budget in (512, 1024, 2048)}
        peers = {size: partial(with_minicons, size) for size in (16, 32)}
        budget, size = fastest(bares), fastest(peers)
        same_kernel = partial(bare, model, ready(budget))
        seconds = time_rounds(
            {"ours": ours, "bare": bares[budget], "same_kernel": same_kernel, "minicons": peers[size]}, rounds
        )
    ratios = {
        "extraction_vs_bare_forward": speedup(seconds, "ours", "bare"),
        "extraction_vs_same_kernel": speedup(seconds, "ours", "same_kernel"),
        "extraction_vs_minicons": speedup(seconds, "ours", "minicons"),
    }
    settings = {
        "model": MODEL.location,
        "tokens": sum(lengths),
        "bare_budget": budget,
        "minicons_batch_size": size,
    }
    return {"ratios": ratios, "details": settings | {"seconds": seconds}}
