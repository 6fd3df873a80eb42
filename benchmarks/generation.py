"""Greedy answers to MultiQ prompts: our rolling batch beside transformers and llama.cpp."""

import csv
import random
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks import llama_cpp
from benchmarks.stock import stock_copy
from benchmarks.timing import require, speedup, time_rounds
from glottoscope.generation.local import rolling
from glottoscope.generation.local.chat import encode_prompt
from glottoscope.generation.local.generator import answer_prompts
from glottoscope.generation.local.sampling import greedy_scores
from glottoscope.generation.local.steering import Steerer, Steering
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, load_model

MODEL = Checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")
# As much as two cores can do in three minutes.
N_PROMPTS = 32
MAX_NEW_TOKENS = 64
BATCH_SIZES = (16, 32)  # 8 is a fifth slower than 16
STEERED_TOKENS = 16


def measure(corpora: Path, rounds: int) -> dict[str, Any]:
    """`generate` takes turns with ours at its best batch size. The two other peers run once each."""
    with next((corpora / "multiq").glob("*.csv")).open(encoding="utf-8", newline="") as file:
        prompts = random.Random(0).sample([row["prompt"] for row in csv.DictReader(file)], N_PROMPTS)
    model = load_model(MODEL, "causal")
    stock = stock_copy(model)
    sequences = [encode_prompt(model.tokenizer, prompt) for prompt in prompts]

    def ours() -> list[str]:
        replies = dict(answer_prompts(model, prompts, MAX_NEW_TOKENS))
        return [replies[prompt].text for prompt in prompts]

    expected = ours()

    def checked_seconds(name: str, peer: Callable[[], list[list[int]]]) -> float:
        start = perf_counter()
        texts = model.tokenizer.batch_decode(peer(), skip_special_tokens=True)
        seconds = perf_counter() - start
        different = sum(a != b for a, b in zip(texts, expected, strict=True))
        require(not different, f"{different} of {name}'s answers differ from ours")
        return seconds

    static = {size: partial(_static_batches, stock, sequences, size) for size in BATCH_SIZES}
    by_size = {size: checked_seconds("generate", peer) for size, peer in static.items()}
    best = min(by_size, key=by_size.__getitem__)
    seconds = time_rounds({"ours": ours, "transformers": static[best]}, rounds)
    ratios = {"generation_vs_transformers": speedup(seconds, "ours", "transformers")}

    steered = time_rounds(steering_contenders(model, sequences), rounds)
    ratios["steered_vs_plain"] = speedup(steered, "steered", "plain")

    once = {"continuous_batching": checked_seconds("generate_batch", partial(_continuous, stock, sequences))}
    has_llama_cpp = shutil.which("llama-server") is not None
    if has_llama_cpp:
        with llama_cpp.serve(model, sequences, MAX_NEW_TOKENS) as generate:
            once["llama_cpp"] = checked_seconds("llama.cpp", generate)
    ratios |= {f"generation_vs_{name}": time / median(seconds["ours"]) for name, time in once.items()}
    return {
        "ratios": ratios,
        "details": {
            "model": MODEL.location,
            **model.describe(),
            "threads": torch.get_num_threads(),
            "n_prompts": N_PROMPTS,
            "prompt_tokens": sum(map(len, sequences)),
            "max_new_tokens": MAX_NEW_TOKENS,
            "seconds": seconds | steered | {name: [time] for name, time in once.items()},
            "transformers_seconds_by_batch_size": by_size,
            "transformers_batch_size": best,
            "llama_cpp": "float32 weights and cache" if has_llama_cpp else "llama-server is not on PATH",
        },
    }


def steering_contenders(model: LoadedModel, sequences: list[list[int]]) -> dict[str, Callable[[], object]]:
    """Returns decoding with and without steering. No token stops an answer, so both write equally many."""
    vectors = np.random.default_rng(0).standard_normal((6, model.config.hidden_size), np.float32)
    steering = Steering(model.config.num_hidden_layers * 3 // 4, {str(at): own for at, own in enumerate(vectors)})
    directions = {key: (str(key % len(vectors)), len(ids) - 1) for key, ids in enumerate(sequences)}
    prompts = dict(sorted(enumerate(sequences), key=lambda item: -len(item[1])))
    decode = partial(rolling.decode, model, prompts, STEERED_TOKENS, set(), len(prompts), greedy_scores)
    return {"plain": lambda: list(decode()), "steered": lambda: list(decode(Steerer(model, steering, directions)))}


@torch.inference_mode()
def _static_batches(model: LoadedModel, sequences: list[list[int]], size: int) -> list[list[int]]:
    """Batches the prompts by length, so that there is little padding."""
    order = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
    new_ids: dict[int, list[int]] = {}
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        inputs = model.tokenizer.pad(
            {"input_ids": [sequences[index] for index in batch]}, padding_side="left", return_tensors="pt"
        ).to(model.device)
        outputs = model.network.generate(**inputs, do_sample=False, max_new_tokens=MAX_NEW_TOKENS)
        new_ids.update(zip(batch, outputs[:, inputs.input_ids.shape[1] :].tolist(), strict=True))
    return [new_ids[index] for index in range(len(sequences))]


def _continuous(model: LoadedModel, sequences: list[list[int]]) -> list[list[int]]:
    results = model.network.generate_batch(
        sequences,
        transformers.GenerationConfig(
            do_sample=False, max_new_tokens=MAX_NEW_TOKENS, eos_token_id=model.tokenizer.eos_token_id
        ),
        # Pages shorter than the chat template let the prompts share it.
        transformers.ContinuousBatchingConfig(page_size=16, num_blocks=512, max_batch_tokens=256),
        warmup=False,
    )
    by_prompt = {tuple(result.prompt_ids): result.generated_tokens for result in results.values()}
    return [by_prompt[tuple(ids)] for ids in sequences]
