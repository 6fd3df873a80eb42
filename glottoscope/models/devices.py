"""Sharing a machine's devices among models. The locks are the operating system's, so a crash frees them."""

import gc
import logging
import math
import socket
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from weakref import WeakKeyDictionary, WeakSet

import torch
from filelock import FileLock, Timeout

# Activations and the attention cache need room beside the weights.
_HEADROOM = 1.3
# Each network that this process holds, with the GPUs that were claimed for it.
LOADED: WeakKeyDictionary[torch.nn.Module, tuple[int, ...]] = WeakKeyDictionary()


def gpu_memory() -> list[int]:
    """Returns the bytes of each CUDA device."""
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
        gpus, earlier = claimed if memory else (), WeakSet(LOADED)
        try:
            yield gpus
        except BaseException as error:
            _free(error, [network for network, own in LOADED.items() if own == gpus and network not in earlier])
            raise
        finally:
            gc.collect()
            torch.cuda.empty_cache()


def _free(error: BaseException | None, networks: list[torch.nn.Module]) -> None:
    """Frees a failed step's memory, as Dagster keeps its traceback while the next step loads its model.

    Clearing the frames frees activations and caches. Closures and paused generators still reach the networks, so
    their weights are taken out.
    """
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        traceback.clear_frames(error.__traceback__)
        error = error.__cause__ or error.__context__
    for module in (module for network in networks for module in network.modules()):
        for named in (module.named_parameters, module.named_buffers):
            for name, _ in list(named(recurse=False, remove_duplicate=False)):
                delattr(module, name)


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
