"""The failures and the metadata that assets give to Dagster."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import pyarrow as pa
import pyarrow.parquet as pq
from tabulate import tabulate

from glottoscope.columns import description
from glottoscope.errors import GlottoscopeError, describe_os_error
from glottoscope.workspace.store import Stamp

PREVIEW_ROWS = 5


@contextmanager
def clear_failures() -> Iterator[None]:
    """A fault that the user can mend becomes the step's own failure message."""
    try:
        yield
    except GlottoscopeError as error:
        raise dg.Failure(str(error), allow_retries=False) from error
    except OSError as error:
        raise dg.Failure(describe_os_error(error), allow_retries=False) from error


def column_schema(schema: pa.Schema) -> dict[str, dg.TableSchema]:
    columns = [dg.TableColumn(field.name, str(field.type), description(field)) for field in schema]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def code_block(text: str) -> dg.MetadataValue:
    """Returns indented Markdown, so that a user's or a model's text is shown and not rendered."""
    return dg.MetadataValue.md("\n".join(f"    {line}" for line in text.strip("\n").splitlines()))


def preview(rows: list[dict[str, Any]]) -> dg.MetadataValue:
    cells = [{name: " ".join(str(value)[:200].split())[:60] for name, value in row.items()} for row in rows]
    return code_block(tabulate(cells, headers="keys", disable_numparse=True) if rows else "no rows")


def describe_file(path: Path, stamp: Stamp) -> dict[str, Any]:
    with pq.ParquetFile(path) as file:
        # The file decides, since its vectors can have been deleted after the stamp was read.
        first = next(file.iter_batches(PREVIEW_ROWS, row_groups=[0])).to_pylist() if file.metadata.num_rows else []
    return {
        "dagster/row_count": stamp.n_rows,
        "path": dg.MetadataValue.path(path),
        "made_at": stamp.created_at,
        "seconds": stamp.seconds,
        "left_out": stamp.left_out,
        "preview": preview(first),
    }
