"""From a hub id or a folder to a network on the best device."""

import logging
import re
import sys
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from glottoscope.errors import GlottoscopeError
from glottoscope.models.adapters import adapter_weights, apply_adapter, trained_class
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.cpu_kernel import use_onednn
from glottoscope.models.devices import LOADED
from glottoscope.models.gpus import CONTEXT_BYTES, explaining_memory, free_bytes, has_bfloat16
from glottoscope.models.kinds import Head, auto_class, reading_layers, without_weights
from glottoscope.models.quantization import stays_quantized, unquantized
from glottoscope.models.start_token import start_ids
from glottoscope.models.tokenizer_files import read_tokenizer

logger = logging.getLogger(__name__)

_NO_LIMIT = 1_000_000_000
_COMMIT = re.compile("[0-9a-f]{40}")


@dataclass(frozen=True)
class LoadedModel:
    network: Any
    tokenizer: Any
    whole_config: Any = None  # the checkpoint's, where `network` is only a part of it

    @property
    def device(self) -> torch.device:
        """Where inputs go. The layers of a sharded model can be on other devices."""
        device = self.network.device
        if device.type != "meta":
            return device
        # Offloaded weights rest on the meta device. accelerate's hooks know where they run.
        places = (getattr(getattr(part, "_hf_hook", None), "execution_device", None) for part in self.network.modules())
        return next((torch.device(place) for place in places if place is not None), device)

    @property
    def is_on_cpu(self) -> bool:
        """Whether work is sized for a CPU. Other devices need more at once to be kept busy."""
        return self.device.type == "cpu"

    @property
    def is_encoder_decoder(self) -> bool:
        return bool(getattr(self.network.config, "is_encoder_decoder", False))

    @property
    def config(self) -> Any:
        return self.network.config.get_text_config()

    @property
    def max_tokens(self) -> int:
        """The model's context, special tokens included. An encoder-decoder's is its encoder's."""
        reader = reading_layers(self.network)
        positions = getattr(reader.config.get_text_config(), "max_position_embeddings", None) or _NO_LIMIT
        # RoBERTa and its kin count positions from after the padding index.
        table = getattr(getattr(reader.base_model, "embeddings", None), "position_embeddings", None)
        padding = getattr(table, "padding_idx", None)
        return positions if padding is None else positions - padding - 1

    @cached_property
    def start_ids(self) -> tuple[int, ...]:
        return start_ids(self.whole_config or self.network.config, self.tokenizer)

    @cached_property
    def n_embeddings(self) -> int:
        """A translation model can have a vocabulary for each side, and a model of characters has none."""
        sizes = (getattr(self.config, f"{side}vocab_size", None) or 0 for side in ("", "src_", "decoder_"))
        return max(sizes) or _NO_LIMIT

    @property
    def pad_id(self) -> int:
        """The id to pad with. Any will do where the tokenizer has none that the model knows, as padding is masked."""
        own = self.tokenizer.pad_token_id or 0
        return own if own < self.n_embeddings else 0

    def require_embedding(self, token_id: int) -> None:
        """Raises if the model has no row for the token. On a GPU, looking it up would spoil the whole process."""
        if token_id >= self.n_embeddings:
            raise GlottoscopeError(
                f"The tokenizer of {self.network.name_or_path} gives the token {token_id}, "
                f"{self.tokenizer.convert_ids_to_tokens(token_id)!r}, and the model has only {self.n_embeddings} "
                "embeddings. Under `tokenizer`, name the one that it was trained with. If you added tokens, call "
                "`resize_token_embeddings` before saving the model."
            )

    def describe(self) -> dict[str, str]:
        """Returns what provenance records of a pass: its device, its precision and the start token that we add."""
        about = {"device": self.device.type, "dtype": str(self.network.dtype).removeprefix("torch.")}
        if self.start_ids:
            about["start_token"] = self.tokenizer.convert_ids_to_tokens(self.start_ids[0])
        return about


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def actual_dtype(setting: str) -> str:
    """Returns the precision that a study's `dtype` means here. It is never float16, which overflows in some models."""
    if setting != "auto":
        return setting
    return "bfloat16" if best_device() != "cpu" and has_bfloat16() else "float32"


def load_config(checkpoint: Checkpoint) -> Any:
    try:
        return transformers.AutoConfig.from_pretrained(checkpoint.location, **_options(checkpoint))
    except (OSError, ValueError) as error:
        raise GlottoscopeError(f"Could not load the config of {checkpoint.location}: {error}") from error


def load_tokenizer(checkpoint: Checkpoint, as_rebuilt: bool = False) -> Any:
    """Loads the tokenizer. That of a hub commit cannot change, so the latest is kept: reading it can take seconds."""
    parts = [own for own in (checkpoint.files, checkpoint.adapter, checkpoint.tokenizer) if own]
    if as_rebuilt or not all(_COMMIT.fullmatch(own.revision or "") for own in parts):
        return read_tokenizer(checkpoint, load_config(checkpoint), as_rebuilt)
    return _pinned_tokenizer(replace(checkpoint, dtype="auto", untrained_seed=None, gpus=()))


@lru_cache(maxsize=1)
def _pinned_tokenizer(checkpoint: Checkpoint) -> Any:
    return read_tokenizer(checkpoint, load_config(checkpoint))


def load_outline(checkpoint: Checkpoint) -> LoadedModel:
    """Loads the model without its weights. It can tokenise and knows its context, but cannot run."""
    transformers.logging.set_verbosity_error()
    config = load_config(checkpoint)
    network = without_weights(auto_class(config), deepcopy(config), checkpoint.trust_remote_code)
    return LoadedModel(network, load_tokenizer(checkpoint), config)


def load_model(checkpoint: Checkpoint, head: Head = "base", eager: bool = False) -> LoadedModel:
    """Loads the model to run it. `eager` attention is slower, and the only kind that returns attention maps."""
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    device, config = best_device(), load_config(checkpoint)
    tokenizer, name = load_tokenizer(checkpoint), (checkpoint.adapter or checkpoint.files).location
    gpus = checkpoint.gpus or tuple(range(torch.cuda.device_count()))
    if checkpoint.dtype == "bfloat16" and not has_bfloat16():
        logger.warning("A GPU here has no bfloat16 instructions. `dtype: float32` is faster on it, if %s fits.", name)
    # SDPA skips Gemma 2's soft-capping, and so computes another model.
    is_capped = getattr(config.get_text_config(), "attn_logit_softcapping", None) is not None
    settings = {
        "dtype": getattr(torch, actual_dtype(checkpoint.dtype)),
        "attn_implementation": "eager" if eager or is_capped else None,
        **(_placement(gpus) if device == "cuda" else {}),
    }
    try:
        load = _saved_network if checkpoint.untrained_seed is None else _untrained_network
        with explaining_memory(f"loading {name} in {actual_dtype(checkpoint.dtype)}", gpus):
            network = load(checkpoint, deepcopy(config), head, settings)
            network = reading_layers(network) if head == "base" else network
            network = network.to(device) if device == "mps" else network
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        raise GlottoscopeError(f"Could not load the model {checkpoint.location}: {error}") from error
    network.name_or_path = name
    LOADED[network] = checkpoint.gpus
    model = LoadedModel(ready_to_run(network, device), tokenizer, config)
    logger.info("Loaded %s on %s in %s", network.name_or_path, model.device, network.dtype)
    return model


def ready_to_run(network: Any, device: str) -> Any:
    """Sets the network up for inference, and chooses the kernels for the kind of device that it is on."""
    if device == "cpu":
        use_onednn(network)
    if device == "cuda":
        # cuDNN's attention builds a plan for each new shape of batch, and is reported to corrupt decoding
        # (pytorch#193893). The setting is the process's, and `glottoscope.run` never loads a model in its caller's.
        torch.backends.cuda.enable_cudnn_sdp(False)
    return network.eval().requires_grad_(False)


def _saved_network(checkpoint: Checkpoint, config: Any, head: Head, settings: dict[str, Any]) -> Any:
    stays_quantized(config)  # names a missing library before any weights are fetched
    adapter, builder = checkpoint.adapter, auto_class(config, head)
    if adapter:
        weights = adapter_weights(adapter)
        builder = trained_class(weights, config, checkpoint.trust_remote_code)
    network, report = builder.from_pretrained(
        checkpoint.location, **_options(checkpoint), **settings, output_loading_info=True
    )
    LOADED[network] = checkpoint.gpus
    used = network.base_model if adapter and head == "base" else network
    _require_weights(checkpoint, network, reading_layers(used) if head == "base" else used, report["missing_keys"])
    if any(network.get_parameter(key).is_meta for key in report["missing_keys"] if key.startswith("pooler.")):
        network.pooler = None  # accelerate would look for its weights on the disk
    if adapter:
        apply_adapter(network, adapter, weights)
        if head != "base" and network.get_output_embeddings() is None:
            raise GlottoscopeError(
                f"The adapter {adapter.location} was trained without the head that predicts words. "
                "Set `task_type` to FEATURE_EXTRACTION in its adapter_config.json."
            )
    return used


def _require_weights(checkpoint: Checkpoint, network: Any, used: Any, absent: Iterable[str]) -> None:
    """Raises if a weight that a pass reads is absent, which transformers would fill at random."""
    prefix = next(name for name, module in network.named_modules() if module is used)
    missing = sorted(key for key in absent if key.startswith(prefix) and "pooler." not in key)
    if missing:
        raise GlottoscopeError(
            f"{checkpoint.location} lacks {len(missing)} of the weights that this analysis needs, "
            f"such as {missing[0]}. Use a complete checkpoint."
        )


def _untrained_network(checkpoint: Checkpoint, config: Any, head: Head, settings: dict[str, Any]) -> Any:
    """Draws the weights in float32 on the CPU and with the model's head, so that all passes and devices agree."""
    config = unquantized(config)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(checkpoint.untrained_seed or 0)
        whole = auto_class(config).from_config(
            deepcopy(config), dtype=torch.float32, trust_remote_code=checkpoint.trust_remote_code
        )
    drawn = whole.base_model if head == "base" else whole
    network, report = type(drawn).from_pretrained(
        None, config=config, state_dict=drawn.state_dict(), **settings, output_loading_info=True
    )
    _require_weights(checkpoint, network, network, report["missing_keys"])
    return network


def _placement(gpus: tuple[int, ...]) -> dict[str, Any]:
    """Returns the options that put the model on one GPU, or have accelerate spread its layers over several."""
    if len(gpus) == 1:
        return {"device_map": {"": gpus[0]}}
    return {
        "device_map": "auto",
        "max_memory": {gpu: max(0, free - CONTEXT_BYTES) for gpu, free in free_bytes(gpus).items()},
    }


def _options(checkpoint: Checkpoint) -> dict[str, Any]:
    return {"revision": checkpoint.revision, "trust_remote_code": checkpoint.trust_remote_code}
