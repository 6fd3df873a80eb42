"""Delimited tables as people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from glottoscope.corpora.text import read_lines
from glottoscope.errors import GlottoscopeError

MAX_FIELD_CHARACTERS = 1_000_000
_HEADER_WITHIN_LINES = 20
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')


def column_name(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]  # see `column_name`
    header_line: int
    delimiter: str
    is_spaced: bool  # typed with a space after each delimiter

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def find(self, *names: str) -> int | None:
        """The position of the column that goes by one of these names, the earlier names first."""
        for name in names:
            if self.header.count(name) > 1:
                raise GlottoscopeError(f"{self.place(self.header_line)}: two columns are named {name}. Remove one.")
            if name in self.header:
                return self.header.index(name)
        return None

    def require(self, *names: str) -> int:
        position = self.find(*names)
        if position is None:
            raise GlottoscopeError(
                f"{self.place(self.header_line)}: there is no column named {' or '.join(names)}. "
                f"Add it, or rename one of: {', '.join(self.header)[:300]}."
            )
        return position

    def filled(self, line: int, cells: list[str], column: int) -> str:
        """A cell that must not be empty, stripped."""
        value = cells[column].strip()
        if not value:
            raise GlottoscopeError(f"{self.place(line)}: {self.header[column]} is empty. Fill it in or remove the row.")
        return value

    def rows(self, never_quoted: bool = False) -> Iterator[tuple[int, list[str]]]:
        """(line number, one unstripped cell per column), without empty rows and repeats of the header."""
        width = len(self.header)
        is_plain = never_quoted or (self.delimiter == "\t" and self._has_literal_quotes())
        reader = csv.reader(
            self._body(),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
            skipinitialspace=self.is_spaced,
            strict=True,
        )
        line = self.header_line + 1
        try:
            for cells in reader:
                if len(cells) > width and "".join(cells[width:]).strip():
                    raise GlottoscopeError(
                        f"{self.place(line)}: {len(cells)} cells under {width} columns. "
                        f"Put quotes around text that contains {self.delimiter!r}."
                    )
                if "".join(cells).strip() and not self._is_header(cells):
                    if any(self.header[len(cells) :]):
                        raise GlottoscopeError(
                            f"{self.place(line)}: {len(cells)} cells under {width} columns. Give the row one cell "
                            "per column, empty if need be, and put quotes around text with line breaks."
                        )
                    yield line, cells[:width] + [""] * (width - len(cells))
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise GlottoscopeError(
                f"{self.place(line)}: {error}. Check this row for a quote that is not closed or not doubled; "
                f"a cell holds at most {MAX_FIELD_CHARACTERS:,} characters."
            ) from None

    def _body(self) -> Iterator[str]:
        return islice(read_lines(self.path), self.header_line, None)

    def _is_header(self, cells: list[str]) -> bool:
        return all(column_name(cell.lstrip("\ufeff")) == name for cell, name in zip(cells, self.header, strict=False))

    def _has_literal_quotes(self) -> bool:
        """Corpora write tab-separated text with no quoting, spreadsheets with it.

        It is the former if each line is one whole row and some quote is not a spreadsheet's.
        """
        found = False
        for line in self._body():
            if line.strip() and line.count("\t") != len(self.header) - 1:
                return False
            if '"' in line and not found:
                cells = line.rstrip("\n").split("\t")
                found = any('"' in cell and not _QUOTED_CELL.fullmatch(cell) for cell in cells)
        return found


def open_table(path: Path, is_known: Callable[[str], object], expected: str) -> Table:
    """Finds the header: of the first lines, split at commas, semicolons or tabs, the one with most known columns.

    `is_known` takes a name as `column_name` gives it. `expected` describes the header, for the error message.
    """
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    best, most = None, 0
    for number, line in enumerate(islice(read_lines(path), _HEADER_WITHIN_LINES), 1):
        for delimiter in ",\t;":
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
            header = [column_name(cell) for cell in cells]
            known = sum(bool(is_known(name)) for name in set(header))
            if known > most:
                best, most = Table(path, header, number, delimiter, f"{delimiter} " in line), known
        if most >= 2:
            break
    if best is None:
        raise GlottoscopeError(f"{path}: found no header row. The file needs {expected}.")
    return best
