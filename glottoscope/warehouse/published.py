"""What the published warehouse holds."""

from typing import NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.warehouse.reading import Partition, connect, published_partitions
from glottoscope.workspace.layout import Workspace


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
