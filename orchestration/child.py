"""`python -m orchestration.child MODULE:FUNCTION ARGUMENTS...` runs a command that cannot outlive its parent.

The parent holds our standard input open. However the parent ends, kill -9 included, the pipe closes.
"""

import os
import pkgutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import IO


def start(
    entry: str, arguments: Sequence[str], folder: Path, log: IO[bytes] | None, without: Sequence[str] = ()
) -> subprocess.Popen[bytes]:
    """In a process group of its own, which ends when its `stdin` is closed. `without` names variables to drop."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, entry, *arguments],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if name not in without},
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        start_new_session=True,
    )


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    sys.argv = sys.argv[1:]
    pkgutil.resolve_name(sys.argv[0])()
