"""What this machine's GPUs are, and how much memory they have free.

Asking CUDA for a GPU's free memory leaves a context of some hundred megabytes on it, until the process ends. Its
properties cost nothing, and neither does asking nvidia-smi.
"""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import torch

from glottoscope.errors import GlottoscopeError

CONTEXT_BYTES = 10**9  # what CUDA itself may take on each GPU that a process uses
_QUERY = ("nvidia-smi", "--query-gpu=uuid,memory.free", "--format=csv,noheader,nounits")


def gpu_uuids() -> list[str]:
    """Returns each visible GPU's UUID. Their numbers depend on CUDA_VISIBLE_DEVICES, and these do not."""
    return [str(torch.cuda.get_device_properties(gpu).uuid) for gpu in range(torch.cuda.device_count())]


def has_bfloat16() -> bool:
    """Says whether every visible GPU has bfloat16 instructions. torch's `is_bf16_supported` looks at only one."""
    majors = (torch.cuda.get_device_properties(gpu).major for gpu in range(torch.cuda.device_count()))
    return all(major >= 8 for major in majors)


def free_bytes(gpus: Sequence[int]) -> dict[int, int]:
    """Returns each GPU's free memory. CUDA is asked where nvidia-smi cannot tell, as with MIG slices and AMD's GPUs."""
    uuids, listed = gpu_uuids(), _free_by_uuid()
    return {gpu: listed[uuids[gpu]] if uuids[gpu] in listed else _free_in_context(gpu) for gpu in gpus}


def _free_by_uuid() -> dict[str, int]:
    with suppress(OSError, subprocess.SubprocessError):
        lines = subprocess.run(_QUERY, capture_output=True, text=True, check=True, timeout=30).stdout.splitlines()
        rows = (line.partition(", ") for line in lines)
        return {uuid.removeprefix("GPU-"): int(free) * 1024**2 for uuid, _, free in rows if free.isdecimal()}
    return {}


def _free_in_context(gpu: int) -> int:
    try:
        return torch.cuda.mem_get_info(gpu)[0]
    except RuntimeError as error:
        if is_out_of_memory(error):  # there is no room even for the context
            return 0
        raise


def is_out_of_memory(error: BaseException) -> bool:
    # Only torch's CUDA allocator has an exception of its own for this.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        phrase in str(error) for phrase in ("out of memory", "can't allocate memory", "CUBLAS_STATUS_ALLOC_FAILED")
    )


@contextmanager
def explaining_memory(work: str, gpus: Sequence[int]) -> Iterator[None]:
    """Turns running out of memory into an error that says what was free when the work began, and what to do."""
    free = free_bytes(gpus) if gpus else {}
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise GlottoscopeError(f"Memory ran out while {work}. {_advice(free)}") from error


def _advice(free: dict[int, int]) -> str:
    if not free:
        return "Set `dtype: bfloat16`, or use a quantised checkpoint or a machine with more memory."
    totals = {gpu: torch.cuda.get_device_properties(gpu).total_memory for gpu in free}
    states = ", and ".join(f"GPU {gpu} had {free[gpu] / 1e9:.1f} of {totals[gpu] / 1e9:.1f} GB free" for gpu in free)
    return (
        f"{states}. End what else uses that memory (`nvidia-smi` lists it); in a training script, call "
        "`torch.cuda.empty_cache()` first. Or set `dtype: bfloat16`, use a quantised checkpoint, or make more GPUs "
        "visible."
    )
