"""The token that we put before each text of a decoder."""

import re
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.models.kinds import has_separate_encoder, is_wrapped_decoder

# Instruction tuning often makes one of these the BOS or the EOS: <|im_start|>, <end_of_turn>, <|eot_id|>, <|user|>.
_CHAT_MARKER = re.compile(r"im_start|im_end|turn|eot_id|header|user|assistant|system|role|INST]|\|(start|end)\|", re.I)
_DOCUMENT_STARTS = ("<|begin_of_text|>", "<|startoftext|>", "<bos>", "<s>")
_DOCUMENT_ENDS = ("<|endoftext|>", "<|end_of_text|>", "<eos>", "</s>")


def start_ids(config: Any, tokenizer: Any) -> tuple[int, ...]:
    """Returns the id to put before each text, or nothing if the model is no decoder or its tokenizer puts one there.

    A causal model parks a huge activation on its first position, which would drown the subword that sat there. We put
    there the token that stood between documents in pre-training. Tuning renames the BOS and the EOS but keeps the
    vocabulary, so unless the tokenizer names a BOS that is no chat marker, the vocabulary's special tokens decide.
    """
    if not _is_causal(config) or tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"][0]:
        return ()
    # A chat marker may have taken the place of a real BOS. A model that names no BOS was trained without one.
    names = _DOCUMENT_STARTS + _DOCUMENT_ENDS if tokenizer.bos_token else _DOCUMENT_ENDS
    special = {token.content: id_ for id_, token in tokenizer.added_tokens_decoder.items() if token.special}
    text = config.get_text_config()
    named = [tokenizer.eos_token_id, getattr(text, "bos_token_id", None), getattr(text, "eos_token_id", None)]
    # A tokenizer's class can add special tokens of its own, for which the model has no embedding.
    n_rows = getattr(text, "vocab_size", None) or len(tokenizer)
    preferred = (tokenizer.bos_token_id, *map(special.get, names), *named)
    candidates = [id_ for id_ in preferred if isinstance(id_, int) and id_ < n_rows]
    if not candidates:
        raise GlottoscopeError(
            f"The tokenizer of {tokenizer.name_or_path} has no token to start a text with. "
            "Set its bos_token or eos_token in a local copy of the model."
        )
    # The first that is no chat marker is taken, if there is any.
    return (min(candidates, key=lambda id_: bool(_CHAT_MARKER.search(tokenizer.convert_ids_to_tokens(id_) or ""))),)


def _is_causal(config: Any) -> bool:
    """Says whether the model reads from left to right, even if it was saved without its head."""
    from transformers.models.auto import modeling_auto as auto

    if has_separate_encoder(config):
        return False
    if is_wrapped_decoder(config):
        return True
    family = config.get_text_config().model_type
    is_decoder_family = family in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    is_saved_as_decoder = (config.architectures or [""])[0].endswith(("ForCausalLM", "LMHeadModel"))
    return (is_decoder_family and family not in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES) or is_saved_as_decoder
