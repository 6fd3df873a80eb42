"""What a report is made of. Every string here is plain text, which the page and the saved files escape."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

import altair as alt
import pyarrow as pa

from glottoscope.warehouse.rows import Row

Chart = alt.Chart | alt.LayerChart | alt.FacetChart


class Result(NamedTuple):
    """A result holds rows, and the query that gives a reader those rows or their inputs."""

    query: str
    table: pa.Table


class Cell(NamedTuple):
    text: str
    detail: str = ""  # in small print, such as an interval
    value: float | None = None  # to sort by
    language: str | None = None  # the key of the language that the cell opens


class Finding(NamedTuple):
    topic: str
    text: str
    target: str  # the id of the block that shows it
    view: Mapping[str, str] = {}  # what to choose there, by the names of the page's address

    @property
    def address(self) -> str:
        return f"#{urlencode({**self.view, 'at': self.target})}"


@dataclass
class Titled:
    id: str
    title: str
    caption: str
    terms: dict[str, str] = field(default_factory=dict, init=False)  # those that first appear here


@dataclass
class Table(Titled):
    source: Result
    columns: list[str]
    rows: list[list[Any]]  # text, Cell, or a dict to fold away; None is undefined
    n_text_columns: int = 1  # the others hold numbers


@dataclass
class Prose(Titled):
    paragraphs: dict[str, list[str]]  # by heading


@dataclass
class Findings(Titled):
    findings: list[Finding]


@dataclass
class Summary(Findings):
    models: dict[str, str]  # what each is
    data: dict[str, str]  # what each data set asks, and how large it is
    tally: str | None = None  # how many of the study's requirements passed
    unmet: list[str] = field(default_factory=list)  # a sentence for each that did not


@dataclass
class Panels(Titled):
    """Panels hold one table for each value of a selector, or for each tuple of the values of several."""

    selector: str | tuple[str, ...]
    tables: dict[Any, Table]
    is_searchable: bool = False  # each table then has one row for each row of its source

    @property
    def selectors(self) -> tuple[str, ...]:
        return (self.selector,) if isinstance(self.selector, str) else self.selector

    @property
    def values(self) -> list[tuple[Any, ...]]:
        """Each table's value for each of the selectors."""
        return [(key,) if isinstance(self.selector, str) else key for key in self.tables]


@dataclass
class Figure(Titled):
    """A figure is a chart of the rows that match its selectors."""

    source: Result
    selectors: list[str]  # columns; each offers only the values that those before it leave
    charts: Callable[[], Mapping[str, Chart]]  # more than one adds a selector; not called if there are no rows
    decimals: dict[str, int] = field(default_factory=dict)  # for columns that need fewer than the default
    # A main figure is exported for each model and data set, and each value of these selectors.
    exported_by: tuple[str, ...] | None = None
    n_exported_charts: int = 1
    draws_trees: bool = False

    @cached_property
    def specs(self) -> dict[str, Row]:
        # Altair would check every chart against Vega-Lite's schema, which takes seconds. A test does that.
        with alt.utils.schemapi.debug_mode(False):
            return {name: chart.to_dict(validate=False) for name, chart in self.charts().items()}


Block = str | Table | Prose | Findings | Panels | Figure


@dataclass
class Section:
    id: str
    title: str
    blocks: list[Block]
    analyses: tuple[str, ...] = ()  # if one did not run for some model, the section opens by saying so
