"""The small files in which a workspace remembers what it has learnt about a model."""

import json
from typing import Any

from glottoscope.workspace.layout import Workspace, write_text


def read_pin(workspace: Workspace, name: str, default: Any = None) -> Any:
    """`default` if the file is missing or damaged."""
    path = workspace.root / "pins" / f"{name}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else default


def write_pin(workspace: Workspace, name: str, value: Any) -> None:
    if workspace.is_writable:
        write_text(workspace.root / "pins" / f"{name}.json", json.dumps(value))
