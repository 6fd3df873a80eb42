"""All layers' sentence vectors, from text to Parquet, beside the bare forward pass and minicons."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from minicons import cwe

from benchmarks.timing import fastest, require, speedup, time_rounds
from glottoscope.corpora.parallel import read_sentences
from glottoscope.models.batching import pad_right, run_batches
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import load_model
from glottoscope.notes import Notes
from glottoscope.similarity.embeddings import embed
from glottoscope.similarity.schemas import EMBEDDINGS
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
    def bare(batches: list[dict[str, torch.Tensor]]) -> None:
        for inputs in batches:
            model.network(**inputs)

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

        def ours() -> None:
            tables = embed(model, "sentence", rows, Notes())
            write_parquet(folder / "vectors.parquet", folder, EMBEDDINGS, tables, {}, Notes())

        ours()
        stored = (
            read_parquet(folder / "vectors.parquet").to_pandas().set_index(["layer", "language", "item_id"])["vector"]
        )
        keys = list(zip(rows["language"].to_pylist(), rows["item_id"].to_pylist(), strict=True))
        for layer, expected in enumerate(with_minicons(32)):
            found = np.stack(list(stored[layer].loc[keys]))
            require(np.allclose(found, expected, atol=1e-4), f"layer {layer} differs from minicons")

        bares = {budget: partial(bare, ready(budget)) for budget in (512, 1024, 2048)}
        peers = {size: partial(with_minicons, size) for size in (16, 32)}
        budget, size = fastest(bares), fastest(peers)
        seconds = time_rounds({"ours": ours, "bare": bares[budget], "minicons": peers[size]}, rounds)
    ratios = {
        "extraction_vs_bare_forward": speedup(seconds, "ours", "bare"),
        "extraction_vs_minicons": speedup(seconds, "ours", "minicons"),
    }
    settings = {
        "model": MODEL.location,
        "tokens": sum(lengths),
        "bare_budget": budget,
        "minicons_batch_size": size,
    }
    return {"ratios": ratios, "details": settings | {"seconds": seconds}}
