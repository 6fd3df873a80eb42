"""Read-only access to the published warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.layout import Workspace

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def connect(workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    if not workspace.warehouse.exists():
        raise GlottoscopeError(
            f"There is no warehouse in {workspace.root}. Build one with `glottoscope run`, or give its --workspace."
        )
    try:
        with duckdb.connect(workspace.warehouse, read_only=True) as connection:
            yield connection
    except duckdb.Error as error:
        advice = " Close it there, or open it read-only." if "Conflicting lock" in str(error) else ""
        raise GlottoscopeError(f"{workspace.warehouse}: {error}{advice}") from None


def read_table(name: str, workspace: str | Path = "results") -> "pd.DataFrame":
    """One whole result table, such as "fidelity_by_model"."""
    with connect(Workspace.at(workspace)) as connection:
        tables = [table for (table,) in connection.sql("show tables").fetchall()]
        if name not in tables:
            raise GlottoscopeError(f"The warehouse has no table {name!r}. Its tables are {', '.join(tables)}.")
        return connection.table(name).df()
