"""Opens the published warehouse, to read only."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.layout import Workspace


@contextmanager
def connect(workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    if not workspace.warehouse.exists():
        raise GlottoscopeError(
            f"There is no warehouse in {workspace.root}. Build one with `glottoscope run`, or give its --workspace."
        )
    try:
        with duckdb.connect(workspace.warehouse_to_open(), read_only=True) as connection:
            yield connection
    except duckdb.Error as error:
        advice = " Close it there, or open it read-only." if "Conflicting lock" in str(error) else ""
        raise GlottoscopeError(f"{workspace.warehouse}: {error}{advice}") from None
