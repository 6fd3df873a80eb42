"""What the published warehouse holds."""

from typing import NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.warehouse.reading import connect
from glottoscope.workspace.layout import Workspace

_PARTITIONS = """
    select asset, model, fingerprint, strftime(created_at, '%Y-%m-%dT%H:%M:%S+00:00')
    from provenance where model is not null
"""


class Partition(NamedTuple):
    asset: str
    model: str
    fingerprint: str
    created_at: str


class Published(NamedTuple):
    fingerprint: str
    partitions: set[Partition]
    analyses: set[tuple[str, str]]  # (model, analysis)
    names: set[str]  # of its models and data sets


def last_published(workspace: Workspace) -> Published | None:
    """None if there is no warehouse, or it cannot be read: either way a new one is due."""
    try:
        with connect(workspace) as connection:
            ((fingerprint,),) = connection.sql("select fingerprint from build").fetchall()
            names = "select model from analyses union select source from provenance where model is null"
            return Published(
                fingerprint,
                {Partition(*row) for row in connection.sql(_PARTITIONS).fetchall()},
                set(connection.sql("select model, analysis from analyses where status = 'published'").fetchall()),
                {name for (name,) in connection.sql(names).fetchall()},
            )
    except (GlottoscopeError, ValueError):
        return None
