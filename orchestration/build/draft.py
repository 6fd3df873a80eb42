"""Once dbt has built a draft, its failing rows are kept, or it is published."""

import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from glottoscope.warehouse.dbt_files import OWN_COPY
from glottoscope.warehouse.table_rows import PARTS, literal
from glottoscope.workspace.layout import Workspace, move_into_place

_NOT_PUBLISHED = ("raw", "main_work", PARTS)


def keep_failing_rows(workspace: Workspace, results: dict[str, Any]) -> dict[str, str]:
    """Puts each failed test's rows into the draft's schema `failures`, and returns the queries that show them."""
    queries: dict[str, str] = {}
    if failed := {test: result for test, result in results.items() if result["status"] == "fail"}:
        with _connect(workspace.draft, workspace) as connection:
            connection.execute("create schema failures")
            for test, result in failed.items():
                table = f"failures.{_quoted(test.split('.')[2])}"
                if f"select * from {table}" in queries.values():  # dbt lets two tests have one name
                    table = f"failures.{_quoted(test)}"
                connection.execute(f"create table {table} as from (\n{result['compiled_code']}\n)")
                queries[test] = f"select * from {table}"
    return queries


@contextmanager
def _connect(draft: Path, workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    """Views and tests find their parts, and the files of the study's `sql` folder, by the same paths as in dbt."""
    with chdir(workspace.draft.parent), duckdb.connect(draft, config={"file_search_path": OWN_COPY}) as connection:
        yield connection


def publish(workspace: Workspace, scratch: Path) -> None:
    """Copies the results to a compact file that DuckDB 1.4 and later can open."""
    finished = scratch / "finished.duckdb"
    with _connect(Path(shutil.copy(workspace.draft, scratch)), workspace) as copy:
        copy.execute(f"attach {literal(str(finished))} as finished (storage_version 'v1.4.0')")
        _move_views(copy)
        for schema in _NOT_PUBLISHED:
            copy.execute(f"drop schema if exists {schema} cascade")
        copy.execute("copy from database draft to finished; checkpoint finished")
    # The file is read-only, so that a client cannot leave a write-ahead log, which would not fit the next file.
    finished.chmod(0o444)
    workspace.warehouse.with_name(f"{workspace.warehouse.name}.wal").unlink(missing_ok=True)
    move_into_place(finished, workspace.warehouse)


def _move_views(connection: duckdb.DuckDBPyConnection) -> None:
    """A view reads files or tables that are not published, so it is published as a table."""
    views = "select schema_name, view_name, comment from duckdb_views() where not internal and schema_name not in ?"
    columns = "select schema_name, table_name, column_name, comment from duckdb_columns() where comment is not null"
    found = connection.execute(views, [list(_NOT_PUBLISHED)]).fetchall()
    described = connection.execute(columns).fetchall()
    for schema, name, comment in found:
        view = f"{_quoted(schema)}.{_quoted(name)}"
        comments = [f"comment on table finished.{view} is {literal(comment)}"] + [
            f"comment on column finished.{view}.{_quoted(column)} is {literal(text)}"
            for *place, column, text in described
            if place == [schema, name]
        ]
        connection.execute(f"create schema if not exists finished.{_quoted(schema)}")
        connection.execute(f"create table finished.{view} as from draft.{view}")
        connection.execute(f"begin; {'; '.join(comments)}; commit")
    for schema, name, _ in found:  # only now, since one view may read another
        connection.execute(f"drop view draft.{_quoted(schema)}.{_quoted(name)}")


def _quoted(name: str) -> str:
    return name if name.isidentifier() and "_" in name else '"' + name.replace('"', '""') + '"'
