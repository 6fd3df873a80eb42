"""Linear layers through oneDNN, which comes with torch.

torch multiplies float32 matrices with MKL, which leaves AVX-512 unused on AMD's processors and takes twice as long.
"""

import torch

# Below this, setting a kernel up for each new shape of batch costs more than it saves.
_MIN_WEIGHTS = 2**16


class OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        is_plain = all(own.is_cpu and own.dtype == torch.float32 for own in (input, self.weight))
        if not is_plain or torch.is_grad_enabled() or input.ndim < 2 or not input.numel():
            return super().forward(input)
        return torch.ops.mkldnn._linear_pointwise(input, self.weight, self.bias, "none", [], "")


def use_onednn(network: torch.nn.Module) -> None:
    """Only with AVX-512, where the gain was measured. The weights stay as they are, and so does the precision."""
    if torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512":
        for layer in network.modules():
            # A quantised layer or weight has a class of its own.
            is_plain = type(layer) is torch.nn.Linear and type(layer.weight) is torch.nn.Parameter
            if is_plain and layer.weight.numel() >= _MIN_WEIGHTS:
                layer.__class__ = OneDnnLinear
