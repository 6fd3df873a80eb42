"""A draft's views are published as tables, with their descriptions."""

from contextlib import chdir

import duckdb

from glottoscope.workspace.layout import Workspace
from orchestration.build.draft import publish


def test_views_of_parts_and_of_each_other_become_tables_in_their_own_schemas(tmp_path):
    workspace = Workspace.at(tmp_path / "it's here").create()
    duckdb.sql("select 7 as n").write_parquet(str(workspace.draft.with_name("part.parquet")))
    with chdir(workspace.draft.parent), duckdb.connect(workspace.draft) as draft:
        draft.execute(
            """create schema raw; create schema main_own;
            create view a as from 'part.parquet';
            comment on view a is 'It''s a view.'; comment on column a.n is 'Seven.';
            create view main_own."b c" as from a; create table main_own.d as from a"""
        )
    publish(workspace, workspace.root / "tmp")
    with duckdb.connect(workspace.warehouse, read_only=True) as warehouse:
        tables = warehouse.sql("select schema_name, table_name, comment from duckdb_tables() order by all").fetchall()
        assert tables == [("main", "a", "It's a view."), ("main_own", "b c", None), ("main_own", "d", None)]
        assert warehouse.sql('from main_own."b c"').fetchall() == [(7,)]
        assert warehouse.sql("select comment from duckdb_columns() where table_name = 'a'").fetchall() == [("Seven.",)]
