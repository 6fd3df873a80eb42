"""Length-sorted batches on a token budget."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.loading import LoadedModel
from glottoscope.progress import progress

logger = logging.getLogger(__name__)
T = TypeVar("T")


def default_budget(model: LoadedModel) -> int:
    """Returns the padded tokens that a batch may have. A CPU gains nothing from more than fits its caches."""
    return 1024 if model.device.type == "cpu" else 16_384


def run_batches(
    lengths: Sequence[int], forward: Callable[[list[int]], T], budget: int, label: str
) -> Iterator[tuple[list[int], T]]:
    """Calls `forward` on lists of item indices, longest items first, and yields (indices, result).

    A batch's size times its longest length stays within `budget`, except for a batch of one. When memory runs
    out, the batch is halved and tried again, so `forward` must have no side effects.
    """
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    with progress(label, sum(lengths), "tokens") as bar:
        while start < len(order):
            longest = max(lengths[order[start]], 1)
            batch = _without_much_padding(order[start : start + max(1, budget // longest)], lengths, budget)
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
    """Cuts the batch where its padding would cost more than starting another."""
    padding = accumulate(lengths[batch[0]] - lengths[index] for index in batch)
    return batch[: next((at for at, total in enumerate(padding) if total > budget / 16), None)]


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an exception of its own for this; MPS and the CPU raise a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        phrase in str(error) for phrase in ("out of memory", "can't allocate memory")
    )


def pad_right(model: LoadedModel, sequences: Sequence[Sequence[int]]) -> dict[str, torch.Tensor]:
    """Returns `input_ids` and `attention_mask` on the model's device. Padding on the right moves no position."""
    width = max(map(len, sequences))
    ids = torch.tensor([[*ids, *[model.pad_id] * (width - len(ids))] for ids in sequences])
    mask = torch.arange(width) < torch.tensor([len(ids) for ids in sequences])[:, None]
    return {"input_ids": ids.to(model.device), "attention_mask": mask.long().to(model.device)}


def require_finite(values: torch.Tensor) -> torch.Tensor:
    if not torch.isfinite(values).all():
        raise GlottoscopeError("The model gave NaN or infinite values. Check its weights, or set `dtype: float32`.")
    return values
