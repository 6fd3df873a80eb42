"""What a workspace remembers of each model's folders, so that the results outlive them.

It keeps a copy of all but the weights, which the checkpoints of a run share. With that copy, a model whose folder is
gone can still tokenise, and so do all that does not need its weights.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.models.folders import logged_losses, small_files, weight_files
from glottoscope.study import Model, Study
from glottoscope.workspace.digests import digest, files_digests
from glottoscope.workspace.earlier_digests import known_as
from glottoscope.workspace.layout import Workspace, write_bytes
from glottoscope.workspace.pin_files import read_checked, write_checked


class Folder(NamedTuple):
    """One state of a folder."""

    named: str  # its path, as the study or an adapter writes it
    revision: str  # the digest of the files that loading reads
    # These two are unknown for a folder that only an earlier release has seen.
    weights: str | None = None  # the digest of the weights alone
    rest: str | None = None  # the digest of the other files, which names their copy


@dataclass(frozen=True)
class Record:
    """What a model's name stood for when it was last seen."""

    model: str
    source: str  # its `hub`, or its `tokenizer` if it has no weights
    folders: Mapping[str, Folder]  # by their part: hub, base or tokenizer
    series: str | None = None
    step: int | None = None
    losses: Mapping[str, str] = field(default_factory=dict)  # the first and the last that its Trainer had logged
    start_token: int | None = None  # if there is no copy of its tokenizer to tell


def look_at(folder: Path, named: str, workspace: Workspace, with_weights: bool = True) -> Folder:
    """Returns the folder's state, and keeps a copy of its small files."""
    rest = files_digests(small_files(folder), folder, workspace)
    weights = _weights(folder, workspace) if with_weights else {}
    revision = known_as(digest(rest | weights), folder, with_weights, workspace)
    state = Folder(named, revision, digest(weights), digest(rest))
    for name in rest if workspace.is_writable else ():
        copy = copy_path(state, workspace) / name
        if not copy.exists() or copy.stat().st_size != (folder / name).stat().st_size:
            write_bytes(copy, (folder / name).read_bytes())
    return state


def has_weights_of(known: Folder, folder: Path, workspace: Workspace) -> bool:
    if known.weights is None:
        return look_at(folder, "", workspace).revision == known.revision
    return digest(_weights(folder, workspace)) == known.weights


def _weights(folder: Path, workspace: Workspace) -> dict[str, str]:
    return files_digests(filter(Path.exists, weight_files(folder)), folder, workspace)


def copy_path(folder: Folder, workspace: Workspace) -> Path:
    return workspace.remembered("files") / str(folder.rest)[:32]


def kept_copy(folder: Folder, workspace: Workspace) -> Path:
    """Returns the copy that stands in for a folder that is gone."""
    copy = copy_path(folder, workspace)
    if folder.rest and digest(files_digests(copy.glob("[!.]*"), copy, workspace)) != folder.rest:
        raise GlottoscopeError(
            f"{folder.named} is gone, and {copy}, which holds its config and tokenizer, is damaged. "
            "Restore either from a backup."
        )
    return copy


def record_path(model: str, workspace: Workspace) -> Path:
    return workspace.remembered("models") / f"{model}.json"


def read_record(model: str, workspace: Workspace) -> Record | None:
    values = read_checked(record_path(model, workspace))
    return values and Record(**values | {"folders": {part: Folder(*own) for part, own in values["folders"].items()}})


def recorded_names(workspace: Workspace) -> list[str]:
    """Lists the models that have a record, the latest first."""
    paths = workspace.remembered("models").glob("[!.]*.json")
    return [path.stem for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns)]


def measured_names(workspace: Workspace) -> set[str]:
    """Lists the models that have any result."""
    return {path.parent.name.removeprefix("model=") for path in workspace.root.glob("parquet/*/model=*/data.parquet")}


def is_same_place(first: str, second: str, study: Study) -> bool:
    return first == second or study.locate(first).resolve() == study.locate(second).resolve()


def recall(model: Model, study: Study, workspace: Workspace) -> Record | None:
    """Returns what the model's folders were when it was measured, under its own name or under another."""
    if model.checkpoint:
        return read_record(model.checkpoint.known_as, workspace)
    measured = measured_names(workspace)
    names = sorted(recorded_names(workspace), key=lambda name: name != model.name)
    records = (read_record(name, workspace) for name in names if name in measured)
    return next((own for own in records if own and is_same_place(own.source, model.source, study)), None)


def remember(model: Model, folders: Mapping[str, Folder], study: Study, workspace: Workspace, has_made: bool) -> None:
    """Records the model's folders. Other files take the place of measured ones only once they have made a result.

    A folder that is being deleted looks like another model for a moment.
    """
    old = read_record(model.name, workspace) if workspace.is_writable else None
    if (
        old
        and not has_made
        and _revisions(old.folders) != _revisions(folders)
        and model.name in measured_names(workspace)
    ):
        return
    if not folders:
        if old:
            record_path(model.name, workspace).unlink(missing_ok=True)
        return
    record, is_unseen = Record(model.name, model.source, folders), any(own.rest is None for own in folders.values())
    earlier = recall(model, study, workspace) if model.checkpoint or is_unseen else None
    if earlier and is_unseen:
        record = replace(record, start_token=earlier.start_token)
    if model.checkpoint:
        is_same = earlier and earlier.losses and earlier.folders["hub"].weights == folders["hub"].weights
        losses = earlier.losses if earlier and is_same else first_and_last(logged_losses(study.locate(model.source)))
        record = replace(record, series=model.checkpoint.series, step=model.checkpoint.step, losses=losses)
    if record != old:
        write_record(record, workspace)


def write_record(record: Record, workspace: Workspace) -> None:
    if workspace.is_writable:
        write_checked(record_path(record.model, workspace), asdict(record))


def first_and_last(losses: Mapping[str, str]) -> dict[str, str]:
    return dict([*losses.items()][:1] + [*losses.items()][-1:])


def _revisions(folders: Mapping[str, Folder]) -> dict[str, str]:
    return {part: own.revision for part, own in folders.items()}
