"""Which weights a name stands for.

A workspace resolves a hub id to a commit once and keeps it, so that an upload to the hub neither discards hours of
work nor mixes two models. Setting `revision` moves it. A folder is known by the digest of its files.
An adapter's base and a separate tokenizer are pinned in the same way.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.models.adapters import TASKS_WITHOUT_WORDS, check_adapter
from glottoscope.models.checkpoint import Checkpoint, Files
from glottoscope.models.files import ADAPTER_CONFIG, CONFIG, TOKENIZER_FILES, WEIGHT_FILES, read_json
from glottoscope.models.inspection import ModelFacts, inspect_model, resolve_commit
from glottoscope.models.rebuilt_tokenizers import Difference, difference
from glottoscope.study import Model, Runnable, Study
from glottoscope.workspace.digests import digest, files_digests
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pin_files import commit_in_use, read_pin, write_pin

_TOKENIZER_SUFFIXES = {".json", ".model", ".spm", ".txt", ".jinja", ".py", ".tiktoken"}
_MODEL_SUFFIXES = _TOKENIZER_SUFFIXES | {".safetensors", ".bin"}
_FACTS = {field.name for field in fields(ModelFacts)}


class Version(NamedTuple):
    """One state of a folder or of a hub repository."""

    hub: str | None  # None for a folder
    revision: str  # a commit, or the digest of the folder's files
    location: str

    @property
    def files(self) -> Files:
        return Files(self.location, self.revision if self.hub else None)

    @property
    def identity(self) -> dict[str, Any]:
        return {"hub": self.hub, "revision": self.revision}


class Tokenization(NamedTuple):
    """What a fingerprint must say about a model's ids, beyond naming its files."""

    start_token: int | None  # the id that we put before each text
    differs_on: Difference | None  # where its tokenizer.json gives other ids than transformers' class for it

    @property
    def text_settings(self) -> dict[str, Any]:
        """The settings of a step that reads words or sentences."""
        start = {} if self.start_token is None else {"start token": self.start_token}
        return start | (self.prompt_settings if self.differs_on == "texts" else {})

    @property
    def prompt_settings(self) -> dict[str, Any]:
        """The settings of a step that asks the model."""
        return {"token ids": "tokenizer.json"} if self.differs_on else {}


@dataclass(frozen=True)
class Pin:
    checkpoint: Checkpoint
    facts: ModelFacts
    base: Version | None = None  # of an adapter
    tokenizer: Version | None = None  # if the study names one

    @property
    def is_folder(self) -> bool:
        """Whether the full weights lie in a folder. For an adapter, they are those of its base."""
        return self.checkpoint.revision is None

    @property
    def identity(self) -> dict[str, Any]:
        own = self.checkpoint.adapter or self.checkpoint.files
        extras = {
            "untrained_seed": self.checkpoint.untrained_seed,
            "base": self.base and self.base.identity,
            "tokenizer": self.tokenizer and self.tokenizer.identity,
            "mended": self.facts.mended,
        }
        return {
            "hub": None if own.revision is None else own.location,
            "revision": self.facts.revision,
            "trust_remote_code": self.checkpoint.trust_remote_code,
        } | {name: value for name, value in extras.items() if value is not None}

    def loaded_bytes(self) -> int:
        """Returns what the weights take on this machine's devices. Raises if their quantisation lacks a library."""
        if self.facts.is_quantized and self.checkpoint.untrained_seed is None:
            from glottoscope.models.loading import load_config
            from glottoscope.models.quantization import stays_quantized

            if stays_quantized(load_config(self.checkpoint)):
                return self.facts.stored_bytes
        return self.facts.n_parameters * (4 if self.checkpoint.dtype == "float32" else 2)


def pin_model(model: Runnable, study: Study, workspace: Workspace) -> Pin:
    assert model.hub is not None
    own, found = _pin_weights(model.hub, model.revision, study.locate(model.hub), model.trust_remote_code, workspace)
    if isinstance(found, ModelFacts):
        base, facts = None, found
    else:
        base, facts = _pin_base(own, found, study, model.trust_remote_code, workspace)
    tokenizer = _pin_tokenizer(model.tokenizer, study, workspace) if model.tokenizer else None
    seed = (model.seed or 0) if isinstance(model, Model) and model.untrained else None
    checkpoint = Checkpoint(
        *(base or own).files,
        study.dtype,
        model.trust_remote_code,
        seed,
        adapter=own.files if base else None,
        tokenizer=tokenizer.files if tokenizer else None,
    )
    return Pin(checkpoint, facts, base, tokenizer)


def _pin_weights(
    hub: str, revision: str | None, folder: Path, trust_remote_code: bool, workspace: Workspace
) -> tuple[Version, ModelFacts | dict[str, Any]]:
    """Returns the pinned version, and either a whole model's facts or an adapter's settings."""
    is_folder = _is_folder(hub, folder, (CONFIG, ADAPTER_CONFIG))
    if is_folder and revision:
        raise GlottoscopeError(f"{folder} is a folder, which has no revisions. Remove `revision`.")
    name = _folder_digest(folder, _MODEL_SUFFIXES, workspace) if is_folder else digest([hub, revision])
    record = read_pin(workspace, name)
    if not isinstance(record, dict):
        record = {}
    if is_folder:
        version = Version(None, name, str(folder))
    else:
        known = record.get("revision") or (None if revision else _commit_in_use(hub, workspace))
        version = Version(hub, known or resolve_commit(hub, revision), hub)

    if "adapter" not in record and not record.keys() >= _FACTS:
        record = _inspect(version, trust_remote_code)
        write_pin(workspace, name, record)
    if "adapter" in record:
        return version, record["adapter"]
    return version, ModelFacts(**{key: record[key] for key in _FACTS})


def _inspect(version: Version, trust_remote_code: bool) -> dict[str, Any]:
    # To a folder's own full weights, transformers itself applies an adapter that lies beside them.
    is_whole = not version.hub and any(Path(version.location, name).is_file() for name in WEIGHT_FILES)
    if not is_whole and (settings := read_json(version.files, ADAPTER_CONFIG)) is not None:
        return {"revision": version.revision, "adapter": settings}
    return asdict(inspect_model(*version.files, version.revision, trust_remote_code))


def _pin_base(
    adapter: Version, settings: dict[str, Any], study: Study, trust_remote_code: bool, workspace: Workspace
) -> tuple[Version, ModelFacts]:
    check_adapter(settings, adapter.location)
    name = settings["base_model_name_or_path"]
    # A relative path was written from where the training ran, which is often a folder above the adapter.
    above = [] if adapter.hub else [Path(adapter.location), *Path(adapter.location).parents]
    places = [study.locate(name), *(folder / name for folder in above)]
    folder = next((place for place in places if (place / CONFIG).is_file()), None)
    try:
        revision = None if folder else settings.get("revision")
        base, facts = _pin_weights(name, revision, folder or places[0], trust_remote_code, workspace)
        if not isinstance(facts, ModelFacts):
            raise GlottoscopeError(f"{name} is an adapter itself. Merge it into its own base first.")
    except GlottoscopeError as error:
        raise GlottoscopeError(
            f"The adapter {adapter.location} names its base in {ADAPTER_CONFIG} (`base_model_name_or_path`): {error}"
        ) from None
    kind = "encoder" if settings.get("task_type") in TASKS_WITHOUT_WORDS else facts.kind
    return base, replace(facts, revision=adapter.revision, kind=kind)


def _pin_tokenizer(hub: str, study: Study, workspace: Workspace) -> Version:
    folder, names = study.locate(hub), (*TOKENIZER_FILES, CONFIG)
    try:
        if _is_folder(hub, folder, names):
            return Version(None, _folder_digest(folder, _TOKENIZER_SUFFIXES, workspace), str(folder))
        commit = _commit_in_use(hub, workspace) or resolve_commit(hub, None, names)
        name, record = f"{digest([hub, None])}.tokenizer", {"revision": commit}
        if read_pin(workspace, name) != record:
            write_pin(workspace, name, record)
    except GlottoscopeError as error:
        raise GlottoscopeError(f"`tokenizer`: {error}") from None
    return Version(hub, commit, hub)


def _commit_in_use(hub: str, workspace: Workspace) -> str | None:
    """Without `revision`, a hub id has one commit, whether it gives the tokenizer or the weights."""
    name = digest([hub, None])
    for record in (read_pin(workspace, f"{name}.tokenizer"), read_pin(workspace, name)):
        if isinstance(record, dict) and isinstance(record.get("revision"), str):
            return record["revision"]
    return commit_in_use(workspace, hub)


def _is_folder(hub: str, folder: Path, names: Sequence[str]) -> bool:
    """Says whether `hub` names a folder that holds one of these files. If it does not, it is a hub id."""
    if any((folder / name).is_file() for name in names):
        return True
    if hub.startswith((".", "/", "~")):
        raise GlottoscopeError(f"{folder} is not a folder with a {names[0]}. Paths are relative to the study file.")
    if Path(hub).is_dir():
        # transformers would load it in place of the hub's model.
        raise GlottoscopeError(f"The folder {Path(hub).absolute()} hides the hub model of that name. Rename it.")
    return False


def _folder_digest(folder: Path, suffixes: set[str], workspace: Workspace) -> str:
    files = [path for path in folder.iterdir() if path.suffix in suffixes and not path.name.startswith(".")]
    return digest(files_digests(files, folder, workspace))


def tokenization(pin: Pin, workspace: Workspace) -> Tokenization:
    """Returns how the model's texts become ids. Finding out takes seconds and torch, so the answer is remembered."""
    key = [pin.identity["hub"], pin.facts.revision, *(part.identity for part in (pin.base, pin.tokenizer) if part)]
    name = f"{digest(key)}.tokenization"
    record = read_pin(workspace, name)
    if isinstance(record, dict) and record.keys() == set(Tokenization._fields):
        return Tokenization(**record)
    from glottoscope.models.loading import load_config, load_tokenizer
    from glottoscope.models.start_token import start_ids

    ours, rebuilt = load_tokenizer(pin.checkpoint), load_tokenizer(pin.checkpoint, as_rebuilt=True)
    found = Tokenization(next(iter(start_ids(load_config(pin.checkpoint), ours)), None), difference(ours, rebuilt))
    write_pin(workspace, name, found._asdict())
    return found
