"""Which weights a name stands for.

A workspace resolves a hub id to a commit once and keeps it, so that an upload to the hub neither discards hours of
work nor mixes two models. Setting `revision` moves it. A folder is known by the digest of its files.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.inspection import ModelFacts, inspect_model, resolve_commit
from glottoscope.study import Model, Runnable, Study
from glottoscope.workspace.digests import digest, files_digests
from glottoscope.workspace.layout import Workspace, write_text

_MODEL_FILES = {".json", ".safetensors", ".bin", ".model", ".txt", ".jinja", ".py", ".tiktoken"}


@dataclass(frozen=True)
class Pin:
    checkpoint: Checkpoint
    facts: ModelFacts

    @property
    def is_folder(self) -> bool:
        return self.checkpoint.revision is None

    @property
    def identity(self) -> dict[str, Any]:
        hub, seed = None if self.is_folder else self.checkpoint.location, self.checkpoint.untrained_seed
        return {
            "hub": hub,
            "revision": self.facts.revision,
            "trust_remote_code": self.checkpoint.trust_remote_code,
        } | ({} if seed is None else {"untrained_seed": seed})


def pin_model(model: Runnable, study: Study, workspace: Workspace) -> Pin:
    assert model.hub is not None
    folder = study.locate(model.hub)
    is_folder = (folder / "config.json").is_file()
    if is_folder:
        if model.revision:
            raise GlottoscopeError(f"{folder} is a folder, which has no revisions. Remove `revision`.")
        files = [path for path in folder.iterdir() if path.suffix in _MODEL_FILES and not path.name.startswith(".")]
        name = digest(files_digests(files, folder, workspace))
    elif model.hub.startswith((".", "/", "~")):
        raise GlottoscopeError(f"{folder} is not a folder with a config.json. Paths are relative to the study file.")
    elif Path(model.hub).is_dir():
        # transformers would load it in place of the hub's model.
        raise GlottoscopeError(f"The folder {Path(model.hub).absolute()} hides the hub model of that name. Rename it.")
    else:
        name = digest([model.hub, model.revision])

    location = str(folder) if is_folder else model.hub
    saved = workspace.root / "pins" / f"{name}.json"
    if saved.exists():
        facts = ModelFacts(**json.loads(saved.read_text(encoding="utf-8")))
    else:
        commit = None if is_folder else resolve_commit(model.hub, model.revision)
        facts = inspect_model(location, commit, commit or name, model.trust_remote_code)
        if workspace.is_writable:
            write_text(saved, json.dumps(asdict(facts)))
    revision = None if is_folder else facts.revision
    seed = model.seed if isinstance(model, Model) and model.untrained else None
    return Pin(Checkpoint(location, revision, study.dtype, model.trust_remote_code, seed), facts)


def added_start_token(pin: Pin, workspace: Workspace) -> int | None:
    """The id that we put before each text for this model, if any. Finding out takes seconds, so it is remembered."""
    if pin.facts.kind == "masked":
        return None
    saved = workspace.root / "pins" / f"{digest([pin.identity['hub'], pin.facts.revision])}.start.json"
    if saved.exists():
        return json.loads(saved.read_text(encoding="utf-8"))
    from glottoscope.models.loading import load_config, load_tokenizer
    from glottoscope.models.tokens import start_ids

    token = next(iter(start_ids(load_config(pin.checkpoint), load_tokenizer(pin.checkpoint))), None)
    if workspace.is_writable:
        write_text(saved, json.dumps(token))
    return token
