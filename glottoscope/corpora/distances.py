"""A user's own distances between languages, which are correlated with like URIEL's."""

import math
import re
from pathlib import Path

import pyarrow as pa

from glottoscope.corpora.schemas import DISTANCES
from glottoscope.corpora.sheet_numbers import Shown
from glottoscope.corpora.tables import NO_COLUMNS, Columns, Table, open_table
from glottoscope.corpora.uriel import BUILT_IN_FEATURE_SETS
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import language_key, script_key
from glottoscope.notes import Notes

_COLUMNS = ("feature_set", "language_a", "language_b", "distance")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")
_NUMBER = re.compile(r"\+?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")


def read_distances(path: Path, notes: Notes, columns: Columns = NO_COLUMNS) -> pa.Table:
    """Returns `DISTANCES`, each pair once and with language_a < language_b. The file may have either order or both."""
    table = open_table(
        path, _COLUMNS.__contains__, "the columns feature_set, language_a, language_b and distance", columns
    )
    *key_columns, distance_column = map(table.require, _COLUMNS)
    table.note_ignored(notes)
    found: dict[tuple[str, str, str], tuple[float, int]] = {}
    spellings = {name: name for name in BUILT_IN_FEATURE_SETS}
    for line, cells in table.rows():
        name, *codes = (table.filled(line, cells, column) for column in key_columns)
        if name.casefold() in BUILT_IN_FEATURE_SETS or spellings.setdefault(name.casefold(), name) != name:
            raise GlottoscopeError(
                f"{table.place(line)}: there is already a feature set named {spellings[name.casefold()][:40]}. "
                "Give each of yours one spelling, and a name that is not one of URIEL's."
            )
        for code in codes:
            language_key(code, table.place(line))
        a, b = sorted(map(script_key, codes))
        distance = _distance(table, line, cells[distance_column])
        if distance is None or a == b:
            notes.leave_out("pair without a distance" if distance is None else "language paired with itself")
            continue
        earlier, earlier_line = found.setdefault((name, a, b), (distance, line))
        if not math.isclose(earlier, distance, rel_tol=1e-6):
            raise GlottoscopeError(
                f"{table.place(line)}: {table.unit} {earlier_line} gives {a} and {b} another distance in {name[:40]}. "
                "A pair has one distance, in both directions: keep one, or give their mean."
            )
    if not found:
        raise GlottoscopeError(f"{path} has no distance between two languages. Fill it or remove `distances`.")
    rows = [dict(zip(_COLUMNS, (*key, distance), strict=True)) for key, (distance, _) in sorted(found.items())]
    return pa.Table.from_pylist(rows, DISTANCES)


def _distance(table: Table, line: int, cell: str) -> float | None:
    # A distance keeps the digits that a sheet's format hides.
    text = repr(cell.number) if isinstance(cell, Shown) and "%" not in cell else cell.strip().lower()
    if text in _MISSING:
        return None
    # A spreadsheet that writes a decimal comma never separates its cells with commas. 1,234 could be either.
    if text.startswith("0,") or (table.delimiter != "," and not re.fullmatch(r"\d{1,3},\d{3}", text)):
        text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text) or float(text) > 1e100:
        raise GlottoscopeError(
            f"{table.place(line)}: {cell.strip()[:40]!r} is not a distance. Write a number of 0 or more, such as "
            "0.25 or 1234, with no thousands separator, or leave the cell empty."
        )
    return float(text)
