"""What a model is, learnt from its config alone, before any weights are fetched."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Files
from glottoscope.models.files import ADAPTER_CONFIG, CONFIG, weight_file_bytes
from glottoscope.models.kinds import SHIFTED_STATES, auto_class, model_kind, reading_layers, without_weights
from glottoscope.models.mistral import defaults_to_mistral_common, is_mended
from glottoscope.models.quantization import quantization_of


@dataclass(frozen=True)
class ModelFacts:
    revision: str  # a hub commit, or the digest of a folder's files
    kind: str  # decoder, masked (an encoder with its language-model head), encoder or encoder-decoder
    n_parameters: int
    stored_bytes: int
    n_layers: int  # of an encoder-decoder, the encoder's
    width: int
    is_quantized: bool
    mended: str | None  # tokens or layers, where ours are not those that transformers gives


def resolve_commit(hub: str, revision: str | None, names: Sequence[str] = (CONFIG, ADAPTER_CONFIG)) -> str:
    """Fetches the first of these files that exists, or finds it in the cache when offline."""
    from huggingface_hub import errors, hf_hub_download

    try:
        for name in names[:-1]:
            with suppress(errors.EntryNotFoundError):
                return Path(hf_hub_download(hub, name, revision=revision)).parent.name
        return Path(hf_hub_download(hub, names[-1], revision=revision)).parent.name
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
        kind, files, stored = model_kind(config), Files(location, commit), config.dtype or torch.float32
        network = without_weights(auto_class(config, "base" if kind == "masked" else None), config, trust_remote_code)
        size, text = network.num_parameters(), reading_layers(network).config.get_text_config()
        quantized_bytes = weight_file_bytes(files) if quantization_of(config) else None
        has_other_tokens = is_mended(config, files) or defaults_to_mistral_common(config, files)
        return ModelFacts(
            revision,
            kind,
            size,
            quantized_bytes or size * stored.itemsize,
            text.num_hidden_layers,
            text.hidden_size,
            is_quantized=bool(quantization_of(config)),
            mended="tokens" if has_other_tokens else "layers" if config.model_type in SHIFTED_STATES else None,
        )
    except GlottoscopeError:
        raise
    except Exception as error:  # each architecture validates its config in its own way
        advice = (
            "It brings its own code: if you trust that, set `trust_remote_code: true` for it."
            if "trust_remote_code" in str(error)
            else f"Check that it is a transformers language model ({' '.join(str(error).split())[:200]})."
        )
        raise GlottoscopeError(f"Cannot use {location}. {advice}") from None
