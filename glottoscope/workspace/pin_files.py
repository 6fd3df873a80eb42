"""The small files in which a workspace remembers what it has learnt about a model."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace, write_text
from glottoscope.workspace.store import peek_stamp


def read_pin(workspace: Workspace, name: str) -> Any:
    return read_checked(workspace.root / "pins" / f"{name}.json")


def write_pin(workspace: Workspace, name: str, value: Any) -> None:
    if workspace.is_writable:
        write_checked(workspace.root / "pins" / f"{name}.json", value)


def read_checked(path: Path) -> Any:
    """Returns None if the file is missing or damaged."""
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        if record["digest"] == digest(record["value"]):
            return record["value"]
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        pass
    logging.getLogger(__name__).warning("%s is damaged, and is made again", path)
    return None


def write_checked(path: Path, value: Any) -> None:
    write_text(path, json.dumps({"value": value, "digest": digest(value)}))


def commit_in_use(workspace: Workspace, hub: str) -> str | None:
    """Finds the commit behind the current results of a hub id whose pin is lost. The hub may have moved on since."""
    # A commit that another pin holds is one that the study asked for by `revision`.
    asked_for = json.dumps([read_pin(workspace, path.stem) for path in workspace.root.glob("pins/*.json")])
    stamps = map(peek_stamp, workspace.root.glob("parquet/*/model=*/data.parquet"))
    used = [(stamp.created_at, commit) for stamp in stamps if stamp for commit in revisions_in(stamp.inputs, hub)]
    return max((own for own in used if own[1] not in asked_for), default=(None, None))[1]


def revisions_in(value: Any, hub: str | None) -> Iterator[str]:
    """Yields the commits of this hub id that a stamp's inputs name, or with None the digests of folders."""
    if isinstance(value, dict):
        if value.get("hub") == hub and value.get("revision"):
            yield value["revision"]
        for part in value.values():
            yield from revisions_in(part, hub)
