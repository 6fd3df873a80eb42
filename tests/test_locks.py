"""Locks exclude each other and end with their holder, also where the file system has none that work."""

import errno
import fcntl
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest

from glottoscope import locks
from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.database import connect
from glottoscope.workspace.layout import Workspace
from orchestration.commands import is_command_running, using_workspace

LEASE_SECONDS = 1
HOLDER = f"""
import fcntl, socket, sys
from pathlib import Path

from glottoscope import locks
from glottoscope.workspace.layout import Workspace
from orchestration.commands import running_command, using_workspace


def flock(*_):
    raise OSError(int(sys.argv[2]), "injected")


locks.LEASE_SECONDS = {LEASE_SECONDS}
fcntl.flock = flock if int(sys.argv[2]) else fcntl.flock
if sys.argv[3]:
    socket.gethostname = lambda: sys.argv[3]
workspace = Workspace.at(sys.argv[1])
with using_workspace(workspace, Path("first.yaml")), running_command(workspace), workspace.working_on("a") as scratch:
    print(scratch, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def workspace_with(tmp_path, monkeypatch):
    """Gives a workspace whose file system answers a lock with this error. The temporary folder has locks."""

    def make(error):
        root, real = tmp_path / "shared", fcntl.flock

        def flock(file, operation):
            place = os.path.realpath(f"/proc/self/fd/{file if isinstance(file, int) else file.fileno()}")
            if error and place.startswith(str(root)):
                raise OSError(error, "injected")
            real(file, operation)

        monkeypatch.setattr(fcntl, "flock", flock)
        monkeypatch.setattr(locks, "LEASE_SECONDS", LEASE_SECONDS)
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
        return Workspace.at(root).create()

    return make


@contextmanager
def holder(workspace, error, host):
    command = [sys.executable, "-c", HOLDER, workspace.root, str(error), host]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.mark.parametrize(("error", "host"), [(0, ""), (errno.ENOSYS, ""), (errno.ENOSYS, "b"), (errno.ENOLCK, "b")])
def test_a_living_holder_keeps_its_locks_and_a_killed_one_does_not(workspace_with, tmp_path, error, host):
    workspace = workspace_with(error)
    assert workspace.has_locks == (not error)
    with holder(workspace, error, host) as (process, scratch):
        time.sleep(1.5 * LEASE_SECONDS if host else 0)
        workspace.sweep()
        assert (workspace.work_in_progress(), is_command_running(workspace)) == (["a"], True)
        assert os.path.isdir(scratch)  # noqa: PTH112
        with pytest.raises(GlottoscopeError, match="another study"), using_workspace(workspace, tmp_path / "other"):
            pass
        process.kill()
        process.wait()
    with workspace.working_on("a") as own:
        assert list(own.iterdir()) == []
    with using_workspace(workspace, tmp_path / "other"):
        assert (workspace.work_in_progress(), is_command_running(workspace)) == ([], False)
    assert list((workspace.root / "tmp").iterdir()) == list(workspace.root.glob("locks/command-*")) == []


def test_a_holder_that_was_suspended_past_its_lease_stops_and_spoils_nothing(workspace_with):
    workspace = workspace_with(errno.ENOSYS)
    with holder(workspace, errno.ENOSYS, "b") as (process, scratch):
        process.send_signal(signal.SIGSTOP)
        with workspace.working_on("a") as own:
            process.send_signal(signal.SIGCONT)
            assert process.wait(30) == 1 and "lost its lock" in process.stderr.read()
            assert own.is_dir() and str(own) != scratch


def test_neither_an_empty_lease_nor_a_lock_file_from_another_file_system_is_waited_for_for_ever(workspace_with, caplog):
    workspace = workspace_with(errno.ENOSYS)
    for name in ("a.lock", "a.lease"):
        (workspace.root / "locks" / name).touch()
    with workspace.holding("a"):
        assert caplog.messages == ["Waiting for another run, which is working on a"]


@pytest.mark.parametrize(
    ("options", "works"), [("rw,flock", True), ("rw,localflock", False), ("rw,vers=3,nolock,local_lock=all", False)]
)
def test_locks_that_other_hosts_do_not_see_do_not_count(tmp_path, monkeypatch, options, works):
    device = tmp_path.stat().st_dev
    (tmp_path / "mounts").write_text(
        f"25 1 {os.major(device)}:{os.minor(device)} / /scratch rw,relatime shared:1 - lustre server:/fs {options}\n"
        "26 1 999:999 / /home rw - nfs server:/home rw,nolock\n"
    )
    monkeypatch.setattr(locks, "_MOUNTS", tmp_path / "mounts")
    assert locks.has_locks(tmp_path) == works


def test_without_locks_duckdb_opens_a_local_copy_of_the_newest_warehouse(workspace_with, tmp_path):
    workspace = workspace_with(errno.ENOLCK)
    for number in (1, 2):
        with duckdb.connect(tmp_path / "new.duckdb") as new:
            new.execute(f"create table build as select {number} as number")
        (tmp_path / "new.duckdb").replace(workspace.warehouse)
        with connect(workspace) as connection:
            sql = "select number, path from build, duckdb_databases() where not internal"
            assert connection.sql(sql).fetchall() == [(number, str(workspace.for_databases / "warehouse.duckdb"))]
    assert not workspace.for_databases.is_relative_to(workspace.root)
    assert workspace.draft.is_relative_to(workspace.for_databases)
