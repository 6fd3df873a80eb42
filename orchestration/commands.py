"""`glottoscope run` publishes for itself, so the UI's sensor must not step in between two of its models."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from glottoscope.workspace.layout import Workspace


@contextmanager
def running_command(workspace: Workspace) -> Iterator[None]:
    lock = workspace.lock(f"command-{uuid.uuid4().hex}")
    try:
        with lock:
            yield
    finally:
        Path(lock.lock_file).unlink(missing_ok=True)


def is_command_running(workspace: Workspace) -> bool:
    return not all(map(is_free, (workspace.root / "locks").glob("command-*.lock")))


def is_free(lock: Path) -> bool:
    """Whether its process has ended. The file is then removed."""
    try:
        with FileLock(lock, timeout=0):
            lock.unlink(missing_ok=True)
    except Timeout:
        return False
    return True
