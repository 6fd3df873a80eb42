"""The sections of a warehouse's report, for the page and for the export."""

from duckdb import DuckDBPyConnection

from glottoscope.planning.analyses import ANALYSES
from glottoscope.report.absences import not_run
from glottoscope.report.blocks import Block, Figure, Findings, Panels, Prose, Section, Summary, Table
from glottoscope.report.sections.atlas import atlas_section
from glottoscope.report.sections.conditions import conditions_section
from glottoscope.report.sections.correlations import correlation_section
from glottoscope.report.sections.facts import facts_section
from glottoscope.report.sections.fidelity import fidelity_section
from glottoscope.report.sections.languages import language_section
from glottoscope.report.sections.links import link_section
from glottoscope.report.sections.overview import overview_section
from glottoscope.report.sections.records import checks_section, provenance_section
from glottoscope.report.sections.resources import resource_section
from glottoscope.report.sections.scores import score_section
from glottoscope.report.sections.similarity import similarity_section
from glottoscope.report.sections.structure import probe_section, tree_section
from glottoscope.report.sections.summary import summary_section
from glottoscope.report.sections.switching import switch_section
from glottoscope.report.sections.training import training_section

_SECTIONS = (
    summary_section,
    training_section,
    language_section,
    overview_section,
    conditions_section,
    score_section,
    fidelity_section,
    switch_section,
    facts_section,
    resource_section,
    atlas_section,
    correlation_section,
    similarity_section,
    link_section,
    probe_section,
    tree_section,
    checks_section,
    provenance_section,
)


def report_sections(connection: DuckDBPyConnection) -> list[Section]:
    """Returns the sections that have something to show, and a last one that says why the others have nothing."""
    absences = {analysis.name: not_run(connection, analysis) for analysis in ANALYSES}
    sections: list[Section] = []
    reasons: list[Block] = []
    for section in (make(connection) for make in _SECTIONS):
        notes = [line for name in section.analyses for line in absences.pop(name, [])]
        section.blocks = [*notes, *filter(_has_content, section.blocks)]
        if section.id != "checks" and all(isinstance(block, str) for block in section.blocks):
            reasons += section.blocks
        else:
            sections.append(section)
    reasons += [line for lines in absences.values() for line in lines]
    return [*sections, Section("not-measured", "Not measured", reasons)] if reasons else sections


def _has_content(block: Block) -> bool:
    match block:
        case Table():
            return bool(block.rows)
        case Figure():
            return len(block.source.table) > 0
        case Panels():
            return bool(block.tables)
        case Prose():
            return bool(block.paragraphs)
        case Findings():
            return isinstance(block, Summary) or bool(block.findings)
    return True
