"""A table as CSV and LaTeX, and the names of saved files. The page and the export give the same ones."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import regex

from glottoscope.report.blocks import Cell, Panels, Table
from glottoscope.warehouse.output import (
    LATEX_CLOSING,
    latex_opening,
    latex_row,
    latex_start,
    latex_text,
    write_csv_rows,
)

SAMPLE_NOTE = "Small model-written sample: not a finding"
# A tabular cannot run over a page, so a long table is written as several.
_LINES_PER_TABULAR = 40
_HEADER_WIDTH = 10
_TEXT_WIDTH = 24
_NAME_WIDTH = 60
_FITTED = r"""% With \usepackage{graphicx}, a table that is wider than the text is scaled down to fit.
\providecommand\fittedtable[1]{{\noindent\setlength\tabcolsep{4pt}%
\ifdefined\resizebox\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\else#1\fi}}%
"""


def file_name(block_id: str, chosen: Iterable[tuple[str, Any]]) -> str:
    """Returns a name such as word-similarity_smollm2_layer-15_cosine, as `fileName` in templates/saving.js does."""
    parts = [
        f"{name}-{value}" if isinstance(value, int) else value.lower() if name == "chart" else value
        for name, value in chosen
        if value not in (None, "")
    ]
    safe = [regex.sub(r"[^\p{L}\p{M}\p{N}.]+", "-", part)[:_NAME_WIDTH].strip("-.") for part in parts]
    return "_".join([block_id, *safe])


def named_tables(block: Table | Panels) -> list[tuple[str, Table]]:
    """Returns each table under its file's name, which is its id or else says what was chosen."""
    if isinstance(block, Table):
        return [(block.id, block)]
    return [
        (table.id or file_name(block.id, zip(block.selectors, values, strict=True)), table)
        for values, table in zip(block.values, block.tables.values(), strict=True)
    ]


class Pieces(NamedTuple):
    """A file in pieces, so that the page can save the rows that it shows. `joined` in saving.js joins them too."""

    start: str
    rows: list[str]
    # The rows come in parts, each between an opening and a closing. A row takes `heights` of a part's `room`.
    heights: list[int]
    room: int = 0
    opening: str = ""
    closing: str = ""

    def joined(self) -> str:
        text, used = [self.start, self.opening], 0
        for row, height in zip(self.rows, self.heights, strict=True):
            if used and used + height > self.room:
                text += [self.closing, "\n", self.opening]
                used = 0
            text.append(row)
            used += height
        return "".join([*text, self.closing])


def as_csv(table: Table) -> str:
    return csv_pieces(table).joined()


def as_latex(table: Table, is_sample: bool) -> str:
    return latex_pieces(table, is_sample).joined()


def csv_pieces(table: Table) -> Pieces:
    """Returns the result of the table's query, with every digit."""

    def line(row: Sequence[Any]) -> str:
        output = io.StringIO()
        write_csv_rows([row], output)
        return output.getvalue()

    found = table.source.table
    rows = [line(row) for row in zip(*(column.to_pylist() for column in found.columns), strict=True)]
    return Pieces(line(found.column_names), rows, [0] * len(rows))


def latex_pieces(table: Table, is_sample: bool) -> Pieces:
    """Returns the table as the page shows it, without what is folded away there."""
    kept = [at for at in range(len(table.columns)) if not any(isinstance(row[at], dict) for row in table.rows)]
    sides = {at: "l" if at < table.n_text_columns else "r" for at in kept}
    header = [_stack(_lines(table.columns[at], _HEADER_WIDTH), sides[at], "b") for at in kept]
    cells = [{at: _cell_lines(row[at]) for at in kept} for row in table.rows]
    rows = [latex_row(_stack(lines, sides[at], "t") for at, lines in row.items()) for row in cells]
    opening = "\\fittedtable{%\n" + latex_opening("".join(sides.values()), header)
    about = [table.title, SAMPLE_NOTE * is_sample, *textwrap.wrap(table.caption, 110), table.source.query]
    start = latex_start("".join([opening, *rows]), "\n".join(filter(None, about))) + _FITTED
    heights = [max(map(len, row.values())) for row in cells]
    return Pieces(start, rows, heights, _LINES_PER_TABULAR, opening, f"{LATEX_CLOSING}}}%\n")


def _cell_lines(value: str | Cell | None) -> list[str]:
    cell = value if isinstance(value, Cell) else Cell("–" if value is None else value)
    details = [line for detail in cell.detail.splitlines() for line in _lines(detail, _TEXT_WIDTH)]
    return [*_lines(cell.text, _TEXT_WIDTH), *(rf"{{\scriptsize {line}}}" for line in details)]


def _lines(text: str, width: int) -> list[str]:
    lines = [text] if len(text) <= width else textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return [latex_text(line) for line in lines or [""]]


def _stack(lines: list[str], side: str, position: str) -> str:
    if len(lines) == 1:
        return lines[0]
    return rf"\begin{{tabular}}[{position}]{{@{{}}{side}@{{}}}}" + r" \\ ".join(lines) + r"\end{tabular}"
