"""A part keeps each vector as one string of bytes, which Parquet writes several times faster than a list of floats."""

import numpy as np
import pyarrow as pa

_COLUMN, _FLOATS, _FLOAT_BYTES = "vector", pa.list_(pa.float32()), 4


def packed(rows: pa.Table) -> pa.Table:
    """Returns the rows with their vectors as bytes, if they have vectors. No value is copied."""
    if not _has_vectors(rows, _FLOATS):
        return rows
    return _with_vectors(rows, pa.chunked_array(map(_as_bytes, rows[_COLUMN].chunks), pa.large_binary()))


def unpacked(rows: pa.Table) -> pa.Table:
    """Undoes `packed`."""
    if not _has_vectors(rows, pa.large_binary()):
        return rows
    return _with_vectors(rows, pa.chunked_array(map(_as_floats, rows[_COLUMN].chunks), _FLOATS))


def _as_bytes(lists: pa.ListArray) -> pa.Array:
    offsets = lists.offsets.to_numpy().astype(np.int64)
    buffers = pa.py_buffer((offsets - offsets[0]) * _FLOAT_BYTES), pa.py_buffer(lists.flatten().to_numpy())
    return pa.Array.from_buffers(pa.large_binary(), len(lists), [None, *buffers])


def _as_floats(strings: pa.Array) -> pa.ListArray:
    _, ends, data = strings.buffers()
    offsets = np.frombuffer(ends, np.int64)[strings.offset :][: len(strings) + 1] // _FLOAT_BYTES
    values = np.frombuffer(data, np.float32, offsets[-1])[offsets[0] :]
    return pa.ListArray.from_arrays(pa.array(offsets - offsets[0], pa.int32()), values)


def _has_vectors(rows: pa.Table, kind: pa.DataType) -> bool:
    return _COLUMN in rows.column_names and rows[_COLUMN].type == kind


def _with_vectors(rows: pa.Table, vectors: pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.column_names.index(_COLUMN), _COLUMN, vectors)
