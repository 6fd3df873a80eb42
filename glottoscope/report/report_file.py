"""The file report.html in a workspace. Its last line says which warehouse it shows."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import duckdb

from glottoscope.errors import GlottoscopeError
from glottoscope.planning.published import report_fingerprint, report_last_line
from glottoscope.workspace.layout import FORMAT_VERSION, Workspace, move_into_place


def checked_build(connection: duckdb.DuckDBPyConnection) -> str:
    """Returns the warehouse's fingerprint, or raises if an earlier Glottoscope built it."""
    ((built, format_version),) = connection.sql("select fingerprint, format_version from build").fetchall()
    if format_version < FORMAT_VERSION:
        raise GlottoscopeError("An earlier Glottoscope built this warehouse. Run the study to build it again.")
    return str(built)


def write_report(workspace: Workspace, connect: Callable[[], AbstractContextManager[duckdb.DuckDBPyConnection]]) -> str:
    from glottoscope.report.page import render_report

    if not workspace.warehouse.exists():
        raise GlottoscopeError("There is no warehouse to report on yet. Materialise it first.")
    # Holding the warehouse's lock keeps the report of an older build from landing after that of a newer one.
    with workspace.working_on("warehouse") as scratch, connect() as connection:
        fingerprint = report_fingerprint(checked_build(connection))
        draft = scratch / "report.html"
        draft.write_bytes(render_report(connection).encode() + report_last_line(fingerprint))
        move_into_place(draft, workspace.report)
    return fingerprint
