"""The digests under which earlier releases knew a folder: those of all its files with certain endings.

Stamps and saved replies hold such a digest, so a folder keeps it. A migration cannot do this, since the study may
return to a folder long after.
"""

from pathlib import Path

from glottoscope.models.folders import small_files, weight_files
from glottoscope.workspace.digests import digest, files_digests
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pin_files import read_pin, revisions_in, write_pin
from glottoscope.workspace.store import peek_stamp

_OF_TOKENIZERS = {".json", ".model", ".spm", ".txt", ".jinja", ".py", ".tiktoken"}
_OF_MODELS = _OF_TOKENIZERS | {".safetensors", ".bin"}


def known_as(current: str, folder: Path, with_weights: bool, workspace: Workspace) -> str:
    """Returns the digest by which the workspace knows the folder, whose loaded files have the digest `current`."""
    if not (earlier := _earlier(workspace)):
        return current
    if name := read_pin(workspace, f"{current}.known-as"):
        return name
    if name := next((own for own in _candidates(folder, with_weights, workspace) if own in earlier), None):
        write_pin(workspace, f"{current}.known-as", name)
    return name or current


def _earlier(workspace: Workspace) -> list[str]:
    """Lists the digests that the workspace held when a folder was first known by its loaded files."""
    if (found := read_pin(workspace, "earlier-digests")) is None:
        paths = [*workspace.root.glob("parquet/*/model=*/data.parquet"), *workspace.root.glob("superseded/*/*")]
        stamped = {own for stamp in map(peek_stamp, paths) if stamp for own in revisions_in(stamp.inputs, None)}
        found = sorted(stamped | {path.stem for path in workspace.root.glob("pins/*.json") if "." not in path.stem})
        write_pin(workspace, "earlier-digests", found)
    return found


def _candidates(folder: Path, with_weights: bool, workspace: Workspace) -> list[str]:
    """Returns the folder's earlier digest as it is now, and as it was before each file that loading does not read."""
    endings = _OF_MODELS if with_weights else _OF_TOKENIZERS
    paths = [path for path in folder.glob("[!.]*") if path.suffix in endings and path.is_file()]
    files, read = files_digests(paths, folder, workspace), {*small_files(folder), *weight_files(folder)}
    others = [path.name for path in sorted(set(paths) - read, key=lambda path: -path.stat().st_mtime_ns)]
    return [digest({name: files[name] for name in files.keys() - others[:n]}) for n in range(len(others) + 1)]
