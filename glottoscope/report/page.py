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
from glottoscope.report.files import SAMPLE_NOTE, csv_pieces, latex_pieces, named_tables
from glottoscope.report.findings import findings
from glottoscope.report.language_views import language_views
from glottoscope.report.sentences import DATASETS
from glottoscope.report.shown import models_to_show, of_shown, showing
from glottoscope.report.side_by_side import side_by_side
from glottoscope.report.templating import template
from glottoscope.report.terms import define_terms
from glottoscope.report.wording import SELECTORS
from glottoscope.warehouse.notices import answer_warnings
from glottoscope.warehouse.rows import grouped, one_reading, rows
from glottoscope.warehouse.steering import STEERED

# A browser inflates only in the background, and does not wait for that to print. So a small page is not deflated.
_MOST_PLAIN_VALUES = 3_000_000


def render_report(connection: DuckDBPyConnection) -> str:
    with one_reading():
        # A finding's link must lead to its model.
        views = [finding.view for finding in findings(connection)]
        linked = [view[name] for view in views for name in ("model", "steering-table.entry") if name in view]
        with showing(models_to_show(connection, linked)):
            return _page(connection)


def _page(connection: DuckDBPyConnection) -> str:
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
    views = {
        "byModel": [(model, _packed(own)) for model, own in language_views(connection).items()],
        "sideBySide": _packed(side_by_side(connection)),
    }
    shared: dict[str, Any] = {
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
        n_shown=len(shared["models"]),
        warnings=answer_warnings(connection),
        not_current=not_current(connection),
        sections=sections,
        shared=shared,
        data=data | {"language-view": views},
        libraries=vega_bundle() if figures else None,
    )


def _page_choices(connection: DuckDBPyConnection) -> dict[str, Any]:
    """The page opens on the trained model with the most results, and of a series on its last checkpoint."""
    query = f"""
        select model, coalesce(bool_or(is_untrained), false) as is_untrained, count_if(status = 'published') as n,
            coalesce(max(step), -1) as step, bool_or(model in {STEERED}) as is_steered
        from analyses left join models using (model) left join checkpoints using (model) group by model
    """
    models = rows(connection, of_shown(query))
    datasets = grouped(rows(connection, DATASETS), "model")
    first = max(
        models,
        key=lambda row: (row["n"] > 0, not row["is_untrained"], not row["is_steered"], row["n"], row["step"]),
        default=None,
    )
    return {
        "models": [[row["model"], [own["dataset"] for own in datasets.get(row["model"], [])]] for row in models],
        "untrained": [row["model"] for row in models if row["is_untrained"]],
        "firstModel": first and first["model"],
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
                "csv": _packed(csv_pieces(table)._asdict()),
                "tex": _packed(latex_pieces(table, is_sample)._asdict()),
            }
            for name, table in named_tables(block)
        ]
    }
    if isinstance(block, Panels):
        data["selectors"] = [
            {"name": name, "choices": choices_of(name, list({values[at] for values in block.values}))}
            for at, name in enumerate(block.selectors)
        ]
        data["panels"] = block.values
    return data


def _packed(value: Any) -> str:
    return deflated(json.dumps(value, ensure_ascii=False).encode())
