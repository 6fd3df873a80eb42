"""The code that a build of the warehouse runs: our dbt project, the library behind it, and the study's own SQL."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.analyses import STEPS
from glottoscope.study import Study
from glottoscope.workspace.code import code_inputs, our_modules_in
from glottoscope.workspace.digests import digest, file_digest
from glottoscope.workspace.layout import MARKER, Workspace

OURS = Path(__file__).parents[2] / "dbt_project"
PARTS = {
    "models": (".sql", ".py", ".yml", ".yaml", ".md"),
    "tests": (".sql", ".yml", ".yaml"),
    "macros": (".sql", ".yml", ".yaml"),
    "seeds": (".csv", ".yml", ".yaml"),
}
_SETTINGS = ("dbt_project.yml", "profiles.yml")
_NOT_MODELS = {*_SETTINGS, "packages.yml", "target", "logs", "dbt_packages", "analyses"}


def written_files(study: Study | None) -> dict[str, bytes]:
    """Returns the content of each of our and the study's files that dbt parses, by its path in the project."""
    paths = {name: OURS / name for name in _SETTINGS}
    for part, suffixes in PARTS.items():
        paths |= {
            path.relative_to(OURS).as_posix(): path for path in (OURS / part).rglob("*") if path.suffix in suffixes
        }
    files = {name: path.read_bytes() for name, path in paths.items()}
    # dbt's partial parse keeps unit tests that were removed. When this file changes, it parses everything anew.
    files["dbt_project.yml"] += f"# {contents_digest(files)}\n".encode()
    if study and study.sql:
        files |= {name: path.read_bytes() for name, path in _own_dbt_files(study)}
    return files


def raw_tables_read(files: dict[str, bytes]) -> set[str]:
    """Returns the tables of the schema `raw` that these files of a dbt project name."""
    code = b" ".join(text for name, text in files.items() if name.endswith((".sql", ".py")))
    return {name.decode() for name in re.findall(rb"raw\W{1,6}(\w+)", code)}


def check_own_sql(study: Study) -> None:
    """Raises if the study's `sql` folder cannot be used, or would read vectors that are not kept."""
    read = raw_tables_read(written_files(study)) if study.sql else ()
    for name in (
        name for name, step in STEPS.items() if step.holds_vectors and name in read and not study.keep_vectors
    ):
        raise GlottoscopeError(
            f"{study.path}: a model under `sql` reads {name} at each build, and `keep_vectors: false` deletes those. "
            "Remove one of the two."
        )


def build_inputs(study: Study, workspace: Workspace) -> dict[str, Any]:
    """Returns digests of all the code that a build runs, and of every file under the study's `sql` folder."""
    files = written_files(study)
    python = "\n".join(text.decode(errors="replace") for name, text in files.items() if name.endswith(".py"))
    return {
        "dbt": contents_digest(files),
        "library": code_inputs("glottoscope.warehouse.dbt_files", *sorted(our_modules_in(python))),
        "own files": {name.as_posix(): file_digest(path, workspace) for name, path in own_files(study).items()},
    }


def contents_digest(files: dict[str, bytes]) -> str:
    return digest({name: hashlib.sha256(content).hexdigest() for name, content in files.items()})


def own_files(study: Study) -> dict[Path, Path]:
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
    for relative, path in own_files(study).items():
        steps = relative.parts
        if steps[0] in _NOT_MODELS or any(step.startswith((".", "__")) for step in steps):
            continue
        part, *rest = steps if steps[0] in PARTS else ("models", *steps)
        if path.suffix.lower() in PARTS[part]:
            # dbt looks for generic tests in tests/generic and below.
            place = (
                ["tests", "generic", "own", *rest[1:]] if steps[:2] == ("tests", "generic") else [part, "own", *rest]
            )
            name = Path(*place).with_suffix(path.suffix.lower()).as_posix()
            if found.setdefault(name, path) != path:
                raise GlottoscopeError(f"{path} and {found[name]} would be the same file to dbt. Rename one.")
    yield from found.items()
