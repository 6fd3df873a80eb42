"""Joining, grouping and cutting Arrow tables so that their rows keep their order."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

CHUNK_BYTES = 48 * 1024**2


def look_up(rows: pa.Table, other: pa.Table, keys: Iterable[str], column: str, how: str) -> pa.Table:
    """Joins the tables on `keys`, and returns each match's number in `rows` as `row`, with `column`, in that order."""
    keys = list(keys)
    numbered = rows.select(keys).append_column("row", [np.arange(len(rows))])
    joined = numbered.join(other.select([*keys, column]), keys, join_type=how, use_threads=False)
    return joined.sort_by([("row", "ascending"), (column, "ascending")])


def distinct_rows(rows: pa.Table) -> pa.Table:
    return rows.group_by(rows.column_names, use_threads=False).aggregate([])


def split_by(rows: pa.Table, columns: tuple[str, ...]) -> Iterator[pa.Table]:
    if not columns:
        yield rows
        return
    numbered = rows.select(columns).append_column("row", [np.arange(len(rows))])
    for numbers in numbered.group_by(columns, use_threads=False).aggregate([("row", "list")])["row_list"]:
        yield rows.take(numbers.values)


def in_chunks(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Joins small tables into ones that are few enough to be quick, and small enough that memory stays flat."""
    waiting, size = [], 0
    for table in tables:
        waiting.append(table)
        if (size := size + table.nbytes) >= CHUNK_BYTES:
            yield pa.concat_tables(waiting).combine_chunks()
            waiting, size = [], 0
    if size:
        yield pa.concat_tables(waiting).combine_chunks()
