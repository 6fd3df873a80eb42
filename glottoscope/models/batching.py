"""Running a model on length-sorted batches within a budget of tokens, and bringing their results to the host."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Generic, TypeVar

import numpy as np
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.gpus import is_out_of_memory
from glottoscope.models.loading import LoadedModel
from glottoscope.progress import progress

logger = logging.getLogger(__name__)
T = TypeVar("T")
CPU_BUDGET, GPU_BUDGET = 1024, 16_384  # padded tokens in a batch
# A CPU reads words and sentences fastest in such batches. In larger ones, it waits for fresh pages of memory.
CPU_READING_BUDGET = 2048
_CPU_PADDING = 64  # tokens that cost a CPU as much as one more batch does


def default_budget(model: LoadedModel) -> int:
    """Returns the padded tokens that a batch may have."""
    return CPU_BUDGET if model.is_on_cpu else GPU_BUDGET


class Download(Generic[T]):
    """Tensors that are on their way to the host, and the function that makes a result of them there.

    A CUDA device works through a queue. The copies join that queue, so the host need not wait for them until it wants
    the result.
    """

    def __init__(self, values: Sequence[torch.Tensor], then: Callable[..., T]) -> None:
        # A sum is finite only if all its terms are.
        sent = [*values, *(own.sum(dtype=torch.float32) for own in values)]
        copies = [own.to("cpu", non_blocking=not own.is_mps) for own in sent]
        self._values, self._sums, self._then = copies[: len(values)], copies[len(values) :], then
        self._events = [torch.cuda.current_stream(own.device).record_event() for own in values if own.is_cuda]

    def wait(self) -> T:
        """Returns the result. It raises if any value is NaN or infinite."""
        for event in self._events:
            event.synchronize()
        for total in self._sums:
            require_finite(total)
        return self._then(*self._values)


def run_ahead(
    lengths: Sequence[int],
    forward: Callable[[list[int]], Download[T]],
    budget: int,
    label: str,
    most_items: int | None = None,
) -> Iterator[tuple[list[int], T]]:
    """Does what `run_batches` does, but yields each batch only once the next is in the device's queue.

    So the device works while the caller uses or saves a result. `forward` should make all its copies to the device
    before it runs the model, since each one waits for the queue to empty.
    """
    earlier = None
    for started in run_batches(lengths, forward, budget, label, most_items):
        if earlier:
            yield earlier[0], earlier[1].wait()
        earlier = started
    if earlier:
        yield earlier[0], earlier[1].wait()


def run_batches(
    lengths: Sequence[int], forward: Callable[[list[int]], T], budget: int, label: str, most_items: int | None = None
) -> Iterator[tuple[list[int], T]]:
    """Calls `forward` on lists of item indices, longest items first, and yields (indices, result).

    A batch's size times its longest length stays within `budget`, except for a batch of one. When memory runs
    out, the batch is halved and tried again, so `forward` must have no side effects. The batches that follow one do
    not depend on those before it, so a pass that is resumed after any batch makes the same ones.
    """
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    with progress(label, sum(lengths), "tokens") as bar:
        while start < len(order):
            longest = max(lengths[order[start]], 1)
            size = max(1, min(budget // longest, most_items or budget))
            batch = _without_much_padding(order[start : start + size], lengths, budget)
            try:
                with torch.inference_mode():
                    result = forward(batch)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise GlottoscopeError(
                        f"{label}: out of memory on one text of {longest} tokens. "
                        "Set `dtype: bfloat16`, or use a device with more memory."
                    ) from None
                budget = len(batch) // 2 * longest
                logger.warning("%s: out of memory; now at most %d tokens a batch", label, budget)
                continue
            start += len(batch)
            bar.update(sum(lengths[index] for index in batch))
            yield batch, result


def _without_much_padding(batch: list[int], lengths: Sequence[int], budget: int) -> list[int]:
    """Cuts the batch where its padding would cost more than starting another. A larger budget is a GPU's."""
    padding = accumulate(lengths[batch[0]] - lengths[index] for index in batch)
    most = budget / 16 if budget > CPU_READING_BUDGET else min(budget / 16, _CPU_PADDING)
    return batch[: next((at for at, total in enumerate(padding) if total > most), None)]


def pad_right(model: LoadedModel, sequences: Sequence[Sequence[int]]) -> dict[str, torch.Tensor]:
    """Returns `input_ids` and `attention_mask` on the model's device. Padding on the right moves no position."""
    lengths = np.array([len(ids) for ids in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, model.pad_id, np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(sequences), np.int64)
    model.require_embedding(int(ids.max(initial=0)))
    inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
    return {name: torch.from_numpy(values).to(model.device) for name, values in inputs.items()}


def require_finite(values: torch.Tensor) -> torch.Tensor:
    if not torch.isfinite(values).all():
        raise GlottoscopeError("The model gave NaN or infinite values. Check its weights, or set `dtype: float32`.")
    return values
