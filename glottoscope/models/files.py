"""Single files of a folder or of a hub repository."""

import json
from pathlib import Path
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Files

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
WEIGHT_FILES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
ADAPTER_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
TOKENIZER_FILES = ("tokenizer_config.json", "tokenizer.json", "tekken.json", "tokenizer.model", "vocab.txt")


def find_file(files: Files, name: str, must_know: bool = False) -> Path | None:
    """Returns the file's path, or None. Offline, a file that is not cached counts as absent, unless `must_know`."""
    if Path(files.location).is_dir():
        path = Path(files.location, name)
        return path if path.is_file() else None
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    if cached := try_to_load_from_cache(files.location, name, revision=files.revision):
        return Path(cached) if isinstance(cached, str) else None
    try:
        return Path(hf_hub_download(files.location, name, revision=files.revision))
    except errors.RemoteEntryNotFoundError:
        return None
    except OSError as error:
        # A mirror says 404 without the header by which the library knows that a file is absent.
        is_absent = isinstance(cause := error.__cause__, errors.HfHubHTTPError) and cause.response.status_code == 404
        if isinstance(error, errors.LocalEntryNotFoundError) and (is_absent or not must_know):
            return None
        raise GlottoscopeError(f"Could not fetch {name} of {files.location}. Check the network and HF_TOKEN.") from None


def read_json(files: Files, name: str) -> dict[str, Any] | None:
    path = find_file(files, name)
    if path is None:
        return None
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise GlottoscopeError(f"{name} of {files.location} is damaged ({error}). Save it again.") from None


def weight_file_bytes(files: Files) -> int | None:
    """Returns the size of the files that transformers would load, or None if there are none. It fetches no weights."""
    for name in WEIGHT_FILES:
        if not name.endswith(".json"):
            if size := _file_bytes(files, name):
                return size
        elif index := read_json(files, name):
            sizes = [_file_bytes(files, shard) for shard in set(index["weight_map"].values())]
            return sum(sizes) if all(sizes) else index.get("metadata", {}).get("total_size")
    return None


def _file_bytes(files: Files, name: str) -> int:
    if Path(files.location).is_dir():
        path = find_file(files, name)
        return path.stat().st_size if path else 0
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if cached := try_to_load_from_cache(files.location, name, revision=files.revision):
        return Path(cached).stat().st_size if isinstance(cached, str) else 0
    try:
        return get_hf_file_metadata(hf_hub_url(files.location, name, revision=files.revision)).size or 0
    except (errors.RemoteEntryNotFoundError, errors.OfflineModeIsEnabled):
        return 0
