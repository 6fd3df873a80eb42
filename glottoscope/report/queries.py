"""Reading the warehouse."""

import math
import re
from collections import defaultdict
from textwrap import dedent
from typing import Any

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Result, Row


def run(connection: DuckDBPyConnection, query: str) -> Result:
    return Result(dedent(query).strip(), connection.sql(query).to_arrow_table())


def rows_of(result: Result) -> list[Row]:
    """Returns the rows with their models in natural order. Each model's rows keep the query's order."""
    found = result.table.to_pylist()
    ranks = {name: natural_order(name or "") for name in {row.get("model") for row in found}}
    return sorted(found, key=lambda row: ranks[row.get("model")])


def rows(connection: DuckDBPyConnection, query: str) -> list[Row]:
    return rows_of(run(connection, query))


def distinct(result: Result, column: str) -> list[Any]:
    """Returns the distinct values of a column, in natural order."""
    return sorted(result.table[column].unique().drop_null().to_pylist(), key=lambda value: natural_order(str(value)))


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def natural_order(name: str) -> list[Any]:
    """Returns a sort key that reads digits as numbers, so that 7b comes before 13b."""
    parts = re.split(r"([0-9]{1,9})", name.casefold())
    return [[int(part) if index % 2 else part for index, part in enumerate(parts)], name]


def grouped(found: list[Row], *columns: str) -> dict[Any, list[Row]]:
    """Groups rows by one column's value, or by the tuple of several."""
    groups = defaultdict(list)
    for row in found:
        key = tuple(row[column] for column in columns)
        groups[key if len(key) > 1 else key[0]].append(row)
    return dict(groups)


def thinned(connection: DuckDBPyConnection, query: str, max_rows: int) -> tuple[str, str]:
    """Returns the query cut to evenly spaced layers, about `max_rows` rows in all, and a sentence that says so."""
    ((count,),) = connection.sql(f"select count(*) from ({query})").fetchall()
    stride = math.ceil(count / max_rows)
    if stride <= 1:
        return f"({query})", ""
    last = f"select model, max(layer) as last_layer from ({query}) group by model"
    kept = f"({query}) join ({last}) using (model) where layer % {stride} = 0 or layer = last_layer"
    note = f" To keep this file small, only one layer in {stride} and the last are shown; the warehouse has them all."
    return f"(select * exclude (last_layer) from {kept})", note
