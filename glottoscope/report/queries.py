"""Reading the warehouse."""

import math
from collections.abc import Sequence
from textwrap import dedent
from typing import Any

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Result
from glottoscope.report.shown import of_shown
from glottoscope.warehouse.rows import Row, by_model, natural_order, once, rows


def run(connection: DuckDBPyConnection, query: str) -> Result:
    return Result(dedent(query).strip(), connection.sql(query).to_arrow_table())


def run_shown(connection: DuckDBPyConnection, query: str, columns: Sequence[str] = ("model",)) -> Result:
    """Runs a query for a chart, which has only the models that the page shows."""
    return run(connection, of_shown(dedent(query).strip(), columns))


def rows_of(result: Result) -> list[Row]:
    return by_model(result.table)


def distinct(result: Result, column: str) -> list[Any]:
    """Returns the distinct values of a column, in natural order."""
    return sorted(result.table[column].unique().drop_null().to_pylist(), key=lambda value: natural_order(str(value)))


def thinned(connection: DuckDBPyConnection, query: str, max_rows: int) -> tuple[str, str]:
    """Returns the query cut to the shown models and evenly spaced layers, about `max_rows` rows, and a note of it."""
    query = of_shown(query)
    ((count,),) = connection.sql(f"select count(*) from ({query})").fetchall()
    stride = math.ceil(count / max_rows)
    if stride <= 1:
        return f"({query})", ""
    last = f"select model, max(layer) as last_layer from ({query}) group by model"
    kept = f"({query}) join ({last}) using (model) where layer % {stride} = 0 or layer = last_layer"
    note = f" To keep this file small, only one layer in {stride} and the last are shown; the warehouse has them all."
    return f"(select * exclude (last_layer) from {kept})", note


@once
def untrained_models(connection: DuckDBPyConnection) -> set[str]:
    return {row["model"] for row in rows(connection, "select model from models where is_untrained")}
