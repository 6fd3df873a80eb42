"""Build the warehouse in a draft file, test it, and only then put it in place."""

import json
import re
import shlex
import shutil
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from threading import Event, Thread
from typing import Any

import duckdb

from glottoscope.errors import GlottoscopeError
from glottoscope.study import load_study
from glottoscope.warehouse.builds import Build
from glottoscope.warehouse.dbt_files import dbt_files
from glottoscope.warehouse.raw import write_raw
from glottoscope.workspace.layout import Workspace, move_into_place, write_text
from glottoscope.workspace.making import require_intact
from glottoscope.workspace.plan import Plan
from glottoscope.workspace.project import Project
from orchestration.dbt import dbt_log, dbt_waiting, write_project
from orchestration.dbt_build import RESULTS

_KEPT = "The last good warehouse was left as it was."
_NOT_PUBLISHED = ("raw", "main_work")


def was_interrupted(plan: Plan) -> bool:
    """Whether this very build was begun, and has not come to an end, good or bad."""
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

    def build(self, leave_out_stale: bool, on_handover: Callable[[], None] = lambda: None) -> Build:
        """`on_handover` is called once dbt has its input, and this process has only to wait."""
        workspace = self.workspace
        with workspace.working_on("warehouse") as scratch:
            # Read under the lock: a build that had to wait must not publish an older view of the study.
            plan = Plan(Project(load_study(self.study), workspace), may_download=True)
            _refuse_to_lose_results(plan, leave_out_stale)
            write_text(_marker(workspace), plan.fingerprint)
            try:
                results, failure = self._build_draft(plan, on_handover)
                if not failure:
                    if plan.is_replaced():
                        raise GlottoscopeError(f"The data or a partition changed during the build. Run again. {_KEPT}")
                    _publish(workspace, scratch)
            except duckdb.OperationalError as error:
                raise GlottoscopeError(f"{error}. Check free space and run again. {_KEPT}") from error
            _marker(workspace).unlink()
        return Build(results, plan.fingerprint, failure, [f"{own.model} ({own.analysis})" for own in plan.lagging])

    def _build_draft(self, plan: Plan, on_handover: Callable[[], None]) -> tuple[dict[str, Any], str | None]:
        """dbt's result for each node, and why the draft must not be published."""
        draft, report = self.workspace.draft, self.workspace.draft.parent / RESULTS
        for old in (draft, draft.with_name(f"{draft.name}.wal"), report):
            old.unlink(missing_ok=True)
        write_project(plan.project.study, draft.parent, self.workspace)
        _verify_what_dbt_reads(plan)
        with dbt_waiting(draft.parent, self.workspace) as finish:
            write_raw(plan, draft)
            on_handover()
            passed = finish()
        try:
            results = {result["unique_id"]: result for result in json.loads(report.read_bytes())["results"]}
        except (FileNotFoundError, ValueError):
            results = {}
        return results, None if passed else self._explain(results)

    def _explain(self, results: dict[str, Any]) -> str:
        failed = {name.split(".")[2]: own for name, own in results.items() if own["status"] in ("error", "fail")}
        faults = [f"{name}: {' '.join(result['message'].split())[:200]}" for name, result in failed.items()]
        cause = "; ".join(faults[:3]) or "dbt stopped early: check free space and memory"
        message = f"The new warehouse failed its build or tests ({cause}). {_KEPT} See {dbt_log(self.workspace)}."
        if queries := _keep_failing_rows(self.workspace.draft, failed):
            command = ["glottoscope", "dbt", str(self.study), "--workspace", str(self.workspace.root), "--", "show"]
            message += (
                f"\nThe draft is kept in {self.workspace.draft}. This query shows its failing rows:"
                f"\n  {queries[0]}\nTo run it:\n  {shlex.join([*command, '--inline', queries[0]])}"
            )
        return message


class BegunBuild:
    """A build that is under way before its run is: Dagster takes seconds to load and plan, and dbt another core."""

    def __init__(self, builder: WarehouseBuilder) -> None:
        self._outcome: Future[Build] = Future()
        is_idle = Event()
        self._outcome.add_done_callback(lambda _: is_idle.set())
        # A daemon, so that Ctrl-C does not wait for it.
        Thread(target=self._build, args=(builder, is_idle), daemon=True).start()
        is_idle.wait()  # until then, loading Dagster would only hold up dbt's input

    def _build(self, builder: WarehouseBuilder, is_idle: Event) -> None:
        try:
            self._outcome.set_result(builder.build(leave_out_stale=True, on_handover=is_idle.set))
        except BaseException as error:
            self._outcome.set_exception(error)

    def build(self, leave_out_stale: bool) -> Build:
        import_module("glottoscope.report.page")  # the next step's imports, while there is nothing else to do
        return self._outcome.result()


def _verify_what_dbt_reads(plan: Plan) -> None:
    """DuckDB checks no checksums. The vectors, which can be 100 GB, are read only if the study's own SQL names them."""
    workspace = plan.project.workspace
    files = dbt_files(plan.project.study)
    code = b" ".join(text for name, text in files.items() if name.endswith((".sql", ".py")))
    named = {name.decode() for name in re.findall(rb"raw\W{1,6}(\w+)", code)}
    paths = [workspace.partition(asset, model) for asset, model in plan.partitions if asset in named]
    for path in (*paths, *map(workspace.corpus, plan.corpora)):
        require_intact(path, workspace)


def _refuse_to_lose_results(plan: Plan, leave_out_stale: bool) -> None:
    if plan.is_empty:
        raise GlottoscopeError(f"No model has current results. {plan.lagging[0].model}: {plan.lagging[0].note} {_KEPT}")
    if plan.would_drop and not leave_out_stale:
        stale = " ".join(f"{own.model}: {own.note}" for own in plan.would_drop[:3])
        raise GlottoscopeError(
            f"Some results are stale, and would leave the warehouse. {stale} To build without them, shift-click "
            f"Materialize and set `leave_out_stale: true`. {_KEPT}"
        )


def _keep_failing_rows(draft: Path, failed: dict[str, Any]) -> list[str]:
    """Puts each failed test's rows into the schema `failures`, and returns the queries that show them."""
    tests = {_quoted(name): result["compiled_code"] for name, result in failed.items() if result["status"] == "fail"}
    if tests:
        with duckdb.connect(draft) as connection:
            connection.execute("create schema failures")
            for name, query in tests.items():
                connection.execute(f"create table failures.{name} as from (\n{query}\n)")
    return [f"select * from failures.{name}" for name in tests]


def _publish(workspace: Workspace, scratch: Path) -> None:
    """Copies the results to a compact file that DuckDB 1.4 and later can open."""
    finished = scratch / "finished.duckdb"
    with duckdb.connect(shutil.copy(workspace.draft, scratch)) as copy:
        _store_views(copy)
        for schema in _NOT_PUBLISHED:
            copy.execute(f"drop schema {schema} cascade")
        quoted = str(finished).replace("'", "''")
        copy.execute(f"attach '{quoted}' as finished (storage_version 'v1.4.0')")
        copy.execute("copy from database draft to finished; checkpoint finished")
    # Read-only, so that a client cannot leave a write-ahead log, which would not fit the next file.
    finished.chmod(0o444)
    workspace.warehouse.with_name(f"{workspace.warehouse.name}.wal").unlink(missing_ok=True)
    move_into_place(finished, workspace.warehouse)


def _store_views(connection: duckdb.DuckDBPyConnection) -> None:
    """A user's view reads tables that are not published, so it is published as a table."""
    views = "select schema_name, view_name, comment from duckdb_views() where not internal and schema_name not in ?"
    columns = "select column_name, comment from duckdb_columns() where schema_name = ? and table_name = ?"
    for schema, name, comment in connection.execute(views, [list(_NOT_PUBLISHED)]).fetchall():
        place, view = _quoted(schema), _quoted(name)
        comments = {f"table {place}.{view}": comment}
        for column, text in connection.execute(columns, [schema, name]).fetchall():
            comments[f"column {place}.{view}.{_quoted(column)}"] = text
        connection.execute(f'create table {place}."$rows" as from {place}.{view}; drop view {place}.{view}')
        connection.execute(f'alter table {place}."$rows" rename to {view}')
        for target, text in comments.items():
            connection.execute(f"comment on {target} is {duckdb.ConstantExpression(text)}")


def _quoted(name: str) -> str:
    return name if name.isidentifier() and "_" in name else '"' + name.replace('"', '""') + '"'
