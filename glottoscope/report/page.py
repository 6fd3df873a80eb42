"""report.html, made from the published warehouse alone."""

import json
from typing import Any

import jinja2
from altair.utils.schemapi import debug_mode
from duckdb import DuckDBPyConnection
from markupsafe import Markup, escape

from glottoscope.analyses import ANALYSES
from glottoscope.report.absences import not_current, not_run
from glottoscope.report.axes import axis_items
from glottoscope.report.blocks import Block, Figure, Panels, Prose, Section, Table
from glottoscope.report.bundle import vega_bundle
from glottoscope.report.charts import CONFIG
from glottoscope.report.compression import pack
from glottoscope.report.correlations import correlation_section
from glottoscope.report.facts import facts_section
from glottoscope.report.fidelity import fidelity_section
from glottoscope.report.overview import overview_section
from glottoscope.report.queries import rows
from glottoscope.report.records import checks_section, provenance_section
from glottoscope.report.structure import probe_section, similarity_section, tree_section
from glottoscope.report.switching import switch_section
from glottoscope.report.wording import SELECTORS, VALUES
from glottoscope.warehouse.cut_offs import cut_off_warnings

_SECTIONS = (
    overview_section,
    fidelity_section,
    switch_section,
    facts_section,
    correlation_section,
    similarity_section,
    probe_section,
    tree_section,
    checks_section,
    provenance_section,
)


def render_report(connection: DuckDBPyConnection) -> str:
    # Altair would check every chart against Vega-Lite's schema, which takes seconds. A test does that.
    with debug_mode(False):
        sections = [section(connection) for section in _SECTIONS]
        _add_absences(connection, sections)
        sections = [Section(own.id, own.title, list(filter(_has_content, own.blocks))) for own in sections]
        figures = {
            block.id: _figure_data(block)
            for section in sections
            for block in section.blocks
            if isinstance(block, Figure)
        }
    axes = axis_items(connection)
    shared = {"axes": axes, "config": CONFIG, "selectors": SELECTORS, "values": VALUES}
    return (
        _environment()
        .get_template("page.html")
        .render(
            build=next(iter(rows(connection, "from build")), None),
            n_models=len(axes["models"]),
            cut_offs=cut_off_warnings(connection),
            not_current=not_current(connection),
            sections=[section for section in sections if section.blocks],
            shared=shared,
            figures=figures,
            libraries=vega_bundle() if figures else None,
        )
    )


def _add_absences(connection: DuckDBPyConnection, sections: list[Section]) -> None:
    """Those of an analysis with no section of its own go with the checks."""
    by_analysis = {section.analysis or section.id: section for section in sections}
    for analysis in ANALYSES:
        by_analysis.get(analysis.name, by_analysis["checks"]).blocks[:0] = not_run(connection, analysis)


def _has_content(block: Block) -> bool:
    match block:
        case Table() | Figure():
            return len(block.rows) > 0
        case Panels():
            return bool(block.blocks)
        case Prose():
            return bool(block.paragraphs)
    return True


def _figure_data(figure: Figure) -> dict[str, Any]:
    return {
        "title": figure.title,
        "selectors": figure.selectors,
        "charts": {name: chart.to_dict(validate=False) for name, chart in figure.charts.items()},
        "drawsTrees": figure.draws_trees,
        "table": pack(figure.rows, figure.decimals),
    }


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("glottoscope.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Selectors and charts are listed in the order of their dicts.
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "indented": lambda record: json.dumps(record, indent=1, ensure_ascii=False),
        "with_code": _with_code,
    }
    return environment


def _with_code(text: str) -> Markup:
    """`Backticks` as code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return escape(text)
    return Markup().join(Markup("<code>%s</code>") % part if i % 2 else part for i, part in enumerate(parts))
