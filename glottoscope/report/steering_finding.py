"""This finding says what steering bought, and what it cost."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Finding
from glottoscope.warehouse.steering_words import in_brief, trials


def steering_finding(connection: DuckDBPyConnection) -> Iterator[Finding]:
    if found := trials(connection):
        view = {"steering-table.entry": found[0].entry["entry"], "dataset": found[0].dataset}
        yield Finding("Steering", " ".join(in_brief(found, 1)), "steering-table", view)
