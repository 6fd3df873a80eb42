"""Tables that are not delimited text: JSON, JSON Lines, Parquet and XLSX. Each becomes rows of text cells."""

import datetime
import gc
import json
import math
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from glottoscope.corpora.json_files import JSON_ENDINGS, json_values
from glottoscope.corpora.sheet_numbers import shown_number
from glottoscope.errors import GlottoscopeError
from glottoscope.text_files import check_size, ending, open_bytes, whole_characters, within_limits

Rows = Iterable[tuple[int, list[str]]]  # each with its number in the file


class Grid(NamedTuple):
    unit: str  # what a row's number counts, for messages: "line", "row", "sheet Answers, row"
    rows: Rows  # the header among them; it is row 0 where the file has no row for it


class Nested(str):
    """This cell is a list or an object, as JSON. Only gold answers and choices can be one."""


class Lost(str):
    """This stands for a cell whose text the file no longer has, and says what the cell is instead."""


def cell_text(value: Any) -> str:
    """Returns a value as a CSV file would have it. A null is an empty cell."""
    if isinstance(value, str):
        return whole_characters(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list | dict):
        return Nested(json.dumps(value, default=str))
    if isinstance(value, bytes):
        return Lost("binary data")
    if isinstance(value, float) and 0 < abs(value) < 1:
        return f"{Decimal(repr(value)):f}"  # not 1e-05
    return str(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows form no cycles, but while many are made, Python's collector would search them again and again."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def python_rows(table: pa.Table, *names: str) -> Iterator[tuple[Any, ...]]:
    """Returns these columns of each row, as a tuple."""
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def arrow_table(rows: Sequence[Mapping[str, Any]], schema: pa.Schema) -> pa.Table:
    """Returns the rows as a table, in little more memory than the table takes.

    Given all rows at once, Arrow would grow its buffers by doubling, and leave a copy in UTF-8 on each Python text.
    """

    def batch(some: Sequence[Mapping[str, Any]]) -> pa.RecordBatch:
        encoded = [{name: own.encode() if isinstance(own, str) else own for name, own in row.items()} for row in some]
        return pa.RecordBatch.from_pylist(encoded, schema)

    return pa.Table.from_batches([batch(rows[start : start + 2000]) for start in range(0, len(rows), 2000)], schema)


def read_grids(path: Path) -> list[Grid] | None:
    """Returns one grid, or one for each sheet; or None for delimited text."""
    if ending(path) in JSON_ENDINGS:
        return [_json_grid(path)]
    if ending(path) == ".parquet":
        return [_parquet_grid(path)]
    if ending(path) in (".xlsx", ".xlsm"):
        return _sheets(path)
    if ending(path) in (".xls", ".xlsb", ".ods", ".numbers"):
        raise GlottoscopeError(f"{path}: this kind of workbook cannot be read. Save it as .xlsx or as UTF-8 CSV.")
    return None


def _json_grid(path: Path) -> Grid:
    """JSON Lines are read anew each time that the rows are needed, so that the file is never in memory whole."""
    first = [value for _, value in islice(json_values(path), 2)]
    listed = _listed_records(first[0], ending(path) == ".json") if len(first) == 1 else None
    if listed is None:
        return Grid("line", _JsonRows(path, "line", lambda: json_values(path)))
    is_squad = listed and isinstance(listed[0], dict) and listed[0].keys() - {"title"} == {"paragraphs"}
    unit, records = ("question", _squad_rows(path, listed)) if is_squad else ("record", listed)
    return Grid(unit, _JsonRows(path, unit, lambda: enumerate(records, 1)))


class _JsonRows:
    """The rows of JSON objects follow a header of all their keys. They can be gone through several times."""

    def __init__(self, path: Path, unit: str, records: Callable[[], Iterable[tuple[int, Any]]]) -> None:
        self._place, self._records = f"{path}, {unit}", records
        keys: dict[str, None] = {}
        for number, record in records():
            if not isinstance(record, dict):
                raise GlottoscopeError(f'{self._place} {number}: not an object. Write each row as {{"id": 1, ...}}.')
            keys |= dict.fromkeys(record)
        # Keys that differ only in case or in spaces are one column, as a header's would be.
        self._spellings = {key: key.strip().lower() for key in keys}

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        header = list(dict.fromkeys(self._spellings.values()))
        yield 0, list(map(cell_text, header))
        for number, record in self._records():
            # A key is unknown only if the file has changed since, which its reader then reports.
            cells = {self._spellings.get(key, key): value for key, value in record.items()}
            if len(cells) < len(record):
                raise GlottoscopeError(f"{self._place} {number}: two keys differ only in case or spaces. Rename one.")
            with within_limits(f"{self._place} {number}"):
                texts = [cell_text(cells.get(name)) for name in header]
            yield number, texts


def _listed_records(value: Any, may_be_wrapped: bool) -> list[Any] | None:
    """Returns the rows in a file's only value: a list, an object around one list, or columns as pandas writes them."""
    if isinstance(value, list):
        return value
    if not may_be_wrapped or not isinstance(value, dict):
        return None
    if value and all(isinstance(column, dict) and all(map(str.isdecimal, column)) for column in value.values()):
        index = dict.fromkeys(key for column in value.values() for key in column)
        return [{name: column.get(key) for name, column in value.items()} for key in index]
    lists = [own for own in value.values() if isinstance(own, list)]
    if len(lists) == len(value) > 1 and len(set(map(len, lists))) == 1:
        return [dict(zip(value, cells, strict=True)) for cells in zip(*lists, strict=True)]
    tables = [own for own in lists if own and isinstance(own[0], dict)]
    return tables[0] if len(tables) == 1 else None


def _squad_rows(path: Path, articles: list[Any]) -> list[Any]:
    """Returns a row for each question of SQuAD's JSON, which has articles of paragraphs with questions."""
    try:
        paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
        return [{"context": paragraph["context"]} | own for paragraph in paragraphs for own in paragraph["qas"]]
    except (KeyError, TypeError):
        raise GlottoscopeError(
            f"{path} starts like SQuAD's JSON, but not all its `paragraphs` have a `context` and a list of `qas`. "
            "Mend it, or write a row for each question."
        ) from None


def _parquet_grid(path: Path) -> Grid:
    try:
        with open_bytes(path) as content, pq.ParquetFile(content) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(path, sum(group.total_byte_size for group in groups))
            values = (row for batch in file.iter_batches(1000) for row in _as_written(batch).to_pylist())
            rows = ([cell_text(value) for value in row.values()] for row in values)
            return Grid("row", [(0, file.schema_arrow.names), *_numbered(path, rows)])
    except (pa.ArrowException, OSError, ValueError) as error:
        raise GlottoscopeError(f"{path} cannot be read as Parquet ({error}). Write or copy it again.") from None


def _as_written(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Python would widen the 32-bit number 3.14 to 3.140000104904175."""
    columns = [own.cast(pa.string()).cast(pa.float64()) if own.type == pa.float32() else own for own in batch.columns]
    return pa.record_batch(columns, names=batch.schema.names)


def _numbered(path: Path, rows: Iterable[list[str]]) -> Iterator[tuple[int, list[str]]]:
    """Parquet and XLSX store a repeated text once, so a small file can hold any amount."""
    size = 0
    for number, cells in enumerate(rows, 1):
        size += sum(map(len, cells)) + len(cells)
        check_size(path, size)
        yield number, cells


def _sheets(path: Path) -> list[Grid]:
    from openpyxl import load_workbook

    try:
        with open_bytes(path) as content, warnings.catch_warnings(action="ignore"):
            check_size(path, sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
            books = (load_workbook(content, read_only=True, data_only=is_values) for is_values in (True, False))
            return [
                Grid(f"sheet {values.title}, row", list(_numbered(path, _sheet_rows(values, formulas))))
                for values, formulas in zip(*(book.worksheets for book in books), strict=True)
            ]
    except (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError, OSError) as error:
        raise GlottoscopeError(
            f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx, without a password."
        ) from None


def _sheet_rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    # Some programs record a wrong size for the sheet.
    values.reset_dimensions()
    formulas.reset_dimensions()
    for row, written in zip(values.rows, formulas.rows, strict=True):
        yield [_sheet_cell(cell, own.data_type == "f") for cell, own in zip(row, written, strict=True)]


def _sheet_cell(cell: Any, is_formula: bool) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return Lost("a formula without its result") if is_formula and cell.data_type != "str" else ""
    if cell.data_type == "e" and value != "#N/A":
        return Lost(f"the error {value}")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Lost("a date or a time, which can be written in many ways")
    if isinstance(value, str):
        return whole_characters(unescape(value)).replace("\r\n", "\n")
    is_number = not isinstance(value, bool) and math.isfinite(value)
    return (shown_number(value, cell.number_format or "") if is_number else None) or cell_text(value)
