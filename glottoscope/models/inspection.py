"""What a model is, learnt from its config alone, before any weights are fetched."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glottoscope.errors import GlottoscopeError


@dataclass(frozen=True)
class ModelFacts:
    revision: str  # a hub commit, or the digest of a folder's files
    kind: str  # decoder, masked (an encoder with its language-model head) or encoder
    n_parameters: int
    stored_bytes: int
    n_layers: int
    width: int


def resolve_commit(hub: str, revision: str | None) -> str:
    """Fetches config.json, or finds it in the cache when offline."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(hub, "config.json", revision=revision)).parent.name
    except errors.GatedRepoError as error:
        advice = (
            "Log in with `hf auth login`, or set HF_TOKEN."
            if error.response.status_code == 401
            else f"Your account has no access yet: request it at https://huggingface.co/{hub}."
        )
        raise GlottoscopeError(f"{hub} is a gated model. {advice}") from None
    except errors.RevisionNotFoundError:
        raise GlottoscopeError(f"{hub} has no revision {revision!r}. Check `revision`.") from None
    except (errors.HFValidationError, errors.EntryNotFoundError, OSError):
        raise GlottoscopeError(
            f"{hub!r} is neither a folder nor a transformers model that the Hugging Face hub serves. "
            "Check the name and the network; a private model needs HF_TOKEN."
        ) from None


def inspect_model(location: str, commit: str | None, revision: str, trust_remote_code: bool) -> ModelFacts:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    try:
        config = transformers.AutoConfig.from_pretrained(location, revision=commit, trust_remote_code=trust_remote_code)
        if getattr(config, "is_encoder_decoder", False):
            raise GlottoscopeError(
                f"{location} is an encoder-decoder, for which the measures are not defined. "
                "Use a decoder or an encoder, or import its answers with `answers`."
            )
        kind, text, stored = model_kind(config), config.get_text_config(), config.dtype or torch.float32
        builder = transformers.AutoModelForCausalLM if kind == "decoder" else transformers.AutoModel
        with torch.device("meta"):
            size = builder.from_config(config, trust_remote_code=trust_remote_code).num_parameters()
        return ModelFacts(revision, kind, size, size * stored.itemsize, text.num_hidden_layers, text.hidden_size)
    except GlottoscopeError:
        raise
    except Exception as error:  # each architecture validates its config in its own way
        advice = (
            "It brings its own code: if you trust that, set `trust_remote_code: true` for it."
            if "trust_remote_code" in str(error)
            else f"Check that it is a transformers language model ({' '.join(str(error).split())[:200]})."
        )
        raise GlottoscopeError(f"Cannot use {location}. {advice}") from None


def model_kind(config: Any) -> str:
    from transformers.models.auto import modeling_auto as auto

    saved_as = (config.architectures or [""])[0]
    masked = auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES.get(config.model_type)
    causal = auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
    if masked and (saved_as in (masked, "") or saved_as.endswith("ForPreTraining")):
        return "masked"
    if saved_as.endswith("ForCausalLM") or (causal and saved_as in (causal, "")):
        return "decoder"
    return "encoder"
