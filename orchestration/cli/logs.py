"""The console gets only warnings, and a file in the workspace's logs folder gets everything."""

import logging
import os
import socket
import sys
from datetime import datetime, timedelta
from pathlib import Path

from glottoscope.workspace.layout import Workspace

_KEPT_LOGS, _KEPT_FOR = 20, timedelta(days=7)


def new_log(workspace: Workspace) -> Path:
    """Returns the path for this run's log, and deletes old ones. Recent ones stay, as their jobs may be running."""
    folder, now = workspace.root / "logs", datetime.now()
    for old in sorted(folder.glob("run-*.log"))[: -_KEPT_LOGS + 1]:
        if old.name < f"run-{now - _KEPT_FOR:%Y%m%d}":
            old.unlink(missing_ok=True)
    return folder / f"run-{now:%Y%m%d-%H%M%S}-{socket.gethostname()}-{os.getpid()}.log"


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


def describe_crash(step: str, cause: str) -> str:
    return f"{step} failed with {cause} (the workspace's logs folder has the traceback)"


def quieten_libraries() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
