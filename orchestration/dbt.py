"""Running dbt on a copy of the project in the workspace, since the package may be read-only."""

import json
import os
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study
from glottoscope.warehouse.dbt_files import dbt_digest, write_dbt_files
from glottoscope.warehouse.raw import raw_tables
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace, move_into_place
from orchestration import child

_PARSED = "partial_parse.msgpack"  # with it, dbt reads again only the files that have changed


def call_dbt(arguments: Sequence[str], folder: Path, log: IO[bytes] | None = None) -> int:
    """Returns dbt's exit code. Without `log`, its output goes to ours."""
    # The user's settings for their own dbt projects must not steer this one.
    inherited = [name for name in os.environ if name.startswith("DBT_")]
    with child.start("dbt.cli.main:cli", arguments, folder, log, without=inherited) as process:
        return process.wait()


def run_dbt(arguments: Sequence[str], folder: Path, workspace: Workspace) -> bool:
    """Says whether dbt succeeded. Only the last command's log is kept."""
    with dbt_log(workspace).open("wb") as log:
        return call_dbt([*arguments, "--log-level-file", "none"], folder, log) == 0


def dbt_log(workspace: Workspace) -> Path:
    return workspace.root / "logs" / "dbt.log"


def write_project(study: Study | None, folder: Path, workspace: Workspace) -> None:
    write_dbt_files(study, folder)
    parsed = _cache(workspace) / _PARSED
    if parsed.exists() and not (folder / "target" / _PARSED).exists():
        (folder / "target").mkdir(exist_ok=True)
        shutil.copy(parsed, folder / "target")


def load_manifest(study: Study | None, workspace: Workspace) -> dict[str, Any]:
    return json.loads(parse_project(study, workspace).read_bytes())


def parse_project(study: Study | None, workspace: Workspace) -> Path:
    """The manifest's path. Parsing takes seconds, so it is done once per version of the project."""
    key = digest([dbt_digest(study), version("dbt-core"), version("dbt-duckdb")])[:16]
    manifest = _cache(workspace) / f"manifest-{key}.json"
    if manifest.exists():
        return manifest
    with workspace.working_on("manifest") as scratch:
        if not manifest.exists():
            write_project(study, scratch, workspace)
            if not run_dbt(["--quiet", "parse"], scratch, workspace):
                said = " ".join(dbt_log(workspace).read_text(encoding="utf-8", errors="replace").split())[-500:]
                raise GlottoscopeError(
                    f"dbt could not read its project, where models/own stands for the study's `sql` folder: {said}"
                )
            _refuse_taken_names(json.loads((scratch / "target" / "manifest.json").read_bytes()))
            for old in _cache(workspace).glob("manifest-*.json"):
                old.unlink()
            move_into_place(scratch / "target" / _PARSED, _cache(workspace) / _PARSED)
            move_into_place(scratch / "target" / "manifest.json", manifest)
    return manifest


def _refuse_taken_names(manifest: dict[str, Any]) -> None:
    """dbt refuses two models of one name itself, but does not know the other assets."""
    taken = {table.asset for table in raw_tables()} | {"report"}
    for node in manifest["nodes"].values():
        if node["resource_type"] in ("model", "seed") and node["name"] in taken:
            raise GlottoscopeError(
                f"The study's `sql` has a model named {node['name']}, as one of our assets is. Rename it."
            )


def _cache(workspace: Workspace) -> Path:
    return workspace.root / "cache" / "dbt"
