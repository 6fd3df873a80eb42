"""Locks on files, none of which a crash leaves taken.

They are the operating system's wherever that has working ones. Elsewhere they are leases: files that the holder touches
while it lives. A dead holder's lease is taken over at once on its own host, and after `LEASE_SECONDS` on another.
"""

import errno
import fcntl
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, LeaseCompromise, SoftFileLease, Timeout

LEASE_SECONDS = 60
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
# With these options of Lustre and NFS, every lock is granted, but other hosts do not see it.
_ONE_HOST_ONLY = {"localflock", "nolock", "local_lock=all", "local_lock=flock", "local_lock=posix"}
_MOUNTS = Path("/proc/self/mountinfo")


@cache
def has_locks(folder: Path) -> bool:
    """Says whether the folder's file system has locks that all hosts respect."""
    try:
        with tempfile.TemporaryFile(dir=next(filter(Path.exists, (folder, *folder.parents)))) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return not _ONE_HOST_ONLY & _mount_options(os.fstat(file.fileno()).st_dev)
    except OSError as error:
        return error.errno not in _NO_LOCKS


def _mount_options(device: int) -> set[str]:
    mounts = map(str.split, _MOUNTS.read_text(errors="replace").splitlines() if _MOUNTS.exists() else ())
    number = f"{os.major(device)}:{os.minor(device)}"
    return {option for fields in mounts if fields[2] == number for option in fields[-1].split(",")}


def file_lock(path: Path) -> BaseFileLock:
    """Returns the lock whose name is `path`, which ends in `.lock`. To wait for it, use `holding`."""
    if has_locks(path.parent):
        return FileLock(path, thread_local=False)
    # A lease has another suffix, since the files of the system's locks stay behind, and would pass for taken leases.
    return SoftFileLease(
        path.with_suffix(".lease"),
        lease_duration=LEASE_SECONDS,
        heartbeat_interval=LEASE_SECONDS / 12,
        on_compromise=_stop,
        thread_local=False,
    )


def _stop(loss: LeaseCompromise) -> None:
    """Ends the process as a crash would, which loses nothing, since another may now be writing the same files."""
    with suppress(OSError):
        message = f"Error: this run lost its lock {loss.lock_file}, as it does if it is suspended. Run it again."
        print(message, file=sys.stderr, flush=True)
    os._exit(1)


@contextmanager
def holding(path: Path, work: str) -> Iterator[None]:
    """Waits for the lock, and holds it. If that takes a while, it says that another run is working on `work`."""
    lock, has_said = file_lock(path), False
    while True:
        try:
            held = lock.acquire(timeout=2)
            break
        except Timeout:
            if not has_said:
                logging.getLogger(__name__).warning("Waiting for another run, which is working on %s", work)
            has_said = True
            # filelock never takes over an empty lease, which a crash leaves if it comes just after the file was made.
            with suppress(FileNotFoundError):
                if _has_lapsed(lock) and not Path(lock.lock_file).stat().st_size:
                    Path(lock.lock_file).unlink()
    with held:
        yield


def is_held(path: Path, remove_if_free: bool = False) -> bool:
    """Says whether a living process holds the lock. Only a lock that nobody will take again may be removed."""
    lock = file_lock(path)
    try:
        with lock.acquire(timeout=0):
            if remove_if_free:
                path.unlink(missing_ok=True)
    except Timeout:
        if not _has_lapsed(lock):
            return True
        if remove_if_free:
            Path(lock.lock_file).unlink(missing_ok=True)
    return False


def _has_lapsed(lock: BaseFileLock) -> bool:
    """Says whether the lock is a lease that nobody renews. It goes by the file system's clock, as the hosts' differ."""
    if not isinstance(lock, SoftFileLease):
        return False
    path = Path(lock.lock_file)
    try:
        with path.open("rb") as lease, tempfile.TemporaryFile(dir=path.parent) as new:
            return os.fstat(new.fileno()).st_mtime - os.fstat(lease.fileno()).st_mtime > LEASE_SECONDS
    except FileNotFoundError:
        return False
