"""A table as CSV and LaTeX, and the names of saved files. The page and the export give the same ones."""

import io
import textwrap
from collections.abc import Iterable
from typing import Any

import regex

from glottoscope.report.blocks import Cell, Panels, Table
from glottoscope.warehouse.output import latex_file, latex_tabular, latex_text, write_csv_rows

SAMPLE_NOTE = "Small model-written sample: not a finding"
# A tabular cannot run over a page, so a long table is written as several.
_LINES_PER_TABULAR = 40
_HEADER_WIDTH = 12
_TEXT_WIDTH = 32
_NAME_WIDTH = 60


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
    if isinstance(block, Table):
        return [(block.id, block)]
    return [(file_name(block.id, [(block.selector, value)]), table) for value, table in block.tables.items()]


def as_csv(table: Table) -> str:
    """Returns the result of the table's query, with every digit."""
    found, output = table.source.table, io.StringIO()
    write_csv_rows([found.column_names, *zip(*(column.to_pylist() for column in found.columns), strict=True)], output)
    return output.getvalue()


def as_latex(table: Table, is_sample: bool) -> str:
    """Returns the table as the page shows it, without what is folded away there."""
    kept = [at for at in range(len(table.columns)) if not any(isinstance(row[at], dict) for row in table.rows)]
    sides = {at: "l" if at < table.n_text_columns else "r" for at in kept}
    header = [_stack(_lines(table.columns[at], _HEADER_WIDTH), sides[at], "b") for at in kept]
    pages: list[list[list[str]]] = [[]]
    n_lines = 0
    for row in table.rows:
        cells = {at: _cell_lines(row[at]) for at in kept}
        height = max(map(len, cells.values()))
        if n_lines + height > _LINES_PER_TABULAR and pages[-1]:
            pages.append([])
            n_lines = 0
        pages[-1].append([_stack(lines, sides[at], "t") for at, lines in cells.items()])
        n_lines += height
    tabulars = "\n".join(latex_tabular("".join(sides.values()), header, page) for page in pages)
    about = [table.title, SAMPLE_NOTE * is_sample, *textwrap.wrap(table.caption, 110), table.source.query]
    return latex_file(tabulars, "\n".join(filter(None, about)))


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
