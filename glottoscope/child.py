"""These child processes cannot outlive their parent: `python -m glottoscope.child MODULE:FUNCTION ARGUMENTS...`.

The parent holds the child's standard input open. However the parent ends, kill -9 included, that pipe closes, and the
child kills its own process group.
"""

import os
import pkgutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import IO

_GRACE_SECONDS = 8
Stream = IO[bytes] | int | None


@contextmanager
def running(
    entry: str,
    *arguments: object,
    folder: Path | None = None,
    stdout: Stream = None,
    stderr: Stream = None,
    without: tuple[str, ...] = (),
) -> Iterator[subprocess.Popen[bytes]]:
    """Calls `entry` in a new process, which lacks each variable whose `NAME=` starts with one of `without`.

    On leaving, a child that is still at work is interrupted, and killed if it does not stop.
    """
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, entry, *map(str, arguments)],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if not f"{name}=".startswith(without)},
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired, KeyboardInterrupt):
                os.killpg(process.pid, signal.SIGINT)
                process.wait(_GRACE_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def import_ours(package: str) -> None:
    """Imports the package that lies beside this one, even if a user's module of that name is earlier on the path."""
    if package not in sys.modules:
        spec = PathFinder.find_spec(package, [str(Path(__file__).parents[1])])
        assert spec and spec.loader, f"{package} is not installed beside glottoscope"
        sys.modules[package] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[package])


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    # A shell's background job ignores interrupts, and so would its children, which are stopped with one.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    import_ours("orchestration")
    sys.argv = sys.argv[1:]
    pkgutil.resolve_name(sys.argv[0])()
