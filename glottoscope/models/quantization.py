"""Checkpoints whose weights are stored in fewer bits."""

from copy import deepcopy
from typing import Any

from glottoscope.errors import GlottoscopeError


def quantization_of(config: Any) -> dict[str, Any] | None:
    return getattr(config, "quantization_config", None) or getattr(
        config.get_text_config(), "quantization_config", None
    )


def stays_quantized(config: Any) -> bool:
    """Says whether the weights keep their stored size on this machine, and raises if they cannot be loaded on it."""
    settings = quantization_of(config)
    if not settings:
        return False
    from transformers.quantizers import AutoHfQuantizer

    try:
        quantizer = AutoHfQuantizer.from_config(deepcopy(settings), pre_quantized=True)
        quantizer.validate_environment(device_map=None, weights_only=True)
    except (ImportError, RuntimeError, ValueError, TypeError) as error:
        method = settings.get("quant_method", "an unnamed method")
        raise GlottoscopeError(
            f"{config.name_or_path} is quantised with {method}, which cannot be loaded here: "
            f"{' '.join(str(error).split())[:300]}"
        ) from None
    # Without its FP8 kernel, compressed-tensors unpacks the weights in the first forward pass.
    is_unpacked = not getattr(quantizer, "use_fp8_kernel", True)
    return not (is_unpacked or getattr(quantizer.quantization_config, "dequantize", False))


def unquantized(config: Any) -> Any:
    config = deepcopy(config)
    for part in (config, config.get_text_config()):
        vars(part).pop("quantization_config", None)
    return config
