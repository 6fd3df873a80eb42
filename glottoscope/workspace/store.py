"""Parquet files that carry their own stamp, so that data and fingerprint are replaced in one rename."""

import json
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from glottoscope.notes import Notes
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import FORMAT_VERSION, move_into_place, refuse_newer

_KEY = b"glottoscope"
_LIBRARIES = ("glottoscope", "torch", "transformers", "tokenizers", "numpy", "pycld2", "langcodes")


@dataclass(frozen=True)
class Stamp:
    format_version: int
    fingerprint: str  # the digest of `inputs`
    inputs: dict[str, Any]  # all that the rows depend on
    n_rows: int
    seconds: float
    created_at: str
    versions: dict[str, str]
    left_out: dict[str, int]
    details: dict[str, Any]


def read_stamp(path: Path) -> Stamp | None:
    """None if the file is missing, damaged or not ours."""
    try:
        values = json.loads(pq.read_metadata(path).metadata[_KEY])
    except (FileNotFoundError, pa.ArrowException, KeyError, TypeError):
        return None
    refuse_newer(values["format_version"], path)
    return Stamp(**values)


def read_parquet(path: Path) -> pa.Table:
    # Not pq.read_table, which would add the folder's `model=` as a column.
    with pq.ParquetFile(path) as file:
        return file.read().replace_schema_metadata()


def write_parquet(
    target: Path,
    scratch: Path,
    schema: pa.Schema,
    tables: Iterable[pa.Table],
    inputs: dict[str, Any],
    notes: Notes,
) -> Stamp:
    """Streams `tables` to disk, each as its own row groups. `notes` is read once they are exhausted."""
    start, n_rows, draft = time.perf_counter(), 0, scratch / "draft.parquet"
    # Vectors neither repeat nor compress, and trying is most of the cost of writing them.
    plain = [f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name for field in schema]
    packed = [name for name in plain if name != "vector.list.element"]
    options = {
        "use_dictionary": packed,
        "write_statistics": packed,
        "compression": dict.fromkeys(packed, "zstd"),
    }
    with pq.ParquetWriter(draft, schema, **options) as writer:
        for table in tables:
            if len(table):
                writer.write_table(table.select(schema.names).cast(schema))
                n_rows += len(table)
        stamp = Stamp(
            format_version=FORMAT_VERSION,
            fingerprint=digest(inputs),
            inputs=inputs,
            n_rows=n_rows,
            seconds=round(time.perf_counter() - start, 3),
            created_at=datetime.now(UTC).isoformat(timespec="seconds"),
            versions={name: version(name) for name in _LIBRARIES},
            left_out=dict(notes.left_out),
            details=notes.details,
        )
        writer.add_key_value_metadata({_KEY: json.dumps(asdict(stamp))})
    move_into_place(draft, target)
    return stamp
