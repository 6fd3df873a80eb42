"""Ranking BMLAMA's candidates with a decoder, beside one forward pass per candidate."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from benchmarks.stock import stock_copy
from benchmarks.timing import require, speedup, time_rounds
from glottoscope.corpora.facts import read_facts
from glottoscope.facts.ranking import rank_facts
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, load_model
from glottoscope.notes import Notes

MODEL = Checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")
N_FACTS = 12


def spread_of_facts(corpora: Path) -> pa.Table:
    """Returns facts evenly spaced through all languages' rows, since the first rows have few candidates.

    No two of them share a prompt, as many neighbouring facts do, so a whole run gains more from its tries.
    """
    facts = read_facts(corpora / "bmlama53", "bmlama53", None, None, Notes())
    return facts.take([len(facts) * (2 * at + 1) // (2 * N_FACTS) for at in range(N_FACTS)])


@torch.inference_mode()
def one_pass_per_candidate(model: LoadedModel, facts: pa.Table) -> list[float]:
    scores = []
    for fact in facts.to_pylist():
        sentences = [fact["prompt"].replace("<mask>", candidate) for candidate in fact["candidates"]]
        for sentence in model.tokenizer(sentences)["input_ids"]:
            ids = torch.tensor([*model.start_ids, *sentence], device=model.device)
            logits = model.network(input_ids=ids[None, :-1], use_cache=False).logits[0]
            scores.append(-torch.nn.functional.cross_entropy(logits, ids[1:]).item())
    return scores


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    model, facts = load_model(MODEL, "causal"), spread_of_facts(corpora)
    stock = stock_copy(model)

    def ours() -> pa.Table:
        return pa.concat_tables(rank_facts(model, facts, False, Notes()))

    scores = np.concatenate(ours()["scores"].to_pylist())
    difference = float(np.abs(scores - one_pass_per_candidate(stock, facts)).max())
    require(difference < 1e-4, f"Candidates' scores differ from the loop's by up to {difference}.")
    seconds = time_rounds({"ours": ours, "loop": lambda: one_pass_per_candidate(stock, facts)}, rounds)
    return {
        "ratios": {"facts_vs_loop": speedup(seconds, "ours", "loop")},
        "details": {
            "seconds": seconds,
            "model": MODEL.location,
            "threads": torch.get_num_threads(),
            "languages": facts["language"].to_pylist(),
            "facts": len(facts),
            "candidates": len(scores),
            "largest_difference": difference,
        },
    }
