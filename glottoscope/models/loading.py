"""From a hub id or a folder to a network on the best device."""

import logging
import sys
from dataclasses import dataclass
from typing import Any, Literal

import torch
import transformers
from safetensors import SafetensorError

from glottoscope.errors import GlottoscopeError
from glottoscope.models.source import ModelSource

logger = logging.getLogger(__name__)

Head = Literal["base", "causal", "masked"]
_CLASSES = {"base": "AutoModel", "causal": "AutoModelForCausalLM", "masked": "AutoModelForMaskedLM"}
_NO_LIMIT = 1_000_000_000


@dataclass(frozen=True)
class LoadedModel:
    network: Any
    tokenizer: Any

    @property
    def device(self) -> torch.device:
        """Where inputs go. The layers of a sharded model can be on other devices."""
        return self.network.device

    @property
    def config(self) -> Any:
        return self.network.config.get_text_config()

    @property
    def max_tokens(self) -> int:
        """The model's context, special tokens included."""
        positions = getattr(self.config, "max_position_embeddings", None) or _NO_LIMIT
        # RoBERTa and its kin count positions from after the padding index.
        table = getattr(getattr(self.network.base_model, "embeddings", None), "position_embeddings", None)
        padding = getattr(table, "padding_idx", None)
        return positions if padding is None else positions - padding - 1

    @property
    def pad_id(self) -> int:
        """Any id will do where the tokenizer has none, since padding is masked."""
        return self.tokenizer.pad_token_id or 0

    def describe(self) -> dict[str, str]:
        return {"device": self.device.type, "dtype": str(self.network.dtype).removeprefix("torch.")}


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def actual_dtype(setting: str) -> str:
    if setting != "auto":
        return setting
    return "float32" if best_device() == "cpu" else "bfloat16"


def load_tokenizer(source: ModelSource) -> Any:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.location, **_options(source))
    except (OSError, ValueError) as error:
        raise GlottoscopeError(f"Could not load the tokenizer of {source.location}: {error}") from error
    # Without its files, transformers makes an empty tokenizer, which turns every text into nothing.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 2:
        raise GlottoscopeError(f"{source.location} has no tokenizer files. Save the tokenizer beside the weights.")
    return tokenizer


def load_model(source: ModelSource, head: Head = "base", eager: bool = False) -> LoadedModel:
    """`eager` attention is slower, and the only kind that returns attention maps."""
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    device = best_device()
    try:
        config = transformers.AutoConfig.from_pretrained(source.location, **_options(source))
        # SDPA skips Gemma 2's soft-capping, and so computes another model.
        is_capped = getattr(config.get_text_config(), "attn_logit_softcapping", None) is not None
        network, report = getattr(transformers, _CLASSES[head]).from_pretrained(
            source.location,
            dtype=getattr(torch, actual_dtype(source.dtype)),
            attn_implementation="eager" if eager or is_capped else None,
            **(_placement(source.gpus) if device == "cuda" else {}),
            output_loading_info=True,
            **_options(source),
        )
        tokenizer = load_tokenizer(source)
    except (OSError, ValueError, SafetensorError) as error:
        raise GlottoscopeError(f"Could not load the model {source.location}: {error}") from error
    # transformers fills absent weights at random. Only the pooler, which no pass reads, may be absent.
    missing = sorted(key for key in report["missing_keys"] if "pooler." not in key)
    if missing:
        raise GlottoscopeError(
            f"{source.location} lacks {len(missing)} of the weights that this analysis needs, "
            f"such as {missing[0]}. Use a complete checkpoint."
        )
    if device == "mps":
        network = network.to(device)
    logger.info("Loaded %s on %s in %s", source.location, network.device, network.dtype)
    return LoadedModel(network.eval().requires_grad_(False), tokenizer)


def _placement(gpus: tuple[int, ...]) -> dict[str, Any]:
    """One GPU takes the whole model. Over several, accelerate spreads the layers."""
    gpus = gpus or tuple(range(torch.cuda.device_count()))
    if len(gpus) == 1:
        return {"device_map": {"": gpus[0]}}
    return {"device_map": "auto", "max_memory": {gpu: torch.cuda.mem_get_info(gpu)[0] for gpu in gpus}}


def _options(source: ModelSource) -> dict[str, Any]:
    return {"revision": source.revision, "trust_remote_code": source.trust_remote_code}
