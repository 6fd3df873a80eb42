"""The files of a study's dbt project: ours, the sources that the analyses declare, and the user's own."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from glottoscope.columns import description
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study
from glottoscope.warehouse.raw import raw_tables
from glottoscope.workspace.code import code_inputs, our_modules_in
from glottoscope.workspace.digests import digest, file_digest
from glottoscope.workspace.layout import MARKER, Workspace

OURS = Path(__file__).parents[2] / "dbt_project"
OWN_COPY = "sql"  # holds a copy of the study's whole `sql` folder, where profiles.yml has DuckDB look for files
_PARTS = {
    "models": (".sql", ".py", ".yml", ".yaml", ".md"),
    "tests": (".sql", ".yml", ".yaml"),
    "macros": (".sql", ".yml", ".yaml"),
    "seeds": (".csv", ".yml", ".yaml"),
}
_SETTINGS = ("dbt_project.yml", "profiles.yml")
_NOT_MODELS = {*_SETTINGS, "packages.yml", "target", "logs", "dbt_packages", "analyses"}


def dbt_files(study: Study | None) -> dict[str, bytes]:
    """Returns the content of each file that dbt parses, by its path in the project."""
    paths = {name: OURS / name for name in _SETTINGS}
    for part, suffixes in _PARTS.items():
        paths |= {
            path.relative_to(OURS).as_posix(): path for path in (OURS / part).rglob("*") if path.suffix in suffixes
        }
    files = {name: path.read_bytes() for name, path in paths.items()}
    # dbt's partial parse keeps unit tests that were removed. When this file changes, it parses everything anew.
    files["dbt_project.yml"] += f"# {_digest(files)}\n".encode()
    if study and study.sql:
        files |= {name: path.read_bytes() for name, path in _own_dbt_files(study)}
    return files | {"models/staging/sources.yml": _sources()}


def dbt_digest(study: Study | None) -> str:
    return _digest(dbt_files(study))


def build_inputs(study: Study, workspace: Workspace) -> dict[str, Any]:
    """Returns digests of all the code that a build runs, and of every file under the study's `sql` folder."""
    files = dbt_files(study)
    python = "\n".join(text.decode(errors="replace") for name, text in files.items() if name.endswith(".py"))
    return {
        "dbt": _digest(files),
        "library": code_inputs(raw_tables.__module__, *sorted(our_modules_in(python))),
        "own files": {name.as_posix(): file_digest(path, workspace) for name, path in _own_files(study).items()},
    }


def _digest(files: dict[str, bytes]) -> str:
    return digest({name: hashlib.sha256(content).hexdigest() for name, content in files.items()})


def write_dbt_files(study: Study | None, folder: Path) -> None:
    """Writes the project into `folder`, and leaves dbt's own output and the draft as they are."""
    files = {folder / name: content for name, content in dbt_files(study).items()}
    for path in [
        path for part in _PARTS for path in (folder / part).rglob("*") if path.is_file() and path not in files
    ]:
        path.unlink()
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def copy_own_files(study: Study, folder: Path) -> None:
    """Puts the files of the study's `sql` folder where its models can read them by relative paths."""
    shutil.rmtree(folder / OWN_COPY, ignore_errors=True)
    for name, path in _own_files(study).items():
        (folder / OWN_COPY / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / OWN_COPY / name)


def _own_files(study: Study) -> dict[Path, Path]:
    """Returns every file under the study's `sql` folder by its relative path, except in folders such as `.git`."""
    if not study.sql:
        return {}
    folder = study.locate(study.sql)
    if not folder.is_dir():
        raise GlottoscopeError(
            f"{study.path}: `sql` names {folder}, which is not a folder. Give a folder of dbt models."
        )
    if study.locate(".").resolve().is_relative_to(folder.resolve()) or any(folder.rglob(MARKER)):
        raise GlottoscopeError(
            f"{study.path}: `sql` names {folder}, which holds the study or a workspace too. Use another folder."
        )
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        paths += filter(Path.is_file, map(Path(parent).joinpath, names))
    return {path.relative_to(folder): path for path in sorted(paths)}


def _own_dbt_files(study: Study) -> Iterator[tuple[str, Path]]:
    """Yields the study's files that dbt parses. All are models, except those under `tests`, `macros` and `seeds`."""
    found: dict[str, Path] = {}
    for relative, path in _own_files(study).items():
        steps = relative.parts
        if steps[0] in _NOT_MODELS or any(step.startswith((".", "__")) for step in steps):
            continue
        part, *rest = steps if steps[0] in _PARTS else ("models", *steps)
        if path.suffix.lower() in _PARTS[part]:
            # dbt looks for generic tests in tests/generic and below.
            place = (
                ["tests", "generic", "own", *rest[1:]] if steps[:2] == ("tests", "generic") else [part, "own", *rest]
            )
            name = Path(*place).with_suffix(path.suffix.lower()).as_posix()
            if found.setdefault(name, path) != path:
                raise GlottoscopeError(f"{path} and {found[name]} would be the same file to dbt. Rename one.")
    yield from found.items()


@cache
def _sources() -> bytes:
    tables = [
        {
            "name": table.name,
            "description": table.description,
            "config": {"meta": {"dagster": {"asset_key": [table.asset]}}},
            "columns": [{"name": field.name, "description": description(field)} for field in table.schema],
        }
        for table in raw_tables()
    ]
    return yaml.safe_dump({"sources": [{"name": "raw", "tables": tables}]}, sort_keys=False).encode()
