"""PEFT adapters. They are not merged: that would round their small changes away in bfloat16 or 4 bits."""

import re
import warnings
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Files
from glottoscope.models.files import ADAPTER_CONFIG
from glottoscope.models.kinds import auto_class, without_weights

# These act through inputs that only PEFT's own wrapper adds, so the model's layers alone would ignore them.
_NOT_IN_THE_LAYERS = {"ADAPTION_PROMPT", "POLY", "XLORA"}
_SETTINGS_NOT_IN_THE_LAYERS = ("num_virtual_tokens", "alora_invocation_tokens", "layer_replication")
# An adapter for one of these was trained without the head that predicts words.
TASKS_WITHOUT_WORDS = {"SEQ_CLS", "TOKEN_CLS", "QUESTION_ANS", "FEATURE_EXTRACTION"}
_PREFIX = "base_model.model."
# Heads that no pass reads, and the further copies that PEFT saves of resized embeddings.
_UNREAD = re.compile(
    r"\.(classifier|pre_classifier|classification_head|score|qa_outputs|pooler|modules_to_save|original_module)\."
)


def check_adapter(settings: dict[str, Any], name: str) -> None:
    """Raises if the adapter with these settings, from its adapter_config.json, cannot be measured."""
    if not isinstance(settings.get("base_model_name_or_path"), str) or not settings["base_model_name_or_path"]:
        raise GlottoscopeError(f"The adapter {name} names no base. Set `base_model_name_or_path` in {ADAPTER_CONFIG}.")
    method = settings.get("peft_type")
    if method in _NOT_IN_THE_LAYERS or any(map(settings.get, _SETTINGS_NOT_IN_THE_LAYERS)):
        raise GlottoscopeError(
            f"The adapter {name} ({method}) adds tokens, inputs or layers to its base, and only adapters that change "
            "its weights can be measured. Serve it and use `endpoint`, or import its answers with `answers`."
        )


def adapter_weights(adapter: Files) -> dict[str, Any]:
    import peft

    try:
        return peft.load_peft_weights(adapter.location, device="cpu", revision=adapter.revision)
    except (OSError, ValueError) as error:
        raise GlottoscopeError(
            f"The adapter {adapter.location} has no weights that can be read. Check its adapter_model.safetensors."
        ) from error


def trained_class(weights: dict[str, Any], config: Any, trust_remote_code: bool) -> Any:
    """Returns the class that the adapter was trained in: the names of its weights fit no other."""
    import transformers

    stacks = {found[1] for name in weights if (found := re.match(r"(.+?\.\d+)\.", name.removeprefix(_PREFIX)))}
    own = auto_class(config)
    others = (transformers.AutoModel, transformers.AutoModelForMaskedLM, transformers.AutoModelForCausalLM)
    for builder in (own, *others):
        try:
            modules = dict(without_weights(builder, config, trust_remote_code).named_modules())
        except ValueError:  # the family has no such class
            continue
        if stacks <= set(modules):
            return builder
    return own


def apply_adapter(network: Any, adapter: Files, weights: dict[str, Any]) -> None:
    """Puts the adapter's layers into the network itself."""
    import peft

    _fit_vocabulary(network, weights)
    # PEFT only warns of weights that do not fit. They are checked below.
    with warnings.catch_warnings(action="ignore"):
        try:
            settings = peft.PeftConfig.from_pretrained(adapter.location, revision=adapter.revision)
            settings.inference_mode = True
            # Ordinary shards keep their places. If layers are offloaded, PEFT would place them all anew.
            device_map = vars(network).pop("hf_device_map", None)
            wrapped = peft.PeftModel(network, settings)
            report = wrapped.load_adapter(adapter.location, "default", torch_device="cpu", revision=adapter.revision)
        except (RuntimeError, ValueError, KeyError, TypeError) as error:
            raise _misfit(adapter, network, " ".join(str(error).split())[:200]) from error
    if device_map:
        network.hf_device_map = device_map
    if unfit := [name for name in (*report.missing_keys, *report.unexpected_keys) if not _UNREAD.search(name)]:
        raise _misfit(adapter, network, f"{len(unfit)} weights are missing or left over, such as {unfit[0]}")
    if any(weight.is_meta for name, weight in network.named_parameters() if ".default" in name):
        raise GlottoscopeError(
            f"The base of {adapter.location} does not fit on the GPUs, and an adapter cannot follow it to the disk. "
            "Merge the adapter into its base, or use more GPUs."
        )


def _fit_vocabulary(network: Any, weights: dict[str, Any]) -> None:
    """Resizes the table of embeddings if the adapter was trained with added tokens."""
    table = network.get_input_embeddings()
    path = next(name for name, module in network.named_modules() if module is table)
    for name, weight in weights.items():
        is_table = re.fullmatch(rf"{re.escape(_PREFIX + path)}(\.token_adapter)?(\.base_layer)?\.weight", name)
        if is_table and len(weight) != len(table.weight):
            network.resize_token_embeddings(len(weight), mean_resizing=False)
            return


def _misfit(adapter: Files, network: Any, reason: str) -> GlottoscopeError:
    return GlottoscopeError(
        f"The adapter {adapter.location} does not fit {network.name_or_path} ({reason}). "
        f"Check `base_model_name_or_path` in its {ADAPTER_CONFIG}."
    )
