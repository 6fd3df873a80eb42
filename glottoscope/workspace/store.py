"""Parquet files that carry their own stamp and checksum, so that data and fingerprint change in one rename."""

import json
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distributions
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from glottoscope.notes import Notes
from glottoscope.workspace.checksums import ROOM, is_intact, seal
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import FORMAT_VERSION, Workspace, move_into_place, refuse_newer

_KEY = b"glottoscope"
_LIBRARIES = ("glottoscope", "torch", "transformers", "tokenizers", "numpy", "pycld2", "langcodes")


@dataclass(frozen=True)
class Stamp:
    format_version: int  # in which the rows were made
    fingerprint: str  # the digest of `inputs`, as they were first written
    inputs: dict[str, Any]  # all that the rows depend on
    n_rows: int
    seconds: float
    created_at: str
    versions: dict[str, str]
    left_out: dict[str, int]
    details: dict[str, Any]
    kept_id: str | None = None  # a stamp that is rewritten keeps its id, by which other stamps refer to it

    @property
    def id(self) -> str:
        """The id names this very file. One made again can differ with the same inputs, as a server's answers do."""
        return self.kept_id or digest({name: value for name, value in vars(self).items() if name != "kept_id"})


def stamp_in(metadata: pq.FileMetaData) -> Stamp | None:
    try:
        stamp = Stamp(**json.loads(metadata.metadata[_KEY]))
    except (KeyError, TypeError, ValueError):
        return None
    return stamp if isinstance(stamp.inputs, dict) and isinstance(stamp.details, dict) else None


def peek_stamp(path: Path) -> Stamp | None:
    """Reads the footer alone, so the file may still be damaged."""
    try:
        return stamp_in(pq.read_metadata(path))
    except PermissionError:
        raise
    except (OSError, ValueError, pa.ArrowException):
        return None


def read_stamp(path: Path, workspace: Workspace | None = None) -> Stamp | None:
    """Returns None if the file is missing, damaged or not ours."""
    try:
        if (stamp := peek_stamp(path)) is None or not is_intact(path, workspace):
            return None
        refuse_newer(stamp.format_version, path)
        return stamp
    except FileNotFoundError:
        return None


def open_parquet(path: Path) -> pq.ParquetFile:
    # Not pq.read_table, which would add the folder's `model=` as a column.
    return pq.ParquetFile(path, page_checksum_verification=True)


def read_parquet(path: Path) -> pa.Table:
    with open_parquet(path) as file:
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
    start = time.perf_counter()

    def stamp(n_rows: int) -> Stamp:
        return Stamp(
            format_version=FORMAT_VERSION,
            fingerprint=digest(inputs),
            inputs=inputs,
            n_rows=n_rows,
            seconds=round(time.perf_counter() - start, 3),
            created_at=datetime.now(UTC).isoformat(timespec="seconds"),
            versions=_versions(),
            left_out=dict(notes.left_out),
            details=notes.details,
        )

    if target.exists() and read_stamp(target) is None:
        logging.getLogger(__name__).warning("%s is damaged, and is made again", target)
    return write_stamped(target, scratch, schema, tables, stamp)


def write_stamped(
    target: Path, scratch: Path, schema: pa.Schema, tables: Iterable[pa.Table], stamp_for: Callable[[int], Stamp]
) -> Stamp:
    """Writes the file whole or not at all. `stamp_for` is given the number of rows."""
    n_rows, draft = 0, scratch / f"{target.name}.draft"
    # Vectors neither repeat nor compress, and trying is most of the cost of writing them.
    plain = [f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name for field in schema]
    packed = [name for name in plain if name not in ("vector", "vector.list.element")]
    options = {"use_dictionary": packed, "write_statistics": packed, "compression": dict.fromkeys(packed, "zstd")}
    with pq.ParquetWriter(draft, schema, write_page_checksum=True, **options) as writer:
        for table in tables:
            if len(table):
                writer.write_table(table.select(schema.names).cast(schema))
                n_rows += len(table)
        text = json.dumps(asdict(stamp_for(n_rows)))
        writer.add_key_value_metadata({_KEY: text} | ROOM)
    seal(draft)
    move_into_place(draft, target)
    return Stamp(**json.loads(text))


@cache
def _versions() -> dict[str, str]:
    """Returns the versions of the libraries that are installed. A bare GPU machine lacks some."""
    return {name: found.version for name in _LIBRARIES for found in islice(distributions(name=name), 1)}
