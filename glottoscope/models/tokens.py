"""From texts to the ids that the structure passes and the fact scores give a model."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.models.kinds import has_separate_encoder, is_wrapped_decoder
from glottoscope.models.source_languages import by_language

_TOKENISED_AT_ONCE = 1000


class Encoded(NamedTuple):
    ids: tuple[int, ...]
    own: tuple[int, ...]  # the positions of the text's subwords, without the special tokens around them


Encode = Callable[[Sequence[str]], list[Encoded]]


def start_ids(config: Any, tokenizer: Any) -> tuple[int, ...]:
    """The start token that we must add for this model, or nothing.

    A causal model parks a huge activation on its first position, which would drown the subword that sat there.
    So where its tokenizer puts nothing first, we put its BOS, or else its EOS.
    """
    if not _is_causal(config) or tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"][0]:
        return ()
    for owner in (tokenizer, config.get_text_config()):
        for name in ("bos_token_id", "eos_token_id"):
            if isinstance(found := getattr(owner, name, None), int):
                return (found,)
    raise GlottoscopeError(
        f"The tokenizer of {tokenizer.name_or_path} has no token to start a text with. "
        "Set its bos_token or eos_token in a local copy of the model."
    )


def _is_causal(config: Any) -> bool:
    """Also for a decoder that was saved without its head."""
    from transformers.models.auto import modeling_auto as auto

    if has_separate_encoder(config):
        return False
    if is_wrapped_decoder(config):
        return True
    family = config.get_text_config().model_type
    is_decoder_family = family in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    is_saved_as_decoder = (config.architectures or [""])[0].endswith(("ForCausalLM", "LMHeadModel"))
    return (is_decoder_family and family not in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES) or is_saved_as_decoder


def encode(
    tokenizer: Any, texts: Sequence[str], start: tuple[int, ...] = (), languages: Sequence[str] | None = None
) -> list[Encoded]:
    """With the tokenizer's usual special tokens, after `start`. A translation model needs each text's language."""

    def tokenize(rows: Sequence[int]) -> list[Encoded]:
        encoded = []
        for first in range(0, len(rows), _TOKENISED_AT_ONCE):
            part = [texts[row] for row in rows[first : first + _TOKENISED_AT_ONCE]]
            found = tokenizer(part, return_special_tokens_mask=True, verbose=False)
            for ids, added in zip(found["input_ids"], found["special_tokens_mask"], strict=True):
                own = tuple(at for at, is_added in enumerate(added, len(start)) if not is_added)
                encoded.append(Encoded((*start, *ids), own))
        return encoded

    return by_language(tokenizer, len(texts), languages, tokenize)
