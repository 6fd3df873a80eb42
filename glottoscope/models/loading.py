"""From a hub id or a folder to a network on the best device."""

import logging
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import torch
import transformers
from safetensors import SafetensorError

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.inspection import model_kind
from glottoscope.models.tokens import start_ids

logger = logging.getLogger(__name__)

Head = Literal["base", "causal", "masked"]
_CLASSES = {"base": "AutoModel", "causal": "AutoModelForCausalLM", "masked": "AutoModelForMaskedLM"}
_OWN_HEAD: dict[str, Head] = {"decoder": "causal", "masked": "masked", "encoder": "base"}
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

    @cached_property
    def start_ids(self) -> tuple[int, ...]:
        return start_ids(self.network.config, self.tokenizer)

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


def load_config(checkpoint: Checkpoint) -> Any:
    try:
        return transformers.AutoConfig.from_pretrained(checkpoint.location, **_options(checkpoint))
    except (OSError, ValueError) as error:
        raise GlottoscopeError(f"Could not load the config of {checkpoint.location}: {error}") from error


def load_tokenizer(checkpoint: Checkpoint) -> Any:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.location, **_options(checkpoint))
    except (OSError, ValueError) as error:
        raise GlottoscopeError(f"Could not load the tokenizer of {checkpoint.location}: {error}") from error
    # Without its files, transformers makes an empty tokenizer, which turns every text into nothing.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 2:
        raise GlottoscopeError(f"{checkpoint.location} has no tokenizer files. Save the tokenizer beside the weights.")
    return tokenizer


def load_outline(checkpoint: Checkpoint) -> LoadedModel:
    """The model without its weights. It can tokenise and knows its context, but cannot run."""
    transformers.logging.set_verbosity_error()
    config = load_config(checkpoint)
    builder = getattr(transformers, _CLASSES[_OWN_HEAD[model_kind(config)]])
    with torch.device("meta"):
        network = builder.from_config(config, trust_remote_code=checkpoint.trust_remote_code)
    return LoadedModel(network, load_tokenizer(checkpoint))


def load_model(checkpoint: Checkpoint, head: Head = "base", eager: bool = False) -> LoadedModel:
    """`eager` attention is slower, and the only kind that returns attention maps."""
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    device, config = best_device(), load_config(checkpoint)
    try:
        # SDPA skips Gemma 2's soft-capping, and so computes another model.
        is_capped = getattr(config.get_text_config(), "attn_logit_softcapping", None) is not None
        load = _saved_weights if checkpoint.untrained_seed is None else _untrained_weights
        network, report = load(checkpoint, config, head)(
            dtype=getattr(torch, actual_dtype(checkpoint.dtype)),
            attn_implementation="eager" if eager or is_capped else None,
            **(_placement(checkpoint.gpus) if device == "cuda" else {}),
            output_loading_info=True,
        )
        tokenizer = load_tokenizer(checkpoint)
    except (OSError, ValueError, SafetensorError) as error:
        raise GlottoscopeError(f"Could not load the model {checkpoint.location}: {error}") from error
    # transformers fills absent weights at random. Only the pooler, which no pass reads, may be absent.
    missing = sorted(key for key in report["missing_keys"] if "pooler." not in key)
    if missing:
        raise GlottoscopeError(
            f"{checkpoint.location} lacks {len(missing)} of the weights that this analysis needs, "
            f"such as {missing[0]}. Use a complete checkpoint."
        )
    if device == "mps":
        network = network.to(device)
    network.name_or_path = checkpoint.location
    logger.info("Loaded %s on %s in %s", checkpoint.location, network.device, network.dtype)
    return LoadedModel(network.eval().requires_grad_(False), tokenizer)


def _saved_weights(checkpoint: Checkpoint, _config: Any, head: Head) -> Callable[..., Any]:
    return partial(getattr(transformers, _CLASSES[head]).from_pretrained, checkpoint.location, **_options(checkpoint))


def _untrained_weights(checkpoint: Checkpoint, config: Any, head: Head) -> Callable[..., Any]:
    """Drawn in float32 on the CPU and with the model's own head, so that every pass and device gets the same."""
    builder = getattr(transformers, _CLASSES[_OWN_HEAD[model_kind(config)]])
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(checkpoint.untrained_seed or 0)
        whole = builder.from_config(
            deepcopy(config), dtype=torch.float32, trust_remote_code=checkpoint.trust_remote_code
        )
    drawn = whole.base_model if head == "base" else whole
    return partial(type(drawn).from_pretrained, None, config=config, state_dict=drawn.state_dict())


def _placement(gpus: tuple[int, ...]) -> dict[str, Any]:
    """One GPU takes the whole model. Over several, accelerate spreads the layers."""
    gpus = gpus or tuple(range(torch.cuda.device_count()))
    if len(gpus) == 1:
        return {"device_map": {"": gpus[0]}}
    return {"device_map": "auto", "max_memory": {gpu: torch.cuda.mem_get_info(gpu)[0] for gpu in gpus}}


def _options(checkpoint: Checkpoint) -> dict[str, Any]:
    return {"revision": checkpoint.revision, "trust_remote_code": checkpoint.trust_remote_code}
