"""The schema `raw`, which the dbt project reads: the current partitions, the corpora, and the lookups."""

import glob
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from glottoscope import columns
from glottoscope.corpora.formats import FORMATS
from glottoscope.planning.analyses import ANALYSES, STEPS
from glottoscope.planning.plan import Plan
from glottoscope.steps.declaration import Given, Lookup, Stamps
from glottoscope.warehouse import language_lookups, record_lookups
from glottoscope.warehouse.table_rows import File, create_list_of_files, create_view, literal

_LOOKUPS = (*(lookup for analysis in ANALYSES for lookup in analysis.lookups), *language_lookups.LOOKUPS)


class RawTable(NamedTuple):
    name: str
    description: str
    schema: pa.Schema
    asset: str  # its place in the lineage


def with_model(schema: pa.Schema) -> pa.Schema:
    """Adds the column `model`, which is read from a partition's folder and is not stored in its file."""
    return schema.append(columns.schema(model=columns.MODEL).field(0))


def raw_tables() -> Iterator[RawTable]:
    yield from (RawTable(name, step.description, with_model(step.schema), name) for name, step in STEPS.items())
    yield from (RawTable(key, own.description, own.schema, key) for key, own in FORMATS.items())
    for lookups in (_LOOKUPS, record_lookups.LOOKUPS):
        yield from (RawTable(own.name, own.description, own.schema, own.asset) for own in lookups)


def write_raw(plan: Plan, database: Path) -> None:
    workspace = plan.project.workspace
    with duckdb.connect(database) as connection:
        connection.execute("begin; drop schema if exists raw cascade; create schema raw")
        create_list_of_files(connection)
        for name, step in STEPS.items():
            paths = {model: workspace.partition(name, model) for asset, model in plan.partitions if asset == name}
            if paths:
                files = [File(model, str(path), select_partitions([path])) for model, path in paths.items()]
                create_view(connection, f"raw.{name}", select_partitions(list(paths.values())), files)
            else:
                _add_table(connection, name, with_model(step.schema).empty_table())
        for key, own in FORMATS.items():
            if key in plan.project.corpora:
                query = f"from read_parquet({_path(workspace.corpus(key))}, hive_partitioning = false)"
                create_view(connection, f"raw.{key}", query, [File(None, str(workspace.corpus(key)), query)])
            else:
                _add_table(connection, key, own.schema.empty_table())
        _add_lookups(connection, _LOOKUPS, Stamps(plan.partitions, plan.corpora))
        _add_lookups(connection, record_lookups.LOOKUPS, plan)
        connection.commit()


def _add_lookups(connection: duckdb.DuckDBPyConnection, lookups: Iterable[Lookup[Given]], given: Given) -> None:
    for lookup in lookups:
        rows = lookup.rows(given, connection)
        table = pa.Table.from_pylist(rows, lookup.schema) if isinstance(rows, list) else rows
        _add_table(connection, lookup.name, table.select(lookup.schema.names).cast(lookup.schema))


def _add_table(connection: duckdb.DuckDBPyConnection, name: str, rows: pa.Table) -> None:
    connection.from_arrow(rows).to_table(f"raw.{name}")


def select_partitions(files: list[Path]) -> str:
    return (
        "select * exclude (filename), substr(parse_path(filename)[-2], length('model=') + 1) as model "
        f"from read_parquet([{', '.join(map(_path, files))}], hive_partitioning = false, filename = true)"
    )


def _path(file: Path) -> str:
    """Returns the path as SQL text, with *, ? and [ in brackets so that DuckDB does not read them as a pattern."""
    return literal(glob.escape(str(file)))
