"""Weights laid out once for the CPU's matrix kernels.

A decoding step multiplies every weight by only a few rows, and a plain product spends much of its time
rearranging the weight first.
"""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch

# The packed weights are a second copy.
_MAX_BYTES = 2 * 1024**3
_TYPICAL_ROWS, _MAX_ROWS = 32, 128


@contextmanager
def packed_weights(network: torch.nn.Module) -> Iterator[None]:
    """Does nothing but for a small float32 model on an x86 CPU, which is where the gain was measured."""
    layers = [module for module in network.modules() if type(module) is torch.nn.Linear]
    can_pack = (
        torch.backends.mkldnn.is_available()
        and platform.machine() == "x86_64"
        and all(layer.weight.is_cpu and layer.weight.dtype == torch.float32 for layer in layers)
        and sum(layer.weight.nbytes for layer in layers) <= _MAX_BYTES
    )
    try:
        for layer in layers if can_pack else ():
            packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _TYPICAL_ROWS)
            vars(layer)["forward"] = partial(_multiply, layer, packed)
        yield
    finally:
        for layer in layers if can_pack else ():
            vars(layer).pop("forward", None)


def _multiply(layer: torch.nn.Linear, packed: torch.Tensor, inputs: torch.Tensor) -> torch.Tensor:
    if not 0 < inputs.numel() <= _MAX_ROWS * layer.in_features:
        return torch.nn.functional.linear(inputs, layer.weight, layer.bias)
    return torch.ops.mkldnn._linear_pointwise(inputs, packed, layer.bias, "none", [], "")
