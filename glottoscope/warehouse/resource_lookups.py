"""This lookup gives SQL the amount of text in each language: the study's own `resources`, or else FineWeb-2's."""

from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.columns import TEXT, Column, schema
from glottoscope.corpora.resources import RESOURCES, read_resources
from glottoscope.notes import Notes
from glottoscope.steps.declaration import Lookup, Stamps

FINEWEB2 = Path(__file__).with_name("fineweb2.csv")  # made by write_fineweb2.py


def _amounts(stamps: Stamps, connection: DuckDBPyConnection) -> pa.Table:
    is_own = "resources" in stamps.corpora
    rows = connection.table("raw.resources").to_arrow_table() if is_own else read_resources(FINEWEB2, Notes())
    return rows.append_column("source", pa.repeat("own" if is_own else "fineweb2", len(rows)))


AMOUNTS = Lookup(
    "amounts",
    "The amount of text in each language: the study's `resources`, or else the documents of FineWeb-2.",
    RESOURCES.append(schema(source=Column(TEXT, "`own` or `fineweb2`.")).field(0)),
    _amounts,
    asset="resources",
)
