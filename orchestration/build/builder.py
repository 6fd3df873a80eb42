"""The builder makes the warehouse in a draft file, tests it, and only then puts it in place."""

import json
import shlex
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from assets.warehouse import Build
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.build_inputs import raw_tables_read
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.steps.making import require_intact
from glottoscope.study import load_study
from glottoscope.warehouse.dbt_files import copy_own_files, dbt_files
from glottoscope.warehouse.raw import write_raw
from glottoscope.warehouse.table_rows import PARTS
from glottoscope.workspace.layout import Workspace, write_text
from orchestration.build.dbt import dbt_log, parse_project, run_dbt, write_project
from orchestration.build.draft import keep_failing_rows, publish

_KEPT = "The last good warehouse was left as it was."


def was_interrupted(plan: Plan) -> bool:
    """Says whether this very build was begun, and has not come to an end, good or bad."""
    try:
        return _marker(plan.project.workspace).read_text(encoding="utf-8") == plan.fingerprint
    except FileNotFoundError:
        return False


def _marker(workspace: Workspace) -> Path:
    return workspace.draft.with_name("building")


@dataclass(frozen=True)
class WarehouseBuilder:
    study: Path
    workspace: Workspace

    def build(self, may_leave: Collection[str] | None) -> Build:
        """`may_leave` names the models whose stale results may leave the warehouse. None lets any model's leave."""
        workspace = self.workspace
        with workspace.working_on("warehouse", with_databases=True) as scratch:
            # The study is read under the lock: a build that had to wait must not publish an older view of it.
            plan = Plan(Project(load_study(self.study), workspace), may_download=True)
            _refuse_to_lose_results(plan, may_leave)
            parse_project(plan.project.study, workspace)  # names a mistake in the study's own SQL
            write_text(_marker(workspace), plan.fingerprint)
            try:
                has_passed, results = _build_draft(plan)
                queries = keep_failing_rows(workspace, results)
                if has_passed:
                    if plan.is_replaced():
                        raise GlottoscopeError(f"The data or a partition changed during the build. Run again. {_KEPT}")
                    publish(workspace, scratch)
                    _remove_parts_of_former_tables(results, workspace)
            except duckdb.OperationalError as error:
                raise GlottoscopeError(f"{error}. Check free space and run again. {_KEPT}") from error
            _marker(workspace).unlink()
        advice = {test: self._way_to_see(query) for test, query in queries.items()}
        failure = None if has_passed else self._explain(results, advice)
        return Build(
            results, plan.fingerprint, failure, advice, [f"{own.model} ({own.analysis})" for own in plan.lagging]
        )

    def _way_to_see(self, query: str) -> str:
        command = ["glottoscope", "dbt", str(self.study), "--workspace", str(self.workspace.root), "--", "show"]
        return (
            f"The draft is kept in {self.workspace.draft}. This query shows its failing rows:"
            f"\n  {query}\nTo run it:\n  {shlex.join([*command, '--inline', query])}"
        )

    def _explain(self, results: dict[str, Any], advice: dict[str, str]) -> str:
        failed = {name.split(".")[2]: own for name, own in results.items() if own["status"] in ("error", "fail")}
        faults = [f"{name}: {' '.join(result['message'].split())[:200]}" for name, result in failed.items()]
        cause = "; ".join(faults[:3]) or "dbt stopped early: check free space and memory"
        message = f"The new warehouse failed its build or tests ({cause}). {_KEPT} See {dbt_log(self.workspace)}."
        return "\n".join([message, *list(advice.values())[:1]])


def _build_draft(plan: Plan) -> tuple[bool, dict[str, Any]]:
    """Returns whether all passed, and dbt's result for each node."""
    study, workspace = plan.project.study, plan.project.workspace
    draft, report = workspace.draft, workspace.draft.parent / "target" / "run_results.json"
    for old in (draft, draft.with_name(f"{draft.name}.wal"), report):
        old.unlink(missing_ok=True)
    write_project(study, draft.parent, workspace)
    copy_own_files(study, draft.parent)
    _verify_what_dbt_reads(plan)
    write_raw(plan, draft)
    # Unit tests check the SQL, not the data: they belong to the project's own test suite.
    has_passed = run_dbt(["build", "--exclude-resource-type", "unit_test"], draft.parent, workspace)
    try:
        return has_passed, {result["unique_id"]: result for result in json.loads(report.read_bytes())["results"]}
    except (FileNotFoundError, ValueError):
        return False, {}


def _remove_parts_of_former_tables(results: dict[str, Any], workspace: Workspace) -> None:
    """Each table clears its own folder of parts, which one that an upgrade has removed can no longer do."""
    names = {node.split(".")[2] for node in results}
    for folder in workspace.draft.with_name(PARTS).glob("*"):
        if folder.name not in names:
            shutil.rmtree(folder, ignore_errors=True)


def _verify_what_dbt_reads(plan: Plan) -> None:
    """DuckDB checks no checksums. The vectors, which can be 100 GB, are read only if the study's own SQL names them."""
    workspace = plan.project.workspace
    named = raw_tables_read(dbt_files(plan.project.study))
    paths = [workspace.partition(asset, model) for asset, model in plan.partitions if asset in named]
    for path in (*paths, *map(workspace.corpus, plan.corpora)):
        require_intact(path, workspace)


def _refuse_to_lose_results(plan: Plan, may_leave: Collection[str] | None) -> None:
    if plan.is_empty:
        raise GlottoscopeError(f"No model has current results. {plan.lagging[0].model}: {plan.lagging[0].note} {_KEPT}")
    if may_leave is not None and (loss := plan.would_lose(may_leave)):
        raise GlottoscopeError(
            f"{loss} In the UI, Materialize all makes what is stale. To build without it, shift-click Materialize "
            "and set `leave_out_stale: true`."
        )
