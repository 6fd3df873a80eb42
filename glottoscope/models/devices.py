"""Sharing a machine's devices among models. The locks are the operating system's, so a crash frees them."""

import gc
import logging
import math
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from filelock import FileLock, Timeout

# Activations and the attention cache need room beside the weights.
_HEADROOM = 1.3


def gpu_memory() -> list[int]:
    """Bytes on each CUDA device."""
    return [torch.cuda.get_device_properties(gpu).total_memory for gpu in range(torch.cuda.device_count())]


def gpus_needed(weight_bytes: int, memory: Sequence[int]) -> int:
    return min(len(memory), max(1, math.ceil(weight_bytes * _HEADROOM / min(memory))))


@contextmanager
def claim_devices(locks: Path, weight_bytes: int) -> Iterator[tuple[int, ...]]:
    """Waits for enough free GPUs and yields their numbers. With none, it waits for the one CPU or MPS device."""
    memory = gpu_memory()
    # Numbers depend on CUDA_VISIBLE_DEVICES; a UUID is the same in every process.
    names = [str(torch.cuda.get_device_properties(gpu).uuid) for gpu in range(len(memory))]
    paths = [locks / f"device-{name}.lock" for name in names or [socket.gethostname()]]
    with claim_any(paths, gpus_needed(weight_bytes, memory) if memory else 1) as claimed:
        try:
            yield claimed if memory else ()
        finally:
            gc.collect()
            torch.cuda.empty_cache()


@contextmanager
def claim_any(paths: Sequence[Path], count: int) -> Iterator[tuple[int, ...]]:
    """Takes `count` of the locks or none, so that two waiting models cannot block each other."""
    for attempt in range(2**62):
        with ExitStack() as held:
            claimed: list[int] = []
            for index, path in enumerate(paths):
                try:
                    held.enter_context(FileLock(path, timeout=0))
                except Timeout:
                    continue
                claimed.append(index)
                if len(claimed) == count:
                    yield tuple(claimed)
                    return
        if attempt == 0:
            logging.getLogger(__name__).warning("Waiting for a device that another run is using")
        time.sleep(1)
