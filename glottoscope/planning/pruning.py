"""What a workspace holds that its study does not need."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.study import Model
from glottoscope.workspace.folders import copy_path, measured_names, read_record, recall, record_path, recorded_names
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import read_stamp


class Spare(NamedTuple):
    path: Path  # a file or a folder
    what: str
    n_bytes: int = 0  # that deleting it frees: a file that a current model shares frees none


def spares(plan: Plan) -> list[Spare]:
    """Lists what can be deleted. The study's models and data must all be found, or nobody can tell what it needs."""
    if unknown := [*plan.errors.values(), *(f"{files.name} is not downloaded." for files in plan.missing_data)]:
        raise GlottoscopeError(f"Nothing is pruned until it is known what the study needs. {unknown[0]} Run it first.")
    project = plan.project
    current = {name.lower() for model in project.study.models for name in _names_of(model, project)}
    removed = _of_models(project.workspace, lambda name: name.lower() not in current, ", which is not in the study")
    wanted = _wanted_by_next_run(plan) | _irreplaceable(plan)
    found = [*removed, *_superseded(plan)]
    return _with_sizes([own for own in found if not wanted & set(_files(own.path))])


def of_checkpoints(project: Project, names: Collection[str]) -> list[Spare]:
    """Lists all that the workspace has under the names of these checkpoints, or of all checkpoints of these series."""
    workspace = project.workspace
    records = {name: read_record(name, workspace) for name in recorded_names(workspace)}
    # A record that is damaged, or that was made for an entry of its own, does not name its series.
    series = {name: found[1] for name in records if (found := re.fullmatch(r"(.+)-\d+", name))}
    for name in set(names) - {*series, *series.values()}:
        raise GlottoscopeError(
            f"{workspace.root} has no series or checkpoint named {name!r}. "
            "To give any other model up, take it out of the study, and prune without --model."
        )
    chosen = {name for name in series if name in names or series[name] in names}
    # A checkpoint goes under its former names too, or its series would take it up again.
    in_use = {model.name for model in project.as_written.models}
    revisions = {name: own.folders["hub"].revision for name, own in records.items() if own and "hub" in own.folders}
    former = {name for name in revisions if in_use.isdisjoint([name, series.get(name)])}
    chosen |= {name for name in former if revisions[name] in map(revisions.get, names)}
    return _with_sizes(list(_of_models(workspace, chosen.__contains__)))


def _with_sizes(found: list[Spare]) -> list[Spare]:
    names_seen = Counter[int]()
    sized = []
    for own in found:
        statuses = [file.stat() for file in _files(own.path)]
        names_seen.update(status.st_ino for status in statuses)
        freed = sum(status.st_size for status in statuses if names_seen[status.st_ino] == status.st_nlink)
        sized.append(own._replace(n_bytes=freed))
    return sized


def delete(spare: Spare) -> None:
    shutil.rmtree(spare.path) if spare.path.is_dir() else spare.path.unlink(missing_ok=True)


def _files(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]


def _names_of(model: Model, project: Project) -> list[str]:
    """Returns the model's name, and for a checkpoint or a lost folder that has not run under it, its earlier one."""
    is_tied = model.checkpoint or project.inputs(model).is_gone
    is_new = is_tied and model.name not in measured_names(project.workspace)
    record = recall(model, project.study, project.workspace) if is_new else None
    return [model.name, *([record.model] if record else [])]


def _of_models(workspace: Workspace, is_spare: Callable[[str], bool], why: str = "") -> Iterator[Spare]:
    for folder in sorted([*workspace.root.glob("parquet/*/model=*"), *workspace.root.glob("journals/model=*")]):
        if is_spare(name := folder.name.removeprefix("model=")):
            kind = "saved replies" if folder.parent.name == "journals" else folder.parent.name
            yield Spare(folder, f"{kind} of {name}{why}")


def forget_unused(workspace: Workspace, is_all_made: bool) -> None:
    """Deletes what the workspace remembers for the sake of results that it no longer has.

    The earlier versions of the data go only if `is_all_made`: every result is current, and no weights are gone.
    """
    for name in set(recorded_names(workspace)) - measured_names(workspace):
        record_path(name, workspace).unlink()
    records = [read_record(name, workspace) for name in recorded_names(workspace)]
    used = {copy_path(folder, workspace) for own in records if own for folder in own.folders.values()}
    for path in {*workspace.remembered("files").glob("*"), *workspace.remembered("data").glob("*")} - used:
        if all(records) and (is_all_made or path.is_dir()):
            delete(Spare(path, ""))


def _irreplaceable(plan: Plan) -> set[Path]:
    """Lists all that was ever made with weights that are gone, unless it is current under the model's name."""
    project = plan.project
    gone = [project.inputs(project.study.model(name)).identity for name in plan.not_possible]
    current, ids, paths = {stamp.id for stamp in plan.partitions.values()}, set[str](), set[Path]()
    for name in STEPS if gone else ():  # each comes after its upstream
        for path, stamp in project.stored.of(name):
            if stamp.inputs.get("model") in gone or ids & set(stamp.details.get("made_from", {}).values()):
                ids.add(stamp.id)
                paths |= set() if stamp.id in current else {path}
    return paths


def _superseded(plan: Plan) -> Iterator[Spare]:
    project, workspace = plan.project, plan.project.workspace
    for path in sorted(workspace.root.glob("superseded/*/*")):
        stamp = read_stamp(path, workspace)
        state = "damaged" if stamp is None else "unfinished" if stamp.details.get("is_part") else "superseded"
        about = f"{_made_by(stamp.inputs)}: {stamp.n_rows:,} rows, made {stamp.created_at[:10]}" if stamp else ""
        yield Spare(path, f"{state} {path.parent.name}{about}")
    subjects = [*map(project.inputs, project.study.models), project.judge]
    asked = [own for own in subjects if own and (own.entry.hub or own.entry.endpoint)]
    in_use = {workspace.shared_journal("", "", own.replier).parent for own in asked}
    for folder in sorted(
        set(workspace.root.glob("journals/*/")) - set(workspace.root.glob("journals/model=*")) - in_use
    ):
        names = sorted({file.stem.partition(".")[2].rstrip("~") for file in folder.iterdir()})
        yield Spare(folder, f"saved replies for {', '.join(names)} by a model or judge that is not in the study")


def _made_by(inputs: dict[str, object]) -> str:
    model = inputs.get("model")
    if not isinstance(model, dict):
        return ""
    return f" of {model.get('hub') or model.get('model') or 'a folder with the digest ' + model['revision'][:8]}"


def _wanted_by_next_run(plan: Plan) -> set[Path]:
    """Lists the files that the next run would put back or take rows from, as after a new name or a higher `limit`."""
    project, wanted = plan.project, set()
    for name, steps in plan.work.items():
        model = project.study.model(name)
        for step in steps:
            if found := project.partitions(model).found(step):
                wanted.add(found.path)
            elif step.growth:
                wanted |= {own.path for own in project.partitions(model).with_same_recipe(step)}
    return wanted
