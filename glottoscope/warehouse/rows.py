"""The rows of a query as dicts, for the terminal's and the report's sentences."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

import pyarrow as pa
from duckdb import DuckDBPyConnection

Row = dict[str, Any]
Found = TypeVar("Found")
_KEPT: ContextVar[dict[object, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def one_reading() -> Iterator[None]:
    """Lets the functions marked `once` keep their results. The warehouse must not change meanwhile."""
    token = _KEPT.set({})
    try:
        yield
    finally:
        _KEPT.reset(token)


def once(read: Callable[[DuckDBPyConnection], Found]) -> Callable[[DuckDBPyConnection], Found]:
    """Marks a function of the warehouse that many sentences need, so that `one_reading` calls it only once."""

    @wraps(read)
    def reuse(connection: DuckDBPyConnection) -> Found:
        if (kept := _KEPT.get()) is None:
            return read(connection)
        if read not in kept:
            kept[read] = read(connection)
        found: Found = kept[read]
        return found

    return reuse


def rows(connection: DuckDBPyConnection, query: str) -> list[Row]:
    return by_model(connection.sql(query).to_arrow_table())


def by_model(table: pa.Table) -> list[Row]:
    """Returns the rows with their models in natural order. Each model's rows keep the table's order."""
    found = table.to_pylist()
    ranks = {name: natural_order(name or "") for name in {row.get("model") for row in found}}
    return sorted(found, key=lambda row: ranks[row.get("model")])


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


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
