"""The code location that `dagster dev` and `glottoscope ui` load."""

import json
import os
from pathlib import Path

import dagster as dg

from glottoscope.child import import_ours
from glottoscope.planning.opening import open_project


@dg.definitions
def definitions() -> dg.Definitions:
    """Loads the starter study in ./results, unless $GLOTTOSCOPE_STUDY and $GLOTTOSCOPE_WORKSPACE say otherwise."""
    import_ours("orchestration")  # the UI loads this file by its path, since a user's module may have that name
    from orchestration.definitions import build_definitions
    from orchestration.ui.following import MANIFEST

    study, workspace = os.environ.get("GLOTTOSCOPE_STUDY"), os.environ.get("GLOTTOSCOPE_WORKSPACE") or "results"
    manifest = json.loads(Path(os.environ[MANIFEST]).read_bytes()) if MANIFEST in os.environ else None
    return build_definitions(open_project(study, workspace), manifest=manifest)
