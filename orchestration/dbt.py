"""Running dbt. Its target folder and logs go to the workspace, since the package may be read-only."""

import json
import os
import shutil
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.digests import code_digest, digest
from glottoscope.workspace.layout import Workspace, move_into_place
from orchestration import child

PROJECT = Path(__file__).parents[1] / "dbt_project"
DRAFT = "draft.duckdb"  # as in profiles.yml
_PARSED = ("partial_parse.msgpack", "manifest.json")


@cache
def sql_digest() -> str:
    kinds = (
        f"{folder}/**/*.{kind}"
        for folder in ("models", "macros", "tests", "seeds")
        for kind in ("sql", "py", "yml", "md", "csv")
    )
    return code_digest(PROJECT, "dbt_project.yml", *kinds)


def run_dbt(arguments: list[str], scratch: Path, workspace: Workspace) -> bool:
    """Runs in `scratch`, and says whether dbt succeeded. Only the last command's log is kept."""
    target, parsed = scratch / "target", _cache(workspace) / _PARSED[0]
    target.mkdir(exist_ok=True)
    if parsed.exists():
        shutil.copy(parsed, target)
    folders = ["--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT), "--target-path", str(target)]
    options = ["--log-path", str(scratch), "--log-level-file", "none", "--no-version-check"]
    # The user's settings for their own dbt projects must not steer this one.
    inherited = [name for name in os.environ if name.startswith("DBT_")]
    with dbt_log(workspace).open("wb") as log:
        command = [*arguments, *folders, *options]
        with child.start("dbt.cli.main:cli", command, scratch, log, without=inherited) as process:
            return process.wait() == 0


def dbt_log(workspace: Workspace) -> Path:
    return workspace.root / "logs" / "dbt.log"


def load_manifest(workspace: Workspace) -> dict[str, Any]:
    """Parsing takes seconds, so it is done once per version of the project."""
    folder = _cache(workspace)
    if not (folder / "manifest.json").exists():
        with workspace.working_on("manifest") as scratch:
            if not (folder / "manifest.json").exists():
                if not run_dbt(["parse"], scratch, workspace):
                    raise GlottoscopeError(f"dbt could not read its project. See {dbt_log(workspace)}.")
                shutil.rmtree(folder.parent, ignore_errors=True)
                for name in _PARSED:
                    move_into_place(scratch / "target" / name, folder / name)
    return json.loads((folder / "manifest.json").read_bytes())


def _cache(workspace: Workspace) -> Path:
    return workspace.root / "cache" / "dbt" / digest([sql_digest(), version("dbt-core"), version("dbt-duckdb")])[:16]
