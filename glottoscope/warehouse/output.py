"""Query results as text."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, TextIO

from duckdb import DuckDBPyConnection
from tabulate import tabulate

_TABLE_ROWS = 1000
# Terminals obey control characters, and a model's text can hold any.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# An underscore inside a word is plain in Markdown, and column names are full of them.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # at the start of a row, these would belong to its \\
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
        "–": "--",
    }
)
LATEX_CLOSING = "\\bottomrule\n\\end{tabular}"
_LIGATURE = re.compile(r"([-–,])(?=[-–,])")


def _text(value: Any, null: str) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return null if value is None else _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def _alignments(n_columns: int, rows: Sequence[Sequence[Any]]) -> list[str]:
    return ["right" if any(_is_number(row[at]) for row in rows) else "left" for at in range(n_columns)]


def as_table(columns: Sequence[str], rows: Sequence[Sequence[Any]], null: str = "NULL") -> str:
    cells = [[_text(value, null) for value in row] for row in rows]
    alignment = _alignments(len(columns), rows) if rows else None
    return tabulate(cells, [_text(name, null) for name in columns], disable_numparse=True, colalign=alignment)


def write_table(result: DuckDBPyConnection, output: TextIO) -> None:
    rows = result.fetchmany(_TABLE_ROWS + 1)
    print(as_table(_columns(result), rows[:_TABLE_ROWS]), file=output)
    if len(rows) > _TABLE_ROWS:
        print(f"Only the first {_TABLE_ROWS:,} rows are shown; --format csv or json gives all.", file=output)


def write_csv(result: DuckDBPyConnection, output: TextIO) -> None:
    write_csv_rows(_with_header(result), output)


def write_csv_rows(rows: Iterable[Sequence[Any]], output: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers are untouched."""

    def safe(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    # The text is quoted, or a spreadsheet set to semicolons would start a new cell inside the text.
    plain = csv.writer(output, lineterminator="\n")
    quoted = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        is_risky = any(re.search(r"[;\t\r]", value) for value in row if isinstance(value, str))
        (quoted if is_risky else plain).writerow(map(safe, row))


def write_json(result: DuckDBPyConnection, output: TextIO) -> None:
    """Writes the rows as a list of objects, with every text and number exact."""
    rows = _with_header(result)
    names = _distinct(next(rows))
    output.write("[")
    for number, row in enumerate(rows):
        members = ", ".join(f"{_json(name)}: {_json(value)}" for name, value in zip(names, row, strict=True))
        output.write(f"{',' if number else ''}\n{{{members}}}")
    output.write("\n]\n")


def write_markdown(result: DuckDBPyConnection, output: TextIO) -> None:
    def cell(value: Any) -> str:
        lines = re.split(r"\r?\n", value) if isinstance(value, str) else [value]
        return "<br>".join(_MARKDOWN.sub(r"\\\g<0>", _text(line, "–")) for line in lines)

    header, *rows = _with_header(result)
    rules = ["---:" if side == "right" else ":---" for side in _alignments(len(header), rows)]
    for cells in (map(cell, header), rules, *(map(cell, row) for row in rows)):
        print(f"| {' | '.join(cells)} |", file=output)


def write_latex(result: DuckDBPyConnection, output: TextIO) -> None:
    def cell(value: Any) -> str:
        text = _text(value, "–") if not isinstance(value, str) else value
        return latex_text(re.sub("^-", "−", text) if _is_number(value) else text)

    header, *rows = _with_header(result)
    sides = "".join(side[0] for side in _alignments(len(header), rows))
    tabular = "".join([latex_opening(sides, map(cell, header)), *(latex_row(map(cell, row)) for row in rows)])
    output.write(f"{latex_start(tabular)}{tabular}{LATEX_CLOSING}\n")


def latex_text(text: str) -> str:
    """Returns LaTeX that prints this text on one line."""
    pieces = _LIGATURE.sub("\\1\0", _text(re.sub(r"[\t\r\n]+", " ", text), "")).split("\0")
    return "{}".join(piece.translate(_LATEX) for piece in pieces)


def latex_row(cells: Iterable[str]) -> str:
    """Returns a row of cells that are LaTeX already."""
    return " & ".join(cells) + " \\\\\n"


def latex_opening(sides: str, header: Iterable[str]) -> str:
    """Returns a tabular up to its first row. `sides` has l or r for each column."""
    return f"\\begin{{tabular}}{{{sides}}}\n\\toprule\n{latex_row(header)}\\midrule\n"


def latex_start(tabulars: str, comment: str = "") -> str:
    """Returns what a file has before its tabulars. Without a macro u8:… for each unknown character, pdfLaTeX stops."""
    lines = [f"% {_text(line, '')}" for line in comment.splitlines()]
    lines.append(r"% Needs \usepackage{booktabs} and \usepackage[T1]{fontenc}.")
    if rare := sorted({character for character in tabulars if character > "ÿ"}):
        lines.append(
            "% pdfLaTeX prints the code of a character that it lacks. XeLaTeX and LuaLaTeX need a font for it."
        )
        lines += [
            rf"\expandafter\providecommand\csname u8:\detokenize{{{one}}}\endcsname{{[U+{ord(one):04X}]}}%"
            for one in rare
        ]
    return "".join(f"{line}\n" for line in lines)


def _json(value: Any) -> str:
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(str(value))  # JSON has no such numbers
    return json.dumps(value, ensure_ascii=False, default=str)


def _distinct(names: Sequence[str]) -> list[str]:
    """Makes the names distinct: a join can repeat a column's name, and a JSON object would keep only one."""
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


FORMATS = {"table": write_table, "csv": write_csv, "json": write_json, "latex": write_latex, "markdown": write_markdown}
