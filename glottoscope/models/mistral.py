"""Mistral's Tekken tokenizer, as Mistral's own library applies it.

Some checkpoints hold a conversion that splits words by Llama 3's pattern, which cuts them at every combining mark.
transformers mends that only on request, and then by the hub's tags and the version that saved the config, so that one
checkpoint can get other tokens offline. We go by the tokenizer itself. Other checkpoints hold only Mistral's own
tekken.json, from which transformers takes the vocabulary, but no special tokens and no chat template.
"""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from glottoscope.models.checkpoint import Files
from glottoscope.models.files import find_file

TEKKEN_PATTERN = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
    r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_LLAMA_CONTRACTIONS = "'s|'t|'re"
_TEKKEN_IDS = {"<s>": 1, "</s>": 2, "[INST]": 3, "[/INST]": 4}


def is_mistral(config: Any) -> bool:
    return config.get_text_config().model_type.startswith(("mistral", "ministral", "mixtral"))


def mend_tokenizer(config: Any, files: Files, tokenizer: Any) -> None:
    if not is_mistral(config) or not tokenizer.is_fast:
        return
    _mend_pattern(config, tokenizer.backend_tokenizer)
    if tekken := lone_tekken(files):
        tokenizer.bos_token, tokenizer.eos_token, tokenizer.unk_token = "<s>", "</s>", "<unk>"
        tokenizer.add_bos_token = True
        tokenizer.chat_template = tokenizer.chat_template or _tekken_template(tekken)


def is_mended(config: Any, files: Files) -> bool:
    """Says whether `mend_tokenizer` would change anything."""
    from tokenizers import Tokenizer

    if not is_mistral(config):
        return False
    path = find_file(files, "tokenizer.json", must_know=True)
    return _mend_pattern(config, Tokenizer.from_file(str(path))) if path else lone_tekken(files) is not None


def lone_tekken(files: Files) -> Path | None:
    return None if find_file(files, "tokenizer.json") else find_file(files, "tekken.json")


def _tekken_template(tekken: Path) -> str:
    """Returns Mistral's chat template. Without their library, it returns one that fails with advice when used."""
    try:
        from mistral_common.integrations.chat_templates.chat_templates import convert_tokenizer_to_chat_template
    except ImportError:
        return "{{ raise_exception('only mistral-common knows it (`pip install -U mistral-common`)') }}"
    return convert_tokenizer_to_chat_template(tekken)


def _mend_pattern(config: Any, backend: Any) -> bool:
    """Gives a Tekken vocabulary its own pattern, and says whether it had the wrong one."""
    from tokenizers import Regex, pre_tokenizers

    is_tekken = all(backend.token_to_id(token) == id_ for token, id_ in _TEKKEN_IDS.items()) or (
        config.model_type == "mistral3" and backend.get_vocab_size() > 100_000
    )
    if not is_tekken or backend.pre_tokenizer is None:
        return False
    steps = json.loads(backend.to_str())["pre_tokenizer"].get("pretokenizers") or [{}]
    if _LLAMA_CONTRACTIONS not in steps[0].get("pattern", {}).get("Regex", ""):
        return False
    backend.pre_tokenizer[0] = pre_tokenizers.Split(Regex(TEKKEN_PATTERN), behavior="isolated")
    return True


def defaults_to_mistral_common(config: Any, files: Files) -> bool:
    """Says whether transformers, left to itself, takes that library's tokenizer, which has no chat template."""
    return is_mistral(config) and bool(find_spec("mistral_common") and find_file(files, "tekken.json"))
