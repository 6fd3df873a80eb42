"""Sharing a machine's devices among all its studies and users.

A claim waits only for another claim, which ends with its step or its process. It never waits for memory, since the
program that holds that may be the training script that is waiting for us.
"""

import fcntl
import gc
import logging
import os
import random
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from itertools import accumulate, count
from pathlib import Path
from weakref import WeakKeyDictionary, WeakSet

import torch

from glottoscope.models.gpus import CONTEXT_BYTES, explaining_memory, free_bytes, gpu_uuids

logger = logging.getLogger(__name__)

# The folder is the same for every user and job of one machine, which TMPDIR and a home folder are not.
LOCKS = Path("/tmp")
_HEADROOM = 1.3  # activations and the attention cache need room beside the weights
# Each network that this process holds, with the GPUs that were claimed for it.
LOADED: WeakKeyDictionary[torch.nn.Module, tuple[int, ...]] = WeakKeyDictionary()


@contextmanager
def claim_devices(weight_bytes: int, turn_on_cpu: AbstractContextManager[object]) -> Iterator[tuple[int, ...]]:
    """Waits for GPUs with room for the weights, and yields their numbers. On MPS or a CPU it yields none.

    A machine's CPU can serve several studies, so there it waits for `turn_on_cpu`, which is the study's own lock.
    """
    _spare_imports()
    with ExitStack() as held:
        gpus: tuple[int, ...] = ()
        if torch.cuda.is_available():
            gpus = _claim(gpu_uuids(), weight_bytes, held)
            with explaining_memory("starting CUDA", gpus):
                torch.cuda.set_device(gpus[0])  # or libraries would leave a context on GPU 0
        elif torch.backends.mps.is_available():
            _claim(["mps"], weight_bytes, held)
        else:
            held.enter_context(turn_on_cpu)
        earlier = WeakSet(LOADED)
        try:
            yield gpus
        except BaseException as error:
            _free(error, [network for network, own in LOADED.items() if own == gpus and network not in earlier])
            raise
        finally:
            gc.collect()
            torch.cuda.empty_cache()


@cache
def _spare_imports() -> None:
    """Keeps later collections from walking the millions of objects that the libraries' imports have made."""
    gc.freeze()


def _claim(names: list[str], weight_bytes: int, held: ExitStack) -> tuple[int, ...]:
    """Locks enough of these devices until `held` ends. It holds none while it waits, so two claims cannot deadlock."""
    for attempt in count():
        with ExitStack() as trying:
            locks = {number: trying.enter_context(ExitStack()) for number in range(len(names))}
            unclaimed = [number for number, lock in locks.items() if _try_lock(names[number], lock)]
            chosen = unclaimed
            if unclaimed and len(names) > 1:
                chosen = choose_gpus(_room(unclaimed), weight_bytes, can_wait=len(unclaimed) < len(names))
            for number in chosen:
                held.enter_context(locks[number].pop_all())
        if chosen:
            break
        if attempt == 0:
            logger.warning("Waiting for a GPU that another run of Glottoscope is using")
        time.sleep(random.uniform(0.5, 1.5))  # two claims that keep step could each take half of the locks for ever
    return tuple(chosen)


def _room(gpus: list[int]) -> dict[int, int]:
    """Returns the bytes that each GPU has for a model. This process may already have its context on one."""
    current = torch.cuda.current_device()
    return {gpu: free - (gpu != current) * CONTEXT_BYTES for gpu, free in free_bytes(gpus).items()}


def choose_gpus(room: Mapping[int, int], weight_bytes: int, can_wait: bool) -> list[int]:
    """Returns the fewest GPUs that have room for the weights and their work, from the emptiest on.

    If all are too few, it returns none where a claimed GPU can be waited for. Otherwise it returns all that have any
    room, since the model may still run in smaller batches.
    """
    emptiest = sorted(room, key=lambda gpu: -room[gpu])
    for needed, total in enumerate(accumulate(room[gpu] for gpu in emptiest), 1):
        if total > weight_bytes * _HEADROOM:
            return sorted(emptiest[:needed])
    return [] if can_wait else sorted(gpu for gpu in room if room[gpu] > 0) or emptiest[:1]


def _try_lock(name: str, held: ExitStack) -> bool:
    """Takes a device's lock until `held` ends, or says False if another process has it.

    The lock is on an empty folder, which any user can open for reading. filelock would need to write to another
    user's file.
    """
    folder = LOCKS / f"glottoscope-gpu-{name}"
    try:
        with suppress(FileExistsError):
            folder.mkdir()
            folder.chmod(0o755)
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        logger.warning("Other runs may use the same GPU, as %s cannot be locked: %s", folder, error.strerror)
    return True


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
