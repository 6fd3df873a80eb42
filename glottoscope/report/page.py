"""report.html, made from the published warehouse alone."""

import json
import math
from typing import Any

from duckdb import DuckDBPyConnection

from glottoscope.report.absences import not_current
from glottoscope.report.blocks import Figure, Panels, Table
from glottoscope.report.bundle import vega_bundle
from glottoscope.report.charts.axes import axis_items
from glottoscope.report.charts.look import CONFIG, LAYOUT, THEMES
from glottoscope.report.choices import choices_of, offered, preferred
from glottoscope.report.compression import deflated, pack
from glottoscope.report.contents import report_sections
from glottoscope.report.files import SAMPLE_NOTE, as_csv, as_latex, named_tables
from glottoscope.report.language_views import language_views
from glottoscope.report.queries import grouped, rows
from glottoscope.report.templating import template
from glottoscope.report.terms import define_terms
from glottoscope.report.wording import SELECTORS
from glottoscope.warehouse.notices import answer_warnings

# A browser inflates only in the background, and does not wait for that to print. So a small page is not deflated.
_MOST_PLAIN_VALUES = 3_000_000


def render_report(connection: DuckDBPyConnection) -> str:
    sections = report_sections(connection)
    define_terms(sections)
    blocks = [block for section in sections for block in section.blocks]
    figures = [block for block in blocks if isinstance(block, Figure)]
    build = next(iter(rows(connection, "from build")), None)
    is_sample = bool(build and build["uses_sample_data"])
    # Figures of the same rows share one copy of them.
    owners = {id(figure.source.table): figure for figure in figures}
    is_large = sum(math.prod(own.source.table.shape) for own in owners.values()) > _MOST_PLAIN_VALUES
    axes = axis_items(connection)

    data = {figure.id: _figure_data(figure) | {"rowsOf": owners[id(figure.source.table)].id} for figure in figures}
    data |= {f"{own.id}-rows": pack(own.source.table, own.decimals, is_large) for own in owners.values()}
    data |= {block.id: _table_data(block, is_sample) for block in blocks if isinstance(block, Table | Panels)}
    views = [
        (model, deflated(json.dumps(own, ensure_ascii=False).encode()))
        for model, own in language_views(connection).items()
    ]
    shared = {
        "axes": axes,
        "config": CONFIG,
        "themes": THEMES,
        "layout": LAYOUT,
        "selectors": SELECTORS,
        "sampleNote": SAMPLE_NOTE * is_sample,
        **_page_choices(connection),
    }
    return template("page.html").render(
        build=build,
        n_models=len(axes["models"]),
        warnings=answer_warnings(connection),
        not_current=not_current(connection),
        sections=sections,
        shared=shared,
        data=data | {"language-view": views},
        libraries=vega_bundle() if figures else None,
    )


def _page_choices(connection: DuckDBPyConnection) -> dict[str, Any]:
    """The page opens on the model with the most results. A model's questions come before its facts."""
    models = rows(connection, "select model, count_if(status = 'published') as n from analyses group by model")
    query = "select model, dataset from answer_headlines order by chance_accuracy is not null, dataset"
    datasets = grouped(rows(connection, query), "model")
    return {
        "models": [[row["model"], [own["dataset"] for own in datasets.get(row["model"], [])]] for row in models],
        "firstModel": max(models, key=lambda row: row["n"])["model"] if models else None,
    }


def _figure_data(figure: Figure) -> dict[str, Any]:
    found = figure.source.table
    return {
        "title": figure.title,
        "selectors": [
            {"name": name, "choices": offered(name, found), "preferred": preferred(name, found)}
            for name in figure.selectors
        ],
        "charts": list(figure.specs.items()),
        "drawsTrees": figure.draws_trees,
    }


def _table_data(block: Table | Panels, is_sample: bool) -> dict[str, Any]:
    data: dict[str, Any] = {
        "files": [
            {
                "name": name,
                "csv": deflated(as_csv(table).encode()),
                "tex": deflated(as_latex(table, is_sample).encode()),
            }
            for name, table in named_tables(block)
        ]
    }
    if isinstance(block, Panels):
        data["selector"] = {"name": block.selector, "choices": choices_of(block.selector, list(block.tables))}
        data["panels"] = list(block.tables)
    return data
