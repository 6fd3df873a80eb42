"""Reading the warehouse."""

import math
import re
from collections import defaultdict
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Row


def arrow(connection: DuckDBPyConnection, query: str) -> pa.Table:
    return connection.sql(query).to_arrow_table()


def rows(connection: DuckDBPyConnection, query: str) -> list[Row]:
    """Models come in natural order, and each model's rows in the query's."""
    found = arrow(connection, query).to_pylist()
    return sorted(found, key=lambda row: natural_order(row.get("model") or ""))


def natural_order(name: str) -> list[Any]:
    """7b before 13b."""
    parts = re.split(r"([0-9]{1,9})", name.casefold())
    return [[int(part) if index % 2 else part for index, part in enumerate(parts)], name]


def grouped(found: list[Row], *columns: str) -> dict[Any, list[Row]]:
    """By one column's value, or by the tuple of several."""
    groups = defaultdict(list)
    for row in found:
        key = tuple(row[column] for column in columns)
        groups[key if len(key) > 1 else key[0]].append(row)
    return dict(groups)


def thinned(connection: DuckDBPyConnection, query: str, max_rows: int) -> tuple[str, str]:
    """The query cut to evenly spaced layers, about `max_rows` in all, and the sentence that says so."""
    ((count,),) = connection.sql(f"select count(*) from ({query})").fetchall()
    stride = math.ceil(count / max_rows)
    if stride <= 1:
        return f"({query})", ""
    last = f"select model, max(layer) as last_layer from ({query}) group by model"
    kept = f"({query}) join ({last}) using (model) where layer % {stride} = 0 or layer = last_layer"
    note = f" To keep this file small, only one layer in {stride} and the last are shown; the warehouse has them all."
    return f"(select * exclude (last_layer) from {kept})", note
