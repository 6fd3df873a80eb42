"""Matrix products through oneDNN, which comes with torch.

torch's default for float32 is MKL, which takes twice as long on an AMD processor with AVX-512, at the same precision.
"""

from contextlib import suppress

import torch

# Below this, setting a kernel up for each new shape of batch costs more than it saves.
_MIN_WEIGHTS = 2**16


def linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """Returns what torch's `linear` does, and calls that where oneDNN fails or its gain was not measured."""
    is_plain = all(own.is_cpu and own.dtype == torch.float32 and not own.requires_grad for own in (inputs, weight))
    has_avx512 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
    if is_plain and has_avx512 and inputs.ndim > 1 and inputs.numel():
        # The call is private to torch, so a release may remove or change it.
        with suppress(AttributeError, RuntimeError, TypeError):
            return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return torch.nn.functional.linear(inputs, weight, bias)


class OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return linear(input, self.weight, self.bias)


def use_onednn(network: torch.nn.Module) -> None:
    for layer in network.modules():
        # A quantised layer or weight has a class of its own.
        is_plain = type(layer) is torch.nn.Linear and type(layer.weight) is torch.nn.Parameter
        if is_plain and layer.get_parameter("weight").numel() >= _MIN_WEIGHTS:
            layer.__class__ = OneDnnLinear
