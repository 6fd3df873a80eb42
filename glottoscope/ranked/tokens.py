"""From a prompt and its choices to the tokens that are read and those that are scored."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import torch

from glottoscope.models.continuations import Continuation, Ids
from glottoscope.models.loading import LoadedModel
from glottoscope.models.source_languages import by_language, needs_language
from glottoscope.models.tokens import Encoded, encode

Question = dict[str, Any]  # a row of `RANKED`


def choice_tokens(model: LoadedModel, questions: Sequence[Question]) -> list[list[Continuation]]:
    """Returns a continuation for each choice of each question, cut as lm-evaluation-harness cuts them.

    The text to score is any white space at the prompt's end, a space, and the choice. With no prompt, it is the choice
    alone. There is no chat template, and an end token that the tokenizer adds is not scored.

    - A decoder reads the start token and the prompt's own tokens. The prompt and the text are also tokenised together,
      and what follows that number of tokens is scored. "It is" and "Venice" give `<s> It is` and then `Ven ice`.
    - An encoder-decoder encodes the prompt, and decodes the text after the tokens that start any of its outputs.
    """
    prompts = [own["prompt"].rstrip() for own in questions]
    wholes = [[f"{own['prompt']} {one}" if own["prompt"] else one for one in own["choices"]] for own in questions]
    if model.is_encoder_decoder:
        texts = [[whole[len(prompt) :] for whole in own] for prompt, own in zip(prompts, wholes, strict=True)]
        return _for_encoder_decoder(model, prompts, texts, [own["language"] for own in questions])
    together = iter(encode(model.tokenizer, [whole for own in wholes for whole in own], model.start_ids))
    found = []
    for prompt, own in zip(encode(model.tokenizer, prompts, model.start_ids), wholes, strict=True):
        choices = [_split(whole) for whole in islice(together, len(own))]
        read = _split(prompt)[1]
        found.append([Continuation(start + read, ids[len(read) :]) for start, ids in choices])
    return found


def _split(text: Encoded) -> tuple[Ids, Ids]:
    """Returns the special tokens before a text, and the text's own tokens."""
    return (text.ids[: text.own[0]], text.ids[text.own[0] : text.own[-1] + 1]) if text.own else (text.ids, ())


def _for_encoder_decoder(
    model: LoadedModel, prompts: list[str], texts: list[list[str]], languages: list[str]
) -> list[list[Continuation]]:
    tokenizer = model.tokenizer

    def as_outputs(rows: Sequence[int]) -> list[list[Encoded]]:
        if needs_language(tokenizer):
            tokenizer.tgt_lang = tokenizer.src_lang
        outputs = []
        for row in rows:
            found = tokenizer(text_target=texts[row], return_special_tokens_mask=True, verbose=False)
            owns = [tuple(at for at, added in enumerate(mask) if not added) for mask in found["special_tokens_mask"]]
            outputs.append(list(map(Encoded, map(tuple, found["input_ids"]), owns)))
        return outputs

    sources = encode(tokenizer, prompts, languages=languages)
    found = []
    for source, choices in zip(sources, by_language(tokenizer, len(texts), languages, as_outputs), strict=True):
        first = _decoder_start(model, max(own.ids for own in choices))
        read = source.ids or (model.pad_id,)  # an encoder cannot read nothing
        found.append([Continuation((first, *start), ids, read) for start, ids in map(_split, choices)])
    return found


def _decoder_start(model: LoadedModel, output: Ids) -> int:
    """Returns the token that the decoder reads first. mBART's is the last of its output, which names the language."""
    if output and hasattr(model.network, "prepare_decoder_input_ids_from_labels"):
        return int(model.network.prepare_decoder_input_ids_from_labels(torch.tensor([output]))[0, 0])
    return model.network.generation_config.decoder_start_token_id
