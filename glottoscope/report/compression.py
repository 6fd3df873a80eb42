"""Tables small enough to put in a page. `unpack` in templates/packing.js is the other half."""

import base64
import zlib
from typing import Any

import numpy as np
import pyarrow as pa

# With this many decimals, a label that rounds a second time still agrees with the tables.
_DECIMALS = 6


def pack(table: pa.Table, decimals: dict[str, int], is_deflated: bool) -> dict[str, Any]:
    columns = {}
    for name in table.column_names:
        header, planes = _pack_column(table[name], decimals.get(name, _DECIMALS))
        columns[name] = header | {"bytes": deflated(planes) if is_deflated else base64.b64encode(planes).decode()}
    return {"length": table.num_rows, "isDeflated": is_deflated, "columns": columns}


def deflated(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, level=2)).decode()


def _pack_column(column: pa.ChunkedArray, decimals: int) -> tuple[dict[str, Any], bytes]:
    """Packs a column as codes: 0 is null, and c is `values[c - 1]` for text or (c + offset) / scale for a number."""
    header: dict[str, Any]
    if pa.types.is_string(column.type) or pa.types.is_boolean(column.type):
        encoded = column.dictionary_encode().combine_chunks()
        codes = encoded.indices.fill_null(-1).to_numpy() + 1
        header = {"values": encoded.dictionary.to_pylist()}
    else:
        scale = 1 if pa.types.is_integer(column.type) else 10**decimals
        steps = np.rint(column.cast(pa.float64()).to_numpy() * scale)
        is_known = np.isfinite(steps)
        offset = int(steps[is_known].min()) - 1 if is_known.any() else 0
        codes = np.where(is_known, steps - offset, 0)
        header = {"scale": scale, "offset": offset}
    width = np.min_scalar_type(int(codes.max(initial=0))).itemsize
    # The codes' lowest bytes come first, then their second bytes, because like bytes side by side compress better.
    return header, codes.astype(f"<u{width}").view(np.uint8).reshape(-1, width).T.tobytes()
