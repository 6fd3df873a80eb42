"""Most large tables of the draft are views of parts: one Parquet file for each model, kept from build to build.

A part is computed from its own model's rows alone. Its file is named by a digest of those rows, of the tables that all
models share and of the code, and by the SHA-256 of its own bytes. So a part that is stale or damaged is never found.
All paths are relative to the draft's folder, which is where dbt runs.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from glottoscope.errors import GlottoscopeError
from glottoscope.warehouse.table_rows import PARTS, File, Rows, TableRows, bytes_digest, create_view, literal, rows_of
from glottoscope.workspace.code import code_inputs, our_modules_in
from glottoscope.workspace.digests import digest

if TYPE_CHECKING:
    import pyarrow as pa

_LIBRARIES = ("duckdb", "numpy", "pandas", "pyarrow", "scipy")
_EMPTY = ".empty"  # the suffix of a part without rows
Queries = Mapping[str, str]  # for each input, the query that gives the rows to be read
_Read = Mapping[str, Sequence[Rows]]


class Table(NamedTuple):
    name: str  # in full and in quotes, as dbt writes it; so are the other names
    code: str
    compute: Callable[[DuckDBPyConnection, Queries], "DuckDBPyRelation | pa.Table"]
    inputs: Sequence[str]
    beside: tuple[str, str] | None = None  # the input and column that name the other models whose rows a model sees


def build_by_model(connection: DuckDBPyConnection, table: Table, build: str) -> None:
    """Makes the parts that are missing, deletes those that are no longer needed, and creates the view.

    `build` identifies a run of dbt, during which a table that has been read does not change.
    """
    inputs = {name: rows_of(connection, name, build) for name in table.inputs}
    folder = Path(PARTS, table.name.split('"')[-2])
    folder.mkdir(parents=True, exist_ok=True)
    stored = {path.name.partition("-")[0]: path for path in folder.iterdir()}
    recipe = digest([_code(table.code), {name: own.columns for name, own in inputs.items()}])

    parts = {}
    for model, read in _read_by_model(connection, table, inputs).items():
        key = _key(recipe, model, read)
        if key in stored and stored[key].stem == f"{key}-{bytes_digest(stored[key])}":
            parts[model] = stored[key]
            continue
        draft = folder / f"{key}.draft"
        has_rows = _write(connection, _compute(connection, table, read), draft)
        if _key(recipe, model, read) != key:
            raise GlottoscopeError(f"The results of {model} changed during the build. Run again.")
        parts[model] = draft.replace(folder / f"{key}-{bytes_digest(draft)}{'.parquet' if has_rows else _EMPTY}")
    for path in set(folder.iterdir()) - set(parts.values()):
        path.unlink()

    # An empty part is left out of the view, so that the tables downstream need no part for its model.
    files = [File(model, path.as_posix(), _select([path])) for model, path in parts.items() if path.suffix != _EMPTY]
    if files:
        query = _select(Path(file.path) for file in files)
    else:
        rows = _compute(connection, table, dict.fromkeys(inputs, ()))
        query = "select " + ", ".join(f'null::{kind} as "{name}"' for name, kind in _types(rows)) + " where false"
    connection.begin()
    create_view(connection, table.name, query, files)
    connection.commit()


def run_sql(connection: DuckDBPyConnection, sql: str, queries: Queries) -> DuckDBPyRelation:
    """Returns the rows of `sql`, with each of its inputs replaced by a query."""
    return connection.sql(re.sub("|".join(map(re.escape, queries)), lambda name: f"({queries[name[0]]})", sql))


def _read_by_model(connection: DuckDBPyConnection, table: Table, inputs: Mapping[str, TableRows]) -> dict[str, _Read]:
    """Returns the rows that each model's part is computed from, in the order of the models' names."""
    others, (pairing, column) = defaultdict(list), table.beside or (None, None)
    if pairing:
        pairs = f"select distinct model, {column} from {pairing} where model != {column} order by all"
        for model, other in connection.sql(pairs).fetchall():
            others[model].append(other)

    def read(name: str, model: str) -> list[Rows]:
        seen = [None, model, *(() if name == pairing else others[model])]
        return [rows for owner in seen if (rows := inputs[name].by_model.get(owner))]

    models = {model for own in inputs.values() for model in own.by_model if model is not None}
    return {model: {name: read(name, model) for name in inputs} for model in sorted(models)}


def _key(recipe: str, model: str, read: _Read) -> str:
    inputs = {name: [(own.model, own.digest()) for own in rows] for name, rows in read.items()}
    return digest([recipe, model, inputs])[:32]


def _code(source: str) -> list[object]:
    """Returns all that the rows depend on besides the inputs: the source, what it imports, and the libraries."""
    return [source, code_inputs(__name__, *sorted(our_modules_in(source))), _versions()]


@cache
def _versions() -> list[str]:
    return [version(name) for name in _LIBRARIES]


def _compute(connection: DuckDBPyConnection, table: Table, read: _Read) -> DuckDBPyRelation:
    queries = {
        name: " union all ".join(own.query for own in rows) or f"from {name} where false" for name, rows in read.items()
    }
    rows = table.compute(connection, queries)
    return rows if isinstance(rows, DuckDBPyRelation) else connection.from_arrow(rows)


def _write(connection: DuckDBPyConnection, rows: DuckDBPyRelation, path: Path) -> bool:
    """Writes the file, and says whether it has any rows."""
    rows.write_parquet(str(path))
    written = connection.sql(_select([path]))
    if changed := set(_types(rows)) - set(_types(written)):
        raise GlottoscopeError(f"Parquet does not keep the types of {sorted(changed)}. Cast these columns.")
    return bool(written.select("1").limit(1).fetchall())


def _types(rows: DuckDBPyRelation) -> list[tuple[str, str]]:
    return list(zip(rows.columns, map(str, rows.types), strict=True))


def _select(paths: Iterable[Path]) -> str:
    return f"from read_parquet([{', '.join(literal(path.as_posix()) for path in paths)}])"
