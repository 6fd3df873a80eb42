"""Which files of a model's folder loading reads, and whether they have all been written."""

import json
import re
import zipfile
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from glottoscope.models.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, CONFIG, WEIGHT_FILES

_CONFIGS = (CONFIG, ADAPTER_CONFIG, "tokenizer_config.json")
# A test checks these two patterns against the files of all of transformers' tokenizers.
_VOCABULARY = re.compile(r"(tokenizer|tekken|vocab|vocab-src)\.json|vocab\.txt|.+\.(model|spm|tiktoken|tokenizer)")
_SETTINGS = re.compile(
    r"(generation_config|special_tokens_map|added_tokens|chat_template|entity_vocab|target_vocab|vocab-tgt|emoji"
    r"|normalizer|byte_maps|word_shape|word_pronunciation|quantize_config|hf_quant_config)\.json"
    r"|chat_template\.jinja|merges\.txt|dict\.txt|bpe\.codes"
)
_WEIGHT_ENDINGS = (".safetensors", ".bin", ".index.json")


def weight_files(folder: Path) -> list[Path]:
    """Lists the weights that loading would take, with any index of their shards. A shard may not exist yet."""
    named = _settings(folder / CONFIG).get("transformers_weights")
    found = []
    for names in ([named] if isinstance(named, str) else WEIGHT_FILES, ADAPTER_WEIGHTS):
        found += [folder / name for name in names if (folder / name).is_file()][:1]
    shards = {
        name for path in found if path.suffix == ".json" for name in _settings(path).get("weight_map", {}).values()
    }
    return [*found, *(folder / name for name in sorted(shards))]


def small_files(folder: Path) -> list[Path]:
    """Lists all else that loading reads: the configs, the tokenizer, and any file or module that those name."""
    files = {path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")}
    known = {path for path in files if _VOCABULARY.fullmatch(path.name) or _SETTINGS.fullmatch(path.name)}
    waiting = [path for path in files if path.name in _CONFIGS]
    found = known | set(waiting)
    while waiting:
        text = waiting.pop().read_text(encoding="utf-8", errors="replace")
        named = {path for path in files - found if _is_named(path, text) and not path.name.endswith(_WEIGHT_ENDINGS)}
        found |= named
        waiting += [path for path in named if path.suffix == ".py"]
    return sorted(found)


def _is_named(path: Path, text: str) -> bool:
    """A config names a module as in "modeling_own.OwnModel", and a module imports its neighbours with a dot."""
    stem = re.escape(path.stem)
    as_module = rf"(\"|--){stem}\.\w+\"|(from|import) +\.{stem}\b|from +\. +import .*\b{stem}\b"
    return bool(re.search(as_module if path.suffix == ".py" else rf"[\"'/]{re.escape(path.name)}[\"']", text))


def has_lost_weights(folder: Path) -> bool:
    """Says whether the folder, its config or any of its weights has been deleted. A damaged file is not lost."""
    paths = weight_files(folder) if (folder / CONFIG).is_file() or (folder / ADAPTER_CONFIG).is_file() else []
    return not paths or not all(map(Path.exists, paths))


def lacking_weights(folder: Path) -> str | None:
    """Says what keeps the folder's weights from being loaded, such as a file that is still being written."""
    if not folder.is_dir():
        return "it does not exist"
    if not (_settings(folder / CONFIG) or _settings(folder / ADAPTER_CONFIG)):
        return f"it has no whole {CONFIG}"
    paths = weight_files(folder)
    if broken := next((path for path in paths if not _is_whole(path)), None):
        return f"{broken.name} is {'incomplete' if broken.exists() else 'missing'}"
    return None if paths else "it has no weights"


def lacking_tokenizer(folder: Path) -> str | None:
    """Says what keeps the folder's tokenizer from being loaded. One that works on bytes has only its config."""
    paths = small_files(folder) if folder.is_dir() else []
    if broken := next((path for path in paths if not _is_whole(path)), None):
        return f"{broken.name} is incomplete"
    kind = _settings(folder / "tokenizer_config.json").get("tokenizer_class")
    needs_none = kind in ("ByT5Tokenizer", "CanineTokenizer", "PerceiverTokenizer")
    return None if needs_none or any(_VOCABULARY.fullmatch(path.name) for path in paths) else "it has no tokenizer"


def _is_whole(path: Path) -> bool:
    """Each kind of file shows by its size or its last bytes whether it was written to its end."""
    try:
        if path.suffix == ".safetensors":
            with safe_open(path, "numpy"):
                return True
        with path.open("rb") as file:
            start = file.read(2)
            file.seek(max(0, file.seek(0, 2) - 64))
            end = file.read()
    except (SafetensorError, FileNotFoundError):
        return False
    if path.suffix == ".json":
        return end.rstrip().endswith((b"}", b"]"))
    return zipfile.is_zipfile(path) if start == b"PK" and path.suffix == ".bin" else bool(start) or path.suffix == ".py"


def logged_losses(folder: Path) -> dict[str, str]:
    """Returns the training loss at each step that a Trainer had logged when it saved the checkpoint, in order."""
    entries = _settings(folder / "trainer_state.json").get("log_history")
    logged = [own for own in entries if isinstance(own, dict)] if isinstance(entries, list) else []
    return {str(own["step"]): str(own["loss"]) for own in logged if own.keys() >= {"step", "loss"}}


def _settings(path: Path) -> dict[str, Any]:
    """Returns a JSON file's keys and values, and none if it is missing or not yet whole."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return {}
