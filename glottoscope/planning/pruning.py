"""What a workspace holds that its study does not need."""

import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.plan import Plan
from glottoscope.workspace.store import read_stamp


class Spare(NamedTuple):
    path: Path  # a file or a folder
    what: str
    n_bytes: int = 0  # that deleting it frees: a file that a current model shares frees none


def spares(plan: Plan) -> list[Spare]:
    """Lists what can be deleted. The study's models and data must all be found, or nobody can tell what it needs."""
    if unknown := [*plan.errors.values(), *(f"{files.name} is not downloaded." for files in plan.missing_data)]:
        raise GlottoscopeError(f"Nothing is pruned until it is known what the study needs. {unknown[0]} Run it first.")
    found = [*_of_removed_models(plan), *_superseded(plan)]
    wanted = _wanted_by_next_run(plan)
    found = [own for own in found if not wanted & set(_files(own.path))]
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


def _of_removed_models(plan: Plan) -> Iterator[Spare]:
    root = plan.project.workspace.root
    current = {model.name.lower() for model in plan.project.study.models}
    for folder in sorted([*root.glob("parquet/*/model=*"), *root.glob("journals/model=*")]):
        if (name := folder.name.removeprefix("model=")).lower() not in current:
            kind = "saved replies" if folder.parent.name == "journals" else folder.parent.name
            yield Spare(folder, f"{kind} of {name}, which is not in the study")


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
