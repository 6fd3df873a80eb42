"""One line for each analysis that is not in the warehouse, or not wholly."""

from duckdb import DuckDBPyConnection

from glottoscope.steps.declaration import Analysis
from glottoscope.warehouse.rows import grouped, literal, rows
from glottoscope.warehouse.wording import some_models

_VERBS = {"not current": "is not current", "not possible": "is not possible", "published": "is incomplete"}


def not_run(connection: DuckDBPyConnection, analysis: Analysis) -> list[str]:
    statuses = rows(connection, f"from analyses where analysis = {literal(analysis.name)}")
    lines = []
    for (status, note), found in grouped(statuses, "status", "note").items():
        if status != "published" or note:
            who = "" if len(found) == len(statuses) else f" for {some_models([row['model'] for row in found])}"
            what = _VERBS.get(status, "did not run")
            lines.append(f"{analysis.title} {what}{who}. {note or ''}".strip())
    return lines


def not_current(connection: DuckDBPyConnection) -> list[str]:
    behind = grouped(rows(connection, "from analyses where status = 'not current' order by analysis"), "model")
    return [f"{model} ({', '.join(row['analysis'] for row in own)})" for model, own in behind.items()]
