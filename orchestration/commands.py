"""Each command that is at work in a workspace holds a lock, which a crash frees."""

import os
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from glottoscope import locks
from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.layout import Workspace


@contextmanager
def using_workspace(workspace: Workspace, study: Path) -> Iterator[None]:
    """Admits any number of commands and runs of one study. Two studies would keep replacing each other's results."""
    own, named = os.fsencode(study.resolve()), workspace.root / "locks" / "study.txt"
    with ExitStack() as held:
        with workspace.holding("users"):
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
    """Marks `glottoscope run` as at work, so that the UI's sensor does not publish between two of its models."""
    return _holding(workspace, "command")


def is_command_running(workspace: Workspace) -> bool:
    return _is_held(workspace, "command")


@contextmanager
def _holding(workspace: Workspace, kind: str) -> Iterator[None]:
    name = f"{kind}-{uuid.uuid4().hex}"
    try:
        with workspace.holding(name):
            yield
    finally:
        workspace.lock_path(name).unlink(missing_ok=True)


def _is_held(workspace: Workspace, kind: str) -> bool:
    names = {path.name.partition(".")[0] for path in (workspace.root / "locks").glob(f"{kind}-*")}
    return any(locks.is_held(workspace.lock_path(name), remove_if_free=True) for name in names)
