"""Tables as people, programs and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from types import MappingProxyType

from glottoscope.corpora.containers import Grid, Lost, Nested, read_grids
from glottoscope.corpora.json_files import JSON_ENDINGS
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.text_files import read_lines

TABLE_ENDINGS = (".tsv", ".csv", ".tab", *JSON_ENDINGS, ".parquet", ".xlsx", ".xlsm", ".txt")
MAX_FIELD_CHARACTERS = 1_000_000
_HEADER_WITHIN_LINES = 20
GAPS = ("#N/A", "#NV", "<NA>")  # how spreadsheets and pandas show that there is no value
_TITLE = re.compile(":_|_.+_")  # a colon, or three words
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')

Columns = Mapping[str, str]  # a source's `columns`: our name -> the file's
NO_COLUMNS: Columns = MappingProxyType({})


def column_name(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


def note_names(notes: Notes, key: str, names: Iterable[str]) -> None:
    """Adds to a list in the details, such as `columns_ignored`."""
    if found := {*notes.details.get(key, ()), *names}:
        notes.details[key] = sorted(found)


@dataclass
class Table:
    path: Path
    header: list[str]  # see `column_name`
    header_line: int
    delimiter: str = ""
    is_spaced: bool = False  # typed with a space after each delimiter
    grid: Grid | None = None  # unless it is delimited text, which is read as it is needed
    named: dict[str, int] = field(default_factory=dict)  # the positions of the source's `columns`
    used: dict[int, bool] = field(default_factory=dict)  # position -> whether its cells may be lists

    @property
    def unit(self) -> str:
        return self.grid.unit if self.grid else "line"

    def place(self, line: int) -> str:
        return f"{self.path}, {self.unit} {line}" if line else str(self.path)

    def find(self, *names: str, is_list: bool = False) -> int | None:
        """Returns the position of the column with one of these names: the source's own, then the earlier names."""
        positions = [self.named[name] for name in names if name in self.named] or self.positions(names)
        for position in positions:
            self.used[position] = is_list
            return position
        return None

    def require(self, *names: str, is_list: bool = False) -> int:
        position = self.find(*names, is_list=is_list)
        if position is None:
            raise GlottoscopeError(
                f"{self.place(self.header_line)}: there is no column named {' or '.join(names)}. Add it, or say "
                f"under `columns` in the study which of these it is: {', '.join(filter(None, self.header))[:300]}."
            )
        return position

    def position(self, column: str, asked_by: str) -> int:
        """Returns the position of a column that the study names. `asked_by` starts the error if there is none."""
        name = column_name(column)
        if self.header.count(name) != 1:
            problem = "two columns have that name" if name in self.header else "there is no such column"
            raise GlottoscopeError(
                f"{self.place(self.header_line)}: {asked_by}, but {problem}. "
                f"There are {', '.join(filter(None, self.header))[:300]}."
            )
        return self.header.index(name)

    def use(self, column: str, asked_by: str) -> int:
        """Returns a column's `position`, and counts it as read."""
        position = self.position(column, asked_by)
        self.used[position] = False
        return position

    def positions(self, names: Iterable[str]) -> Iterator[int]:
        for name in names:
            if self.header.count(name) > 1:
                raise GlottoscopeError(f"{self.place(self.header_line)}: two columns are named {name}. Remove one.")
            if name in self.header and self.header.index(name) not in self.named.values():
                yield self.header.index(name)

    @property
    def ignored(self) -> list[str]:
        """Returns the columns that have not been looked for."""
        return [name for position, name in enumerate(self.header) if name and position not in self.used]

    def note_ignored(self, notes: Notes) -> None:
        note_names(notes, "columns_ignored", self.ignored)

    def filled(self, line: int, cells: list[str], column: int) -> str:
        """Returns a cell, stripped. It is an error if the cell is empty."""
        value = cells[column].strip()
        if not value or value in GAPS:
            raise GlottoscopeError(
                f"{self.place(line)}: {self.header[column]} is {value or 'empty'}. Fill it in or remove the row."
            )
        return value

    def rows(self, never_quoted: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Yields each row's line and unstripped cells, without empty rows and repeats of the header."""
        return self._grid_rows(self.grid) if self.grid else self._delimited_rows(never_quoted)

    def _grid_rows(self, grid: Grid) -> Iterator[tuple[int, list[str]]]:
        width = len(self.header)
        for line, cells in grid.rows:
            cells = cells[:width] + [""] * (width - len(cells))
            if line > self.header_line and "".join(cells).strip() and not self._is_header(cells):
                for column, may_be_list in self.used.items():
                    if fault := _fault(cells[column], may_be_list):
                        raise GlottoscopeError(f"{self.place(line)}: {self.header[column]} is {fault}.")
                yield line, cells

    def _delimited_rows(self, never_quoted: bool) -> Iterator[tuple[int, list[str]]]:
        width = len(self.header)
        is_plain = never_quoted or (self.delimiter == "\t" and self._has_literal_quotes)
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
        if self.header[0] != _header_name(cells[0]):  # which settles it for nearly every row
            return False
        return all(_header_name(cell) == name for cell, name in zip(cells, self.header, strict=False))

    @cached_property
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


@lru_cache(maxsize=1024)
def _header_name(cell: str) -> str:
    return column_name(cell.lstrip("\ufeff"))


def _fault(cell: str, may_be_list: bool) -> str | None:
    if isinstance(cell, Lost):
        return f"{cell}. Format the column as text, and enter the value again"
    if isinstance(cell, Nested) and not may_be_list:
        return "a list or an object. Give its text alone"
    if len(cell) > MAX_FIELD_CHARACTERS:
        return f"longer than the limit of {MAX_FIELD_CHARACTERS:,} characters. Shorten it"
    return None


def open_table(path: Path, is_known: Callable[[str], object], expected: str, columns: Columns = NO_COLUMNS) -> Table:
    """Finds the header: of the first rows, the one with most known columns. In a workbook it also picks the sheet.

    `is_known` takes a name as `column_name` gives it. `expected` describes the header, for the error message.
    """
    own = {column_name(name) for name in columns.values()}

    def count(table: Table) -> int:
        return sum(bool(name in own or is_known(name)) for name in set(table.header))

    grids = read_grids(path)
    sheets = [delimited_headers(path)] if grids is None else [_grid_headers(path, grid) for grid in grids]
    found = sorted(filter(None, (_best(headers, count) for headers in sheets)), key=count, reverse=True)
    if not found:
        raise GlottoscopeError(
            f"{path}: found no header row. The file needs {expected}, or `columns` in the study to name its own."
        )
    table, *others = found
    if others and count(others[0]) >= min(2, count(table)):
        raise GlottoscopeError(
            f"{table.place(table.header_line)}: there is another table in {others[0].place(others[0].header_line)}. "
            "Keep one table in the workbook, or save each sheet as a file."
        )
    table.named = {name: table.position(own, f"`columns` gives {own[:60]} for {name}") for name, own in columns.items()}
    return table


def _best(rows: Iterable[list[Table]], count: Callable[[Table], int]) -> Table | None:
    best, most = None, 0
    for readings in islice(rows, _HEADER_WITHIN_LINES):
        table = max(readings, key=count)
        if best and most >= 2:  # it may be a title, such as "Words in English, German, French"
            if n_cells := max(sum(map(bool, own.header)) for own in readings):
                return table if count(table) == n_cells >= most else best
        elif count(table) > most:
            best, most = table, count(table)
            if most >= 2 and not _TITLE.search(table.header[0]):
                break
    return best


def delimited_headers(path: Path) -> Iterator[list[Table]]:
    """Yields each line as a header, split at commas, at tabs and at semicolons."""
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    for number, line in enumerate(read_lines(path), 1):
        splits = {own: next(csv.reader([line[:100_000]], delimiter=own, skipinitialspace=True), []) for own in ",\t;"}
        yield [Table(path, list(map(column_name, splits[own])), number, own, f"{own} " in line) for own in splits]


def _grid_headers(path: Path, grid: Grid) -> Iterator[list[Table]]:
    for number, cells in grid.rows:
        yield [Table(path, list(map(column_name, cells)), number, grid=grid)]
        if number == 0:
            return
