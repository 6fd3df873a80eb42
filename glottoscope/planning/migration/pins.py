"""Upgrades the pins.

Before format 3, a pin was its bare value, with no digest. Before format 4, the start token had a pin of its own, and
was chosen by another rule.
"""

import json
from contextlib import suppress

from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pin_files import write_pin


def upgrade_pins(workspace: Workspace) -> None:
    for path in workspace.root.glob("pins/*.start.json"):
        path.unlink()
    for path in sorted(workspace.root.glob("pins/*.json")):
        with suppress(ValueError):  # a damaged pin is made again when it is needed
            value = json.loads(path.read_text(encoding="utf-8"))
            if not isinstance(value, dict) or not value.keys() & {"value", "digest"}:
                write_pin(workspace, path.stem, value)
