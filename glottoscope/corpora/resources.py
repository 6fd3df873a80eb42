"""This module reads how much text there is in each language, such as a trainer's own mix."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.columns import BOOL, FLOAT, TEXT, Column, schema
from glottoscope.corpora.sheet_numbers import Shown
from glottoscope.corpora.tables import NO_COLUMNS, Columns, Table, open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import code_script, is_unidentified, language_key, script_key, tidy_code, variant
from glottoscope.notes import Notes
from glottoscope.scripts import letters_script

RESOURCES = schema(
    script_key=Column(TEXT, "The language's key, with its script if that is not the usual one."),
    script=Column(TEXT, "The script that its code names, or else implies."),
    letters=Column(TEXT, "The script of its letters: `Hani` for `Hant` and `Jpan`."),
    is_script_named=Column(BOOL, "Whether its code names the script."),
    amount=Column(FLOAT, "Its amount of text, in the file's unit."),
)
_COLUMNS = ("language", "amount")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")
_NUMBER = re.compile(r"\+?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SURELY_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})+([.,]\d+)?")
_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")


def read_resources(path: Path, notes: Notes, columns: Columns = NO_COLUMNS) -> pa.Table:
    """Returns `RESOURCES`. Codes with one key, such as `pt-BR` and `pt-PT`, are added up."""
    table = open_table(path, _COLUMNS.__contains__, "the columns language and amount", columns)
    code_column, amount_column = map(table.require, _COLUMNS)
    table.note_ignored(notes)
    lines: dict[str, int] = {}
    amounts: dict[str, dict[str, float]] = defaultdict(dict)
    rows = list(table.rows())
    marks = {found[1] for _, cells in rows if (found := _SURELY_THOUSANDS.fullmatch(cells[amount_column].strip()))}
    for line, cells in rows:
        code = table.filled(line, cells, code_column)
        if is_unidentified(code):
            notes.leave_out("text in no identified language")
            continue
        language_key(code, table.place(line))
        if (earlier := lines.setdefault(tidy_code(code), line)) != line:
            raise GlottoscopeError(
                f"{table.place(line)}: {table.unit} {earlier} already has {code[:40]}. Give it one row, with its total."
            )
        if amount := _amount(table, line, cells[amount_column], marks):
            amounts[script_key(code)][code] = amount
        else:
            notes.leave_out("language whose amount is empty or 0")
    if not amounts:
        raise GlottoscopeError(f"{path} has no language with an amount above 0. Fill it or remove `resources`.")
    return pa.Table.from_pylist([_row(key, own) for key, own in sorted(amounts.items())], RESOURCES)


def _row(key: str, amounts: dict[str, float]) -> dict[str, Any]:
    script = code_script(min(amounts))
    return {
        "script_key": key,
        "script": script,
        "letters": script and letters_script(script),
        "is_script_named": all(variant(code)[0] for code in amounts),
        "amount": sum(sorted(amounts.values())),
    }


def _amount(table: Table, line: int, cell: str, marks: set[str]) -> float | None:
    """Returns a cell's number, with all the digits that a sheet's format hides. 12% is 0.12.

    `marks` are the comma or the point that some cell of the column, such as 1,500,000, shows to group thousands.
    """
    text = _SPACE_IN_THOUSANDS.sub("", cell.strip().lower())
    if text in _MISSING:
        return None
    if isinstance(cell, Shown):
        text = repr(cell.number)
    elif len(marks) == 1 and (mark := min(marks)) in text:
        is_grouped = re.fullmatch(rf"[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^\d{mark}]\d+)?", text)
        text = text.replace(mark, "") if is_grouped else "unclear"
    # Where cells are separated by semicolons, a point may group thousands as a comma does elsewhere.
    elif len(marks) != 1 and _MAY_BE_THOUSANDS.fullmatch(text) and (marks or "," in text or table.delimiter == ";"):
        text = "unclear"
    number = text.removesuffix("%").strip().replace(",", ".")
    if not _NUMBER.fullmatch(number) or float(number) > 1e100:
        raise GlottoscopeError(
            f"{table.place(line)}: {cell.strip()[:40]!r} is not a clear amount. Write a number of 0 or more, such as "
            "1234000, 1.234e6 or 0.25, with no unit and no thousands separator, or leave the cell empty."
        )
    return float(number) / (100 if text.endswith("%") else 1)
