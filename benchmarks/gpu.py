"""The model passes on a GPU, with a random model of Llama 3.2 3B's shape: `python -m benchmarks.gpu`.

It downloads nothing, and needs only torch, transformers, numpy, scipy, numba, pandas and pyarrow.
"""

import json
import re
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import pyarrow as pa
import torch

import glottoscope
from benchmarks.random_model import LLAMA_3_2_3B, random_llama
from benchmarks.timing import speedup, time_rounds
from glottoscope.corpora.schemas import FACTS, PARALLEL_TEXTS, POS_ROWS, TREEBANKS
from glottoscope.facts.ranking import rank_facts
from glottoscope.generation.local.generator import answer_prompts
from glottoscope.models.batching import default_budget, pad_right, run_batches
from glottoscope.models.loading import LoadedModel
from glottoscope.notes import Notes
from glottoscope.probes.features import tokenize_rows, word_features
from glottoscope.similarity.outputs import MEANS
from glottoscope.trees.induction import induce_trees
from glottoscope.vectors.reading import read_texts

_CANDIDATES = ["Paris", "Rome", "New York", "Buenos Aires"]


def measure_passes(shape: dict[str, Any], device: str, n_texts: int, new_tokens: int, rounds: int) -> dict[str, Any]:
    """Returns each pass's tokens a second and share of the bare pass. Generation counts the most it could write."""
    texts = _texts(n_texts)
    causal = random_llama(shape, texts, device, torch.float32 if device == "cpu" else torch.bfloat16)
    base = LoadedModel(causal.network.base_model, causal.tokenizer)
    sequences = base.tokenizer(texts)["input_ids"]
    lengths, tables = [len(ids) for ids in sequences], _tables(texts)
    padded = run_batches(
        lengths, lambda batch: pad_right(base, [sequences[i] for i in batch]), default_budget(base), ""
    )
    batches = [inputs for _, inputs in padded]

    sentences = tables["sentences"].append_column("unit", pa.repeat("sentence", len(texts)))

    def trees() -> Any:
        base.network.set_attn_implementation("eager")
        yield from induce_trees(base, tables["treebanks"], Notes())
        base.network.set_attn_implementation("sdpa")

    passes: dict[str, Callable[[], Any]] = {
        "bare_forward": lambda: (base.network(**inputs, use_cache=False) for inputs in batches),
        "embeddings": lambda: read_texts(base, sentences, [MEANS]),
        "probe_features": lambda: word_features(base, tokenize_rows(base, tables["pos"], Notes())),
        "trees": trees,
        "facts": lambda: rank_facts(causal, tables["facts"], False, Notes()),
        "generation": lambda: answer_prompts(causal, texts, new_tokens),
    }

    def finished(work: Callable[[], Any]) -> Callable[[], None]:
        def run() -> None:
            with torch.inference_mode():
                deque(work(), maxlen=0)
            if device == "cuda":
                torch.cuda.synchronize()

        return run

    seconds = time_rounds({name: finished(work) for name, work in passes.items()}, rounds)
    tokens = dict.fromkeys(passes, sum(lengths)) | {"generation": sum(lengths) + len(texts) * new_tokens}
    return {
        name: {
            "tokens_per_second": tokens[name] / median(seconds[name]),
            "share_of_bare_forward": speedup(seconds, name, "bare_forward") * tokens[name] / sum(lengths),
        }
        for name in passes
    }


def _texts(count: int) -> list[str]:
    """Joins the starter's sentences three at a time, which is about the length of a PUD sentence."""
    rows = Path(glottoscope.__file__).with_name("starter").joinpath("sentences.tsv").read_text(encoding="utf-8")
    cells = [cell for row in rows.splitlines()[1:] for cell in row.split("\t")[1:]]
    return [
        " ".join(cells[(i + step * 13 * (1 + i // len(cells))) % len(cells)] for step in range(3)) for i in range(count)
    ]


def _tables(texts: list[str]) -> dict[str, pa.Table]:
    rows = []
    for number, text in enumerate(texts):
        starts, ends = zip(*(word.span() for word in re.finditer(r"\S+", text)), strict=True)
        rows.append(
            dict.fromkeys(("item_id", "sentence_id", "question_id"), str(number))
            | {
                "language": "en",
                "text": text,
                "start": starts[0],
                "end": ends[0],
                "starts": starts,
                "ends": ends,
            }
            | {"prompt": f"{text} <mask>.", "candidates": _CANDIDATES, "gold_index": 0}
        )
    kinds = {
        "sentences": PARALLEL_TEXTS,
        "pos": POS_ROWS,
        "treebanks": TREEBANKS,
        "facts": FACTS,
    }
    return {name: pa.Table.from_pylist(rows, schema) for name, schema in kinds.items()}


def measure(corpora: Path | None = None, rounds: int = 3) -> dict[str, Any]:
    if not torch.cuda.is_available():
        return {"ratios": {}, "details": {"device": None}}
    passes = measure_passes(LLAMA_3_2_3B, "cuda", n_texts=2000, new_tokens=32, rounds=rounds)
    return {"ratios": {}, "details": {"device": torch.cuda.get_device_name(), "passes": passes}}


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("There is no CUDA device here.")
    print(json.dumps(measure()["details"], indent=2))
