"""dbt runs on a copy of its project in the workspace, since the package may be read-only."""

import json
import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from platformdirs import user_cache_path

from glottoscope import child
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study
from glottoscope.warehouse.dbt_files import dbt_digest, write_dbt_files
from glottoscope.warehouse.raw import raw_tables
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace, move_into_place, write_bytes

_NAMING_MACROS = ("generate_schema_name", "generate_alias_name", "generate_database_name")
_PARSED = "partial_parse.msgpack"  # with it, dbt reads again only the files that have changed


def call_dbt(arguments: Sequence[str], folder: Path, log: IO[bytes] | None = None) -> int:
    """Returns dbt's exit code. Without `log`, its output goes to ours."""
    # The user's settings for their own dbt projects must not steer this one.
    with child.running("dbt.cli.main:cli", *arguments, folder=folder, stdout=log, stderr=log, without=("DBT_",)) as dbt:
        return dbt.wait()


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
    """Returns the manifest's path. Parsing takes seconds, so it is done once per version of the project."""
    key = digest([dbt_digest(study), version("dbt-core"), version("dbt-duckdb")])[:16]
    manifest = _cache(workspace) / f"manifest-{key}.json"
    if _is_whole(manifest):
        return manifest
    with workspace.working_on("manifest") as scratch:
        if not _is_whole(manifest):
            if manifest.exists():
                logging.getLogger("glottoscope").warning("%s is damaged, and is made again", manifest)
                (_cache(workspace) / _PARSED).unlink(missing_ok=True)
            # All studies without SQL of their own have the same manifest, so the user's workspaces share it.
            shared = None if study and study.sql else user_cache_path("glottoscope") / f"dbt-{key}"
            if shared and _is_whole(shared / "manifest.json") and (shared / _PARSED).exists():
                shutil.copytree(shared, scratch / "target")
            else:
                _parse(study, scratch, workspace)
                if shared:
                    _keep(scratch / "target", shared)
            for old in _cache(workspace).glob("manifest-*.json"):
                old.unlink()
            move_into_place(scratch / "target" / _PARSED, _cache(workspace) / _PARSED)
            move_into_place(scratch / "target" / "manifest.json", manifest)
    return manifest


def _parse(study: Study | None, folder: Path, workspace: Workspace) -> None:
    write_project(study, folder, workspace)
    if not run_dbt(["--quiet", "parse"], folder, workspace):
        said = " ".join(dbt_log(workspace).read_text(encoding="utf-8", errors="replace").split())[-500:]
        raise GlottoscopeError(
            f"dbt could not read its project, where models/own stands for the study's `sql` folder: {said}"
        )
    _refuse_what_cannot_be_published(json.loads((folder / "target" / "manifest.json").read_bytes()))


def _keep(target: Path, shared: Path) -> None:
    with suppress(OSError):  # the user's cache folder may be read-only
        for name in (_PARSED, "manifest.json"):
            write_bytes(shared / name, (target / name).read_bytes())


def _is_whole(manifest: Path) -> bool:
    try:
        return "nodes" in json.loads(manifest.read_bytes())
    except (FileNotFoundError, ValueError):
        return False


def _refuse_what_cannot_be_published(manifest: dict[str, Any]) -> None:
    """Raises for what dbt allows, but the asset graph or the build does not."""
    import dagster as dg

    from assets.sources import MODEL_INPUTS

    taken = {table.asset for table in raw_tables()} | {"report", MODEL_INPUTS}
    for node in (node for node in manifest["nodes"].values() if node["resource_type"] in ("model", "seed")):
        has = f"The study's `sql` has a model named {node['name']}"
        if node["name"] in taken:
            raise GlottoscopeError(f"{has}, as one of our assets is. Rename it.")
        try:
            dg.op(name=node["name"])(lambda: None)  # an op's name follows the same rules as those of its outputs
        except dg.DagsterInvalidDefinitionError:
            advice = "Dagster reserves some words, and takes only a-z, 0-9 and _. Rename it."
            raise GlottoscopeError(f"{has}. {advice}") from None
        if node.get("version") is not None:
            raise GlottoscopeError(f"{has} with `versions`. Make each version a model of its own.")
        if node["config"]["materialized"] == "by_model" and node["fqn"][1] == "own":
            raise GlottoscopeError(f"{has} that is `by_model`, which would not notice its files change. Use `table`.")
    for macro in manifest["macros"].values():
        if macro["name"] in _NAMING_MACROS and macro["package_name"] == manifest["metadata"]["project_name"]:
            raise GlottoscopeError(
                f"The study's `sql` defines {macro['name']}, which would move our tables. Remove it."
            )


def _cache(workspace: Workspace) -> Path:
    return workspace.root / "cache" / "dbt"
