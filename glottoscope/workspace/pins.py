"""Which weights a name stands for.

A workspace resolves a hub id to a commit once and keeps it, so that an upload to the hub neither discards hours of
work nor mixes two models. Setting `revision` moves it. A folder is known by the digest of the files that loading
reads, and is remembered when it is gone. An adapter's base and a separate tokenizer are pinned in the same way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.models.adapters import TASKS_WITHOUT_WORDS, check_adapter
from glottoscope.models.checkpoint import Checkpoint, Files
from glottoscope.models.files import ADAPTER_CONFIG, CONFIG, TOKENIZER_FILES, WEIGHT_FILES, read_json
from glottoscope.models.folders import has_lost_weights, lacking_tokenizer, lacking_weights
from glottoscope.models.inspection import ModelFacts, inspect_model, resolve_commit
from glottoscope.study import Model, Runnable, Study
from glottoscope.workspace.digests import digest
from glottoscope.workspace.folders import Folder, Record, is_same_place, kept_copy, look_at
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pin_files import commit_in_use, read_pin, write_pin

_FACTS = {own.name for own in fields(ModelFacts)}


class Version(NamedTuple):
    """One state of a folder or of a hub repository."""

    hub: str | None  # None for a folder
    revision: str  # a commit, or the digest of the folder's files
    location: str
    folder: Folder | None = None
    is_gone: bool = False  # `location` is then the workspace's copy of all but the weights

    @property
    def files(self) -> Files:
        return Files(self.location, self.revision if self.hub else None)

    @property
    def identity(self) -> dict[str, Any]:
        return {"hub": self.hub, "revision": self.revision}

    @property
    def as_tokenizer(self) -> dict[str, Folder]:
        """The folders of an entry that has only this tokenizer."""
        return {"tokenizer": self.folder} if self.folder else {}


@dataclass(frozen=True)
class Pin:
    checkpoint: Checkpoint
    facts: ModelFacts
    base: Version | None = None  # of an adapter
    tokenizer: Version | None = None  # if the study names one
    folders: Mapping[str, Folder] = field(default_factory=dict)  # by their part: hub, base or tokenizer
    gone: str | None = None  # the folder that held weights which it needs, if that is gone

    @property
    def has_tokenizer(self) -> bool:
        """Whether it can tokenise. It cannot if it was gone before the workspace kept copies."""
        return all(own.rest for own in self.folders.values())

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


def pin_model(
    model: Runnable, study: Study, workspace: Workspace, recall: Callable[[], Record | None] = lambda: None
) -> Pin:
    """`recall` is asked what the model's folders were, if one of them is gone."""
    assert model.hub is not None
    finder = _Finder(model, study, workspace, recall)
    own, found = finder.weights("hub", model.hub, model.revision, study.locate(model.hub))
    finder = finder._replace(is_gone=own.is_gone)
    base, facts = (None, found) if isinstance(found, ModelFacts) else finder.base(own, found)
    tokenizer = finder.tokenizer(None) if model.tokenizer else None
    seed = (model.seed or 0) if isinstance(model, Model) and model.untrained else None
    checkpoint = Checkpoint(
        *(base or own).files,
        study.dtype,
        model.trust_remote_code,
        seed,
        adapter=own.files if base else None,
        tokenizer=tokenizer.files if tokenizer else None,
    )
    parts = {"hub": own, "base": base, "tokenizer": tokenizer}
    folders = {part: version.folder for part, version in parts.items() if version and version.folder}
    gone = [version.folder.named for version in (own, base) if version and version.folder and version.is_gone]
    pin = Pin(checkpoint, facts, base, tokenizer, folders)
    # Random weights can be drawn from the copy of the config.
    return replace(pin, gone=gone[0]) if gone and (seed is None or not pin.has_tokenizer) else pin


def pin_lone_tokenizer(
    model: Runnable, study: Study, workspace: Workspace, recall: Callable[[], Record | None]
) -> Version:
    return _Finder(model, study, workspace, recall).tokenizer(model.revision)


class _Finder(NamedTuple):
    """A finder turns the names in one entry into versions."""

    entry: Runnable
    study: Study
    workspace: Workspace
    recall: Callable[[], Record | None]
    is_gone: bool = False  # a model that is gone keeps the base and the tokenizer that it had, whatever became of them

    def weights(
        self, part: str, hub: str, revision: str | None, folder: Path
    ) -> tuple[Version, ModelFacts | dict[str, Any]]:
        """Returns the pinned version, and either a whole model's facts or an adapter's settings."""
        version = self._remembered(part, hub) if self.is_gone or self._has_lost_weights(part, folder) else None
        if version is None and _is_folder(hub, folder, (CONFIG, ADAPTER_CONFIG)):
            version = self._as_it_is(hub, folder, with_weights=True)
        if version and revision:
            raise GlottoscopeError(f"{folder} is a folder, which has no revisions. Remove `revision`.")
        name = version.revision if version else digest([hub, revision])
        record = read_pin(self.workspace, name)
        if not isinstance(record, dict):
            record = {}
        if version is None:
            known = record.get("revision") or (None if revision else _commit_in_use(hub, self.workspace))
            version = Version(hub, known or resolve_commit(hub, revision), hub)

        if version.folder and not version.folder.rest:  # there is no config to learn any newer facts from
            record = {"is_quantized": False, "mended": None} | record
        if "adapter" not in record and not record.keys() >= _FACTS:
            record = _inspect(version, self.entry.trust_remote_code)
            write_pin(self.workspace, name, record)
        if "adapter" in record:
            return version, record["adapter"]
        return version, ModelFacts(**{key: record[key] for key in _FACTS})

    def base(self, adapter: Version, settings: dict[str, Any]) -> tuple[Version, ModelFacts]:
        check_adapter(settings, adapter.location)
        name, own = settings["base_model_name_or_path"], self.study.locate(self.entry.source)
        # A relative path was written from where the training ran, which is often a folder above the adapter.
        places = [self.study.locate(name), *(folder / name for folder in ([] if adapter.hub else [own, *own.parents]))]
        folder = next((place for place in places if (place / CONFIG).is_file()), None)
        try:
            base, facts = self.weights("base", name, None if folder else settings.get("revision"), folder or places[0])
            if not isinstance(facts, ModelFacts):
                raise GlottoscopeError(f"{name} is an adapter itself. Merge it into its own base first.")
        except GlottoscopeError as error:
            raise GlottoscopeError(
                f"The adapter {adapter.hub or own} names its base in {ADAPTER_CONFIG} (`base_model_name_or_path`): "
                f"{error}"
            ) from None
        kind = "encoder" if settings.get("task_type") in TASKS_WITHOUT_WORDS else facts.kind
        return base, replace(facts, revision=adapter.revision, kind=kind)

    def tokenizer(self, revision: str | None) -> Version:
        hub, names = str(self.entry.tokenizer), (*TOKENIZER_FILES, CONFIG)
        folder = self.study.locate(hub)
        try:
            if (self.is_gone or lacking_tokenizer(folder)) and (version := self._remembered("tokenizer", hub)):
                return version
            if _is_folder(hub, folder, names):
                if revision:
                    raise GlottoscopeError(f"{folder} is a folder, which has no revisions. Remove `revision`.")
                return self._as_it_is(hub, folder, with_weights=False)
            name = f"{digest([hub, revision])}.tokenizer"
            record = read_pin(self.workspace, name) or {}
            known = record.get("revision") if revision else _commit_in_use(hub, self.workspace)
            commit = known or resolve_commit(hub, revision, names)
            if record != {"revision": commit}:
                write_pin(self.workspace, name, {"revision": commit})
        except GlottoscopeError as error:
            raise GlottoscopeError(f"`tokenizer`: {error}") from None
        return Version(hub, commit, hub)

    def _has_lost_weights(self, part: str, folder: Path) -> bool:
        entry = self.entry if isinstance(self.entry, Model) else None
        if entry and entry.checkpoint and part == "hub":
            return bool(lacking_weights(folder))  # a measured one that is being written again waits, as a new one does
        if not has_lost_weights(folder):
            return False
        state = record.folders.get(part) if (record := self.recall()) else None
        needs_none = (entry and entry.untrained) or (state and state.weights == digest({}))
        return not (needs_none and (folder / CONFIG).is_file())

    def _as_it_is(self, named: str, folder: Path, with_weights: bool) -> Version:
        state = look_at(folder, named, self.workspace, with_weights)
        return Version(None, state.revision, str(folder), state)

    def _remembered(self, part: str, named: str) -> Version | None:
        record = self.recall()
        state = record.folders.get(part) if record else None
        if state is None:
            return None
        # An earlier release's record does not say where a base or a tokenizer lay.
        if part != "hub" and not (is_same_place(state.named, named, self.study) if state.named else self.is_gone):
            return None
        copy = kept_copy(state, self.workspace)
        return Version(None, state.revision, str(copy), state._replace(named=named), is_gone=True)


def _inspect(version: Version, trust_remote_code: bool) -> dict[str, Any]:
    # To a folder's own full weights, transformers itself applies an adapter that lies beside them.
    is_whole = not version.hub and any(Path(version.location, name).is_file() for name in WEIGHT_FILES)
    if not is_whole and (settings := read_json(version.files, ADAPTER_CONFIG)) is not None:
        return {"revision": version.revision, "adapter": settings}
    return asdict(inspect_model(*version.files, version.revision, trust_remote_code))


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
    if folder.is_file():
        raise GlottoscopeError(f"{folder} is a file. Give the folder that holds it.")
    if folder.is_dir() and names[0] == CONFIG:
        _refuse_other_contents(hub, folder)
    if hub.startswith((".", "/", "~")):
        raise GlottoscopeError(f"{folder} is not a folder with a {names[0]}. Paths are relative to the study file.")
    if Path(hub).is_dir():
        # transformers would load it in place of the hub's model.
        raise GlottoscopeError(
            f"The folder {Path(hub).absolute()} has no {names[0]}. Give one that has. If you mean the hub's {hub}, "
            "rename the folder, which hides it."
        )
    return False


def _refuse_other_contents(hub: str, folder: Path) -> None:
    inside = [path.parent.name for name in (CONFIG, ADAPTER_CONFIG) for path in sorted(folder.glob(f"*/{name}"))]
    if numbered := [name for name in inside if name[-1].isdecimal()]:
        raise GlottoscopeError(
            f"{folder} is no model, but holds checkpoints. For all of them, write "
            f"`hub: {Path(hub, numbered[0].rstrip('0123456789'))}*`, or name one, such as {Path(hub, numbered[0])}."
        )
    if not lacking_tokenizer(folder):
        raise GlottoscopeError(
            f"{folder} holds a tokenizer, and no model's {CONFIG}. To measure its token costs, write "
            f"`tokenizer: {hub}` in place of `hub`."
        )
