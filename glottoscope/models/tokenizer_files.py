"""Loading a checkpoint's tokenizer."""

from typing import Any

import transformers
from huggingface_hub import is_offline_mode

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Checkpoint, Files
from glottoscope.models.files import CONFIG, TOKENIZER_FILES, find_file, read_json
from glottoscope.models.kinds import is_wrapped_decoder
from glottoscope.models.mistral import lone_tekken, mend_tokenizer
from glottoscope.models.rebuilt_tokenizers import follow_tokenizer_json


def tokenizer_files(checkpoint: Checkpoint) -> Files:
    """Returns where the tokenizer lies: where the study says, or else with the adapter, or else with the weights."""
    adapter = checkpoint.adapter
    if checkpoint.tokenizer:
        return checkpoint.tokenizer
    return adapter if adapter and any(find_file(adapter, name) for name in TOKENIZER_FILES) else checkpoint.files


def _listable(files: Files) -> str:
    """Returns where to load from. transformers finds tekken.json by listing files, which offline needs a folder."""
    tekken = files.revision and is_offline_mode() and lone_tekken(files)
    return str(tekken.parent) if tekken else files.location


def read_tokenizer(checkpoint: Checkpoint, config: Any, as_rebuilt: bool = False) -> Any:
    """Loads the tokenizer. With `as_rebuilt`, it is not held to its tokenizer.json, which serves only to compare."""
    files = tokenizer_files(checkpoint)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            _listable(files),
            revision=files.revision,
            trust_remote_code=checkpoint.trust_remote_code,
            config=None if files == checkpoint.files or find_file(files, CONFIG) else config,
            # Where mistral-common is installed, its tokenizer would be taken, which has no offsets and no template.
            mistral_format=False,
        )
    except (OSError, ValueError, ImportError, TypeError) as error:
        raise GlottoscopeError(
            f"Could not load the tokenizer of {files.location} ({' '.join(str(error).split())[:300]}). "
            "If the model was saved without one, name a folder or hub id under `tokenizer`."
        ) from error
    # Without its files, transformers makes an empty tokenizer, which turns every text into nothing.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 2:
        raise GlottoscopeError(
            f"{files.location} has no tokenizer files. Name a folder or hub id that has them under `tokenizer`."
        )
    n_rows = getattr(config.get_text_config(), "vocab_size", None)
    if checkpoint.tokenizer and n_rows and tokenizer.vocab_size > n_rows:
        raise GlottoscopeError(
            f"The tokenizer {files.location} has {tokenizer.vocab_size} tokens, and {checkpoint.location} only "
            f"{n_rows}. Under `tokenizer`, name the one that the model was trained with."
        )
    if is_wrapped_decoder(config) and not tokenizer.chat_template:
        # Such a model may keep its template with its image processor's files.
        tokenizer.chat_template = (read_json(files, "chat_template.json") or {}).get("chat_template")
    if not as_rebuilt:
        follow_tokenizer_json(tokenizer, files)
    mend_tokenizer(config, files, tokenizer)
    return tokenizer


def read_lone_tokenizer(files: Files, trust_remote_code: bool) -> Any:
    """Loads a tokenizer that is measured without a model. Any config beside it says which family's rules apply."""
    transformers.logging.set_verbosity_error()
    family = (read_json(files, CONFIG) or {}).get("model_type", "")
    config = transformers.PreTrainedConfig.from_dict({"model_type": family})
    return read_tokenizer(Checkpoint(*files, trust_remote_code=trust_remote_code), config)
