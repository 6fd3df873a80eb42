"""The code location that `dagster dev` and `glottoscope ui` load."""

import os

import dagster as dg

from glottoscope.workspace.opening import open_project
from orchestration.definitions import build_definitions
from orchestration.history import reuse_engines


@dg.definitions
def definitions() -> dg.Definitions:
    """The starter study in ./results, unless the two variables say otherwise."""
    reuse_engines()
    study, workspace = os.environ.get("GLOTTOSCOPE_STUDY"), os.environ.get("GLOTTOSCOPE_WORKSPACE") or "results"
    return build_definitions(open_project(study, workspace))
