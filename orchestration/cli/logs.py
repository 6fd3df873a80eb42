"""The console gets only warnings, and a file in the workspace's logs folder gets everything."""

import logging
import os
import sys
from datetime import datetime
from pathlib import Path

from glottoscope.workspace.layout import Workspace

_KEPT_LOGS = 20


def new_log(workspace: Workspace) -> Path:
    """Returns the path for this run's log, and deletes the oldest logs."""
    folder = workspace.root / "logs"
    for old in sorted(folder.glob("run-*.log"))[: -_KEPT_LOGS + 1]:
        old.unlink(missing_ok=True)
    return folder / f"run-{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.log"


def log_to(file: Path) -> None:
    logging.basicConfig(
        handlers=[logging.FileHandler(file, encoding="utf-8", errors="backslashreplace", delay=True)],
        level=logging.INFO,
        format="%(asctime)s %(levelname)s %(name)s: %(message)s",
        force=True,
    )
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # on a full disk, the step's own error is the one to show
    logging.getLogger("runs").setLevel(logging.DEBUG)  # Dagster logs its events at this level
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    logging.getLogger("glottoscope").handlers = [console]
    quieten_libraries()


def quieten_libraries() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
