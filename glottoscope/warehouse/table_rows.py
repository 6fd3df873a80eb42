"""The rows of a table of the draft are told apart by model here, each model's with a digest of their content.

A view of files is known by the files' bytes, which is much faster than reading its rows.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

PARTS = "parts"  # the folder beside the draft, and the draft's schema that lists the files behind its views
# A sum of the rows' MD5s does not depend on their order. Each is cut to 96 bits, so that the sum cannot overflow.
_ROWS_DIGEST = "sum(cast(md5_number(to_json(struct_pack(*columns(*)))) >> 32 as hugeint))::varchar"


class File(NamedTuple):
    """One of the files behind a view."""

    model: str | None  # None if all models share it
    path: str
    query: str


class Rows(NamedTuple):
    model: str | None
    query: str
    digest: Callable[[], str]


class TableRows(NamedTuple):
    columns: list[tuple[str, str]]
    by_model: dict[str | None, Rows]  # a table without the column `model` has all its rows under None


_FETCHED: dict[tuple[str, str], list[Any]] = {}


def create_list_of_files(connection: DuckDBPyConnection) -> None:
    connection.execute(
        f"create schema if not exists {PARTS};"
        f"create table if not exists {PARTS}.files (place varchar, model varchar, path varchar, query varchar)"
    )


def create_view(connection: DuckDBPyConnection, name: str, query: str, files: Sequence[File]) -> None:
    """Creates the view, and records the files that hold all its rows."""
    values = ", ".join(f"({', '.join(map(literal, (_place(name), *file)))})" for file in files)
    connection.execute(
        f"create view {name} as {query};"
        f"delete from {PARTS}.files where place = {literal(_place(name))};"
        + (f"insert into {PARTS}.files values {values}" if files else "")
    )


def rows_of(connection: DuckDBPyConnection, name: str, build: str) -> TableRows:
    """Returns the table's rows by model. `build` identifies a run of dbt, in which a table is looked at only once."""

    def fetch(query: str) -> list[Any]:
        if (build, query) not in _FETCHED:
            _FETCHED[build, query] = connection.sql(query).fetchall()
        return _FETCHED[build, query]

    columns = [(column, kind) for column, kind, *_ in fetch(f"describe {name}")]
    # A draft can outlive a change that turns one of these views into a table.
    is_view = "place in (select schema_name || '.' || view_name from duckdb_views())"
    if files := fetch(
        f"select model, path, query from {PARTS}.files where place = {literal(_place(name))} and {is_view}"
    ):
        rows = [Rows(model, query, partial(bytes_digest, Path(path))) for model, path, query in files]
    elif "model" in dict(columns):
        digests = fetch(f"select model, {_ROWS_DIGEST} from {name} where model is not null group by model")
        rows = [Rows(model, f"from {name} where model = {literal(model)}", partial(str, own)) for model, own in digests]
    else:
        rows = [Rows(None, f"from {name}", lambda: str(fetch(f"select {_ROWS_DIGEST} from {name}")))]
    return TableRows(columns, {own.model: own for own in rows})


def bytes_digest(path: Path) -> str:
    """Returns half of the file's SHA-256. The file is read again only if it has been written to."""
    status = path.stat()
    return _bytes_digest(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _bytes_digest(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def literal(text: str | None) -> str:
    return "null" if text is None else "'" + text.replace("'", "''") + "'"


def _place(name: str) -> str:
    """Returns schema.table for any way of writing one of our tables' names."""
    return ".".join(name.replace('"', "").split(".")[-2:])
