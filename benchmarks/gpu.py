"""Checks a machine's GPU on every model pass, with random models and no download: `python -m benchmarks.gpu`.

It needs only torch, transformers, numpy, scipy, numba, pandas and pyarrow. Its exit code is 1 if a pass disagrees
with the CPU's.
"""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch

from benchmarks.gpu_agreement import SHAPE, Check, all_values, compare, copy_on, model_on, reference_model
from benchmarks.gpu_speed import GOAL, Speed, bare_speed, speeds
from benchmarks.random_model import LLAMA_3_2_1B, LLAMA_3_2_3B
from glottoscope.errors import GlottoscopeError
from glottoscope.models.devices import claim_devices
from glottoscope.models.gpus import explaining_memory, free_bytes
from glottoscope.models.loading import actual_dtype

N_COMPARED = 120  # sentences
_TOKENS_PER_SENTENCE = 60  # roughly
_SECONDS_PER_PASS, _LEAST_SENTENCES, _MOST_SENTENCES = 6, 600, 6000
_ROOM_FOR_3B = 20 * 10**9


def checks(device: str) -> Iterator[Check]:
    """Compares a small model's results on the device, in each precision that it has, with a CPU's in float32."""
    reference = reference_model()
    expected = all_values(reference, N_COMPARED)
    for name in dict.fromkeys(("float32", actual_dtype("auto") if device == "cuda" else "bfloat16")):
        dtype = getattr(torch, name)
        yield from compare(all_values(copy_on(device, reference, dtype), N_COMPARED), expected, dtype)


def timed(device: str) -> tuple[str, Iterator[Speed]]:
    """Returns what is timed, and each pass's speed. A slow GPU gets fewer items, and a small one a smaller model."""
    if device == "cpu":
        return "a small model", speeds(model_on(device, SHAPE, torch.float32), _LEAST_SENTENCES, new_tokens=8)
    dtype, gpu = actual_dtype("auto"), torch.cuda.current_device()
    torch.cuda.empty_cache()
    is_large = dtype == "bfloat16" and free_bytes([gpu])[gpu] >= _ROOM_FOR_3B
    model = model_on(device, LLAMA_3_2_3B if is_large else LLAMA_3_2_1B, getattr(torch, dtype))
    count = int(bare_speed(model, _TOKENS_PER_SENTENCE) * _SECONDS_PER_PASS / _TOKENS_PER_SENTENCE)
    count = min(max(count, _LEAST_SENTENCES), _MOST_SENTENCES)
    about = f"Llama 3.2 {3 if is_large else 1}B's shape in {dtype}, on {count} sentences"
    return about, speeds(model, count, new_tokens=32)


def run() -> dict[str, Any]:
    """Prints each result as it comes, and returns them all."""
    with claim_devices(_ROOM_FOR_3B // 4, nullcontext()) as gpus, explaining_memory("running the benchmark", gpus):
        device, name = ("cuda", torch.cuda.get_device_name()) if gpus else ("cpu", None)
        print(name or "There is no CUDA device here. The CPU stands in for one, with a GPU's batches.")
        print(f"\n{'beside a CPU in float32':32}{'dtype':10}{'difference':>11}{'tolerance':>11}")
        compared = list(checks(device))
        for own in compared:
            figures = f"{own.dtype:10}{own.difference:11.1e}{own.tolerance:11g}"
            print(f"{f'{own.name}: {own.result}':32}{figures}  {'agrees' if own.agrees else 'DISAGREES'}")
        about, passes = timed(device)
        print(f"\nWith {about}:\n{'':20}{'tokens/s':>10}{'batch fill':>12}{'of bare pass':>14}{'other seconds':>15}")
        measured = []
        for speed in passes:
            _, rate, fill, share, after = speed
            flag = f"  under {GOAL}" if share < GOAL else ""
            print(f"{speed.name:20}{rate:10.0f}{fill:12.2f}{share:14.2f}{after:15.1f}{flag}", flush=True)
            measured.append(speed._asdict())
    agrees = all(own.agrees for own in compared)
    print("\nEvery pass agrees." if agrees else "\nSome passes DISAGREE. Do not trust this device's results.")
    return {"device": name, "model": about, "agrees": agrees, "passes": measured}


def measure(corpora: Path | None = None, rounds: int = 1) -> dict[str, Any]:
    """Returns this part of `make bench`, which is empty without a GPU."""
    return {"ratios": {}, "details": run() if torch.cuda.is_available() else {"device": None}}


def main() -> None:
    try:
        sys.exit(0 if run()["agrees"] else 1)
    except GlottoscopeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
