"""What a page is made of. Every string here is plain text, which the template escapes."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import altair as alt
import pyarrow as pa

Row = dict[str, Any]
Chart = alt.Chart | alt.LayerChart | alt.FacetChart


class Cell(NamedTuple):
    text: str
    detail: str = ""  # in small print, such as an interval


@dataclass
class Table:
    id: str
    title: str
    caption: str
    columns: list[str]
    rows: list[list[Any]]  # text, Cell, or a dict to fold away; None is undefined
    n_text_columns: int = 1  # the others hold numbers


@dataclass
class Prose:
    id: str
    title: str
    caption: str
    paragraphs: dict[str, list[str]]  # by heading


@dataclass
class Quotes:
    rows: list[Row]


@dataclass
class Panels:
    """A selector that shows one block at a time."""

    id: str
    title: str
    caption: str
    label: str
    blocks: dict[str, Table | Quotes]


@dataclass
class Figure:
    """A chart of the rows that match its selectors, which the browser hands to it as the data set `rows`."""

    id: str
    title: str
    caption: str
    rows: pa.Table
    selectors: list[str]  # columns; each offers only the values that those before it leave
    charts: dict[str, Chart]  # more than one adds a selector
    decimals: dict[str, int] = field(default_factory=dict)  # for columns that need fewer than the default
    draws_trees: bool = False


Block = str | Table | Prose | Panels | Figure


@dataclass
class Section:
    id: str
    title: str
    blocks: list[Block]
    analysis: str | None = None  # if that did not run for some model, the section opens by saying so
