"""Each command that is at work in a workspace holds a lock of the operating system's, which a crash frees."""

import os
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.layout import Workspace


@contextmanager
def using_workspace(workspace: Workspace, study: Path) -> Iterator[None]:
    """Admits any number of commands and runs of one study. Two studies would keep replacing each other's results."""
    own, named = os.fsencode(study.resolve()), workspace.root / "locks" / "study.txt"
    with ExitStack() as held:
        with workspace.lock("users"):
            other = named.read_bytes() if named.exists() else own
            if _is_held(workspace, "user") and other != own:
                raise GlottoscopeError(
                    f"{workspace.root} is in use by another study, {os.fsdecode(other)}. Wait for its run to end or "
                    "stop its UI, or choose another --workspace."
                )
            if other != own or not named.exists():
                named.write_bytes(own)
            held.enter_context(_holding(workspace, "user"))
        yield


def running_command(workspace: Workspace) -> AbstractContextManager[None]:
    """`glottoscope run` publishes for itself, so the UI's sensor must not step in between two of its models."""
    return _holding(workspace, "command")


def is_command_running(workspace: Workspace) -> bool:
    return _is_held(workspace, "command")


@contextmanager
def _holding(workspace: Workspace, kind: str) -> Iterator[None]:
    lock = FileLock(workspace.root / "locks" / f"{kind}-{uuid.uuid4().hex}.lock", thread_local=False)
    try:
        with lock:
            yield
    finally:
        Path(lock.lock_file).unlink(missing_ok=True)


def _is_held(workspace: Workspace, kind: str) -> bool:
    return not all(map(is_free, (workspace.root / "locks").glob(f"{kind}-*.lock")))


def is_free(lock: Path) -> bool:
    """Says whether the process that held the lock has ended, and if so removes the lock's file."""
    try:
        with FileLock(lock, timeout=0):
            lock.unlink(missing_ok=True)
    except Timeout:
        return False
    return True
