"""What kind of model a config describes, and which of transformers' classes builds it."""

from typing import Any, Literal

from glottoscope.errors import GlottoscopeError

Head = Literal["base", "causal", "masked"]  # causal is whichever head writes text
ENCODER_DECODER = "encoder-decoder"
_OWN_HEAD: dict[str, Head] = {"decoder": "causal", ENCODER_DECODER: "causal", "masked": "masked", "encoder": "base"}
# transformers starts their hidden states after the first layer, and gives the last before and after its norm.
SHIFTED_STATES = {"mamba", "falcon_mamba", "rwkv"}
_WITHOUT_DECODER_HEAD = ("EncoderModel", "Classification", "QuestionAnswering")


def model_kind(config: Any) -> str:
    from transformers.models.auto import modeling_auto as auto

    saved_as = _saved_as(config)
    if has_separate_encoder(config):
        if config.model_type not in auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES:
            raise GlottoscopeError(
                f"{config.name_or_path} is an encoder-decoder ({config.model_type}) that does not turn text into text. "
                "Use a language model, or import its answers with `answers`."
            )
        return "encoder" if saved_as.endswith(_WITHOUT_DECODER_HEAD) else ENCODER_DECODER
    masked = auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES.get(config.model_type)
    causal = auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
    if masked and (saved_as in (masked, "") or saved_as.endswith("ForPreTraining")):
        return "masked"
    if saved_as.endswith("ForCausalLM") or (causal and saved_as in (causal, "")) or is_wrapped_decoder(config):
        return "decoder"
    return "encoder"


def has_separate_encoder(config: Any) -> bool:
    """Says whether the model is an encoder-decoder, even if it was saved without its decoder."""
    return bool(getattr(config, "is_encoder_decoder", False)) or _saved_as(config).endswith("T5EncoderModel")


def is_wrapped_decoder(config: Any) -> bool:
    """Says whether the model is a text decoder beside a vision tower, saved in a class other than its causal one."""
    from transformers.models.auto import modeling_auto as auto

    whole = auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES.get(config.model_type)
    return (
        whole is not None
        and whole != auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
        and _saved_as(config) in (whole, "")
        and "text_config" in config.sub_configs
        and not has_separate_encoder(config)
        and config.model_type != "paligemma"  # it reads its prompt in both directions
    )


def auto_class(config: Any, head: Head | None = None) -> Any:
    """Returns the class that builds the model with this head, or by default with the one that it was saved with."""
    import transformers

    head = head or _OWN_HEAD[model_kind(config)]
    if head == "masked":
        return transformers.AutoModelForMaskedLM
    if head == "base":
        is_half = _saved_as(config).endswith("T5EncoderModel")
        return transformers.AutoModelForTextEncoding if is_half else transformers.AutoModel
    if has_separate_encoder(config):
        return transformers.AutoModelForSeq2SeqLM
    return transformers.AutoModelForImageTextToText if is_wrapped_decoder(config) else transformers.AutoModelForCausalLM


def without_weights(builder: Any, config: Any, trust_remote_code: bool) -> Any:
    import torch

    with torch.device("meta"):
        return builder.from_config(config, trust_remote_code=trust_remote_code)


def reading_layers(network: Any) -> Any:
    """Returns the part whose hidden states stand for a text, which is mostly the network itself."""
    if has_separate_encoder(network.config):
        return network.get_encoder()
    if network.config.model_type.startswith("llama4"):  # its `base_model` still has the vocabulary projection
        text = getattr(network, "language_model", network)
        return getattr(text, "model", text)
    return network


def _saved_as(config: Any) -> str:
    return (config.architectures or [""])[0]
