"""Query results as text."""

import csv
import json
import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, TextIO

from duckdb import DuckDBPyConnection
from tabulate import tabulate

_TABLE_ROWS = 1000
# Terminals obey control characters, and a model's text can hold any.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def as_table(columns: Sequence[str], rows: Sequence[Sequence[Any]], null: str = "NULL") -> str:
    def text(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.6g}"
        return null if value is None else _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))

    is_number = [any(isinstance(row[at], int | float | Decimal) for row in rows) for at in range(len(columns))]
    cells = [[text(value) for value in row] for row in rows]
    alignment = ["right" if flag else "left" for flag in is_number] if rows else None
    return tabulate(cells, [text(name) for name in columns], disable_numparse=True, colalign=alignment)


def write_table(result: DuckDBPyConnection, output: TextIO) -> None:
    rows = result.fetchmany(_TABLE_ROWS + 1)
    print(as_table(_columns(result), rows[:_TABLE_ROWS]), file=output)
    if len(rows) > _TABLE_ROWS:
        print(f"Only the first {_TABLE_ROWS:,} rows are shown; --format csv or json gives all.", file=output)


def write_csv(result: DuckDBPyConnection, output: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers are untouched."""

    def safe(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    # Quoted, or a spreadsheet set to semicolons would start a new cell inside the text.
    plain = csv.writer(output, lineterminator="\n")
    quoted = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in _with_header(result):
        is_risky = any(re.search(r"[;\t\r]", value) for value in row if isinstance(value, str))
        (quoted if is_risky else plain).writerow(map(safe, row))


def write_json(result: DuckDBPyConnection, output: TextIO) -> None:
    """A list of objects, with every text and number exact."""
    rows = _with_header(result)
    names = _distinct(next(rows))
    output.write("[")
    for number, row in enumerate(rows):
        members = ", ".join(f"{_json(name)}: {_json(value)}" for name, value in zip(names, row, strict=True))
        output.write(f"{',' if number else ''}\n{{{members}}}")
    output.write("\n]\n")


def _json(value: Any) -> str:
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(str(value))  # JSON has no such numbers
    return json.dumps(value, ensure_ascii=False, default=str)


def _distinct(names: Sequence[str]) -> list[str]:
    """A join can repeat a column's name, and an object would keep only one."""
    found: list[str] = []
    for name in names:
        while name in found:
            name += "_"
        found.append(name)
    return found


def _columns(result: DuckDBPyConnection) -> list[str]:
    return [column[0] for column in result.description or ()]


def _with_header(result: DuckDBPyConnection) -> Iterator[Sequence[Any]]:
    yield _columns(result)
    while rows := result.fetchmany(10_000):
        yield from rows


FORMATS = {"table": write_table, "csv": write_csv, "json": write_json}
