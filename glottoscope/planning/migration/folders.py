"""Before format 4, a workspace did not remember its models' folders. Some may be gone by now.

The warehouse says where each lay, and the stamps say what it was. Such a record has no copy of the tokenizer.
"""

from contextlib import suppress

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.database import connect
from glottoscope.workspace.folders import Folder, Record, record_path, write_record
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import peek_stamp


def record_folders(workspace: Workspace) -> None:
    for name, source in _sources(workspace).items():
        stamps = filter(None, map(peek_stamp, workspace.root.glob(f"parquet/*/model={name}/data.parquet")))
        made = [own.inputs for own in sorted(stamps, key=lambda own: own.created_at) if "model" in own.inputs]
        identity = made[-1]["model"] if made else {}
        if identity.get("hub", "") is None and not record_path(name, workspace).exists():
            parts = {"hub": identity} | {part: identity[part] for part in ("base", "tokenizer") if part in identity}
            folders = {part: Folder("", own["revision"]) for part, own in parts.items() if own["hub"] is None}
            start = next(
                (own["start token"] for own in made if own["model"] == identity and "start token" in own), None
            )
            write_record(Record(name, source, folders, start_token=start), workspace)


def _sources(workspace: Workspace) -> dict[str, str]:
    """Returns each model's `hub`. Format 1 has no table `models`, and a model that failed is only there."""
    found: dict[str, str] = {}
    for table in ("provenance", "models"):
        with suppress(GlottoscopeError), connect(workspace) as connection:
            found |= dict(connection.sql(f"select model, source from {table} where model is not null").fetchall())
    return found
