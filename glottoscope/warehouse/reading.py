"""`read_table`, which gives a notebook the published tables and the rows behind them."""

from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.published import Partition, published_partitions
from glottoscope.workspace.database import connect
from glottoscope.workspace.layout import Workspace

if TYPE_CHECKING:
    import pandas as pd


def read_table(name: str, workspace: str | Path = "results", model: str | None = None) -> "pd.DataFrame":
    """Returns a result table, such as "fidelity_by_model", or the rows behind the results, such as "embeddings".

    `model` keeps only that model's rows.
    """
    own = Workspace.at(workspace)
    with connect(own) as connection:
        tables = [table for (table,) in connection.sql("show tables").fetchall()]
        stored = published_partitions(connection)
        models = [found for (found,) in connection.sql("select distinct model from analyses order by all").fetchall()]
        if model is not None and model not in models:
            raise GlottoscopeError(f"The warehouse has no model {model!r}. Its models are {', '.join(models)}.")
        if name in tables:
            rows = connection.table(name)
            if model is not None and "model" not in rows.columns:
                raise GlottoscopeError(f"The table {name} has no column `model`. Read it whole.")
            is_own = duckdb.ColumnExpression("model") == duckdb.ConstantExpression(model)
            return (rows if model is None else rows.filter(is_own)).df()
    assets = sorted({partition.asset for partition in stored})
    if name not in assets:
        raise GlottoscopeError(f"The warehouse has no table {name!r}. Its tables are {', '.join([*tables, *assets])}.")
    wanted = [partition for partition in stored if partition.asset == name and model in (None, partition.model)]
    if not wanted:
        raise GlottoscopeError(f"The warehouse has no {name} of {model}. The table `analyses` says why.")
    return _read_partitions(own, wanted)


def _read_partitions(workspace: Workspace, partitions: list[Partition]) -> "pd.DataFrame":
    """Reads only the files that the warehouse was built from, so that rows and results agree."""
    import pyarrow as pa

    from glottoscope.planning.migration import stamp_of_any_format
    from glottoscope.workspace.results import is_emptied
    from glottoscope.workspace.store import read_parquet

    tables = []
    for asset, model, fingerprint, created_at in partitions:
        path = workspace.partition(asset, model)
        stamp = stamp_of_any_format(path)
        if stamp is None or (stamp.fingerprint, stamp.created_at) != (fingerprint, created_at):
            raise GlottoscopeError(
                f"{path} is gone, or has changed since the warehouse was built. Run the study again."
            )
        if is_emptied(stamp):
            raise GlottoscopeError(
                f"The {asset} of {model} were deleted, as `keep_vectors: false` asks. Remove that, and run again."
            )
        tables.append(read_parquet(path).add_column(0, "model", pa.repeat(model, stamp.n_rows)))
    return pa.concat_tables(tables).to_pandas()
