"""The code location that Dagster's own processes load. `glottoscope ui` and `worker` set the variables."""

import os
from pathlib import Path

import dagster as dg

from glottoscope.workspace.layout import Workspace
from orchestration.definitions import build_definitions


@dg.definitions
def definitions() -> dg.Definitions:
    workspace = Workspace.at(os.environ["GLOTTOSCOPE_WORKSPACE"]).create()
    return build_definitions(Path(os.environ["GLOTTOSCOPE_STUDY"]), workspace)
