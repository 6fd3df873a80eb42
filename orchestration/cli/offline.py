"""A study that `glottoscope fetch` has fetched runs with the hub's libraries in their offline mode.

Otherwise they ask the hub even about files that they have, and on a node without a network they wait for each answer.
They read the mode when they are imported, so nothing here imports them.
"""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

from glottoscope.answers.language.identifiers import GLOTLID
from glottoscope.corpora.formats import FORMATS
from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Files
from glottoscope.models.files import ADAPTER_CONFIG, read_json
from glottoscope.planning.series import with_checkpoints
from glottoscope.study import Model, Runnable, Study, load_study
from glottoscope.workspace.digests import digest
from glottoscope.workspace.folders import recall
from glottoscope.workspace.hub_data import HUB
from glottoscope.workspace.layout import Workspace, write_text


class Need(NamedTuple):
    """A need is something that a study takes from the hub."""

    name: str
    settings: tuple[object, ...] = ()  # all that decides which of its files are read


def stay_offline_if_fetched(study: str | None, folder: str) -> None:
    """Sets the offline mode if all that the study takes from the hub has been fetched, and is still in the cache."""
    workspace = Workspace.at(folder)
    if not _records(workspace).exists():
        return
    needs = _needs(with_checkpoints(load_study(study), workspace), workspace)
    if lacking := dict.fromkeys(need.name for need in needs if not _is_fetched(need, workspace)):
        click.echo(
            f"Not fetched into {hub_cache()}, so this run may need the network: {', '.join(lacking)}. "
            "If it has none, run `glottoscope fetch` again first.",
            err=True,
        )
    else:
        os.environ["HF_HUB_OFFLINE"] = "1"


def _needs(study: Study, workspace: Workspace) -> Iterator[Need]:
    models = [model for model in study.models if not _was_folder(model, study, workspace)]
    entries = [*models, *([study.judge] if study.judge else [])]
    yield from filter(None, (need_of(entry, study) for entry in entries))
    yield from data_needs(study)
    if study.identifier in GLOTLID:
        yield Need(study.identifier)


def _was_folder(model: Model, study: Study, workspace: Workspace) -> bool:
    """Says whether `hub` names a folder that is gone, whose path can look like a hub id."""
    record = recall(model, study, workspace) if model.hub and not _is_local(model.hub, study) else None
    return record is not None and "hub" in record.folders


def data_needs(study: Study) -> list[Need]:
    paths = [own if isinstance(own, str) else own.path for key in FORMATS for own in study.data.entries(key)]
    return [Need(path, (study.languages, study.analyses)) for path in paths if path.startswith(HUB)]


def need_of(entry: Runnable, study: Study) -> Need | None:
    """Returns what a model or a judge takes from the hub. A folder's adapter takes its base, and its code can too."""
    hub, revision = entry.hub, entry.revision
    if hub and _is_local(hub, study):
        hub, revision = _base_on_hub(study.locate(hub), study)
    tokenizer = entry.tokenizer and ("." if _is_local(entry.tokenizer, study) else entry.tokenizer)
    if not hub and tokenizer in (None, ".") and not entry.trust_remote_code:
        return None
    settings = hub, revision, tokenizer, entry.trust_remote_code, bool(hub) and reads_weights(entry, study)
    return Need(hub or (tokenizer if tokenizer and tokenizer != "." else "remote code"), settings)


def reads_weights(entry: Runnable, study: Study) -> bool:
    return not (isinstance(entry, Model) and entry.untrained) and set(study.analyses or ()) != {"tokenization"}


def _is_local(name: str, study: Study) -> bool:
    return name.startswith((".", "/", "~")) or study.locate(name).is_dir()


def _base_on_hub(folder: Path, study: Study) -> tuple[str | None, str | None]:
    """Returns the hub id and the revision of the base, if the folder holds an adapter whose base is on the hub."""
    try:
        settings = (read_json(Files(str(folder)), ADAPTER_CONFIG) if folder.is_dir() else None) or {}
    except GlottoscopeError:  # the plan names the damaged file
        return None, None
    name = str(settings.get("base_model_name_or_path") or ".")
    is_local = _is_local(name, study) or any((above / name).is_dir() for above in (folder, *folder.parents))
    return (None, None) if is_local else (name, settings.get("revision"))


def begin_records(workspace: Workspace) -> None:
    _records(workspace).mkdir(exist_ok=True)


def record_fetched(need: Need, files: Iterable[Path], workspace: Workspace) -> None:
    """Notes the files by their place in the hub's cache, which can be copied to another machine."""
    places = [os.path.relpath(path, hub_cache()) for path in files]
    write_text(_records(workspace) / digest(need), json.dumps(places))


def _is_fetched(need: Need, workspace: Workspace) -> bool:
    try:
        places = json.loads((_records(workspace) / digest(need)).read_bytes())
        return all((hub_cache() / place).exists() for place in places)
    except (FileNotFoundError, ValueError, TypeError):
        return False


def _records(workspace: Workspace) -> Path:
    return workspace.root / "cache" / "fetched"


def hub_cache() -> Path:
    """Returns the hub's cache folder, by the variables that huggingface_hub documents."""
    home = os.environ.get("HF_HOME", Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "huggingface"))
    folder = os.environ.get("HF_HUB_CACHE", os.environ.get("HUGGINGFACE_HUB_CACHE", Path(home, "hub")))
    return Path(os.path.expandvars(folder)).expanduser().absolute()
