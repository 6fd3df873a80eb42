"""What the published warehouse holds, and whether the report shows it."""

import os
from typing import NamedTuple

import duckdb

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.code import code_inputs
from glottoscope.workspace.database import connect
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace

_PARTITIONS = """
    select asset, model, fingerprint, strftime(created_at, '%Y-%m-%dT%H:%M:%S+00:00')
    from provenance where model is not null order by all
"""


class Partition(NamedTuple):
    asset: str
    model: str
    fingerprint: str
    created_at: str  # a forced partition keeps its fingerprint


def published_partitions(connection: duckdb.DuckDBPyConnection) -> list[Partition]:
    return [Partition(*row) for row in connection.sql(_PARTITIONS).fetchall()]


class Published(NamedTuple):
    fingerprint: str
    partitions: set[Partition]
    analyses: set[tuple[str, str]]  # (model, analysis)
    names: set[str]  # of its models and data sets


def last_published(workspace: Workspace) -> Published | None:
    """Returns what the warehouse holds, or None if it is missing or unreadable, so that a new one is due."""
    try:
        with connect(workspace) as connection:
            ((fingerprint,),) = connection.sql("select fingerprint from build").fetchall()
            names = "select model from analyses union select source from provenance where model is null"
            return Published(
                fingerprint,
                set(published_partitions(connection)),
                set(connection.sql("select model, analysis from analyses where status = 'published'").fetchall()),
                {name for (name,) in connection.sql(names).fetchall()},
            )
    except (GlottoscopeError, ValueError):
        return None


def report_fingerprint(warehouse_fingerprint: str) -> str:
    # The module is only named: it is on a floor above this one.
    return digest([warehouse_fingerprint, code_inputs("glottoscope.report.page")])


def report_last_line(fingerprint: str) -> bytes:
    return f"\n<!-- {fingerprint} -->\n".encode()


def is_report_current(workspace: Workspace) -> bool:
    published = last_published(workspace)
    if published is None or not workspace.report.exists():
        return False
    expected = report_last_line(report_fingerprint(published.fingerprint))
    with workspace.report.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(expected)))
        return file.read() == expected
