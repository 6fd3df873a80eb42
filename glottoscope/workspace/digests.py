"""Digests of content, never of paths or times, so that moving or copying changes none of them."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.workspace.layout import Workspace, write_text

_WORTH_REMEMBERING_BYTES = 4 * 1024**2


def digest(value: Any) -> str:
    """Returns the SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def table_digest(table: pa.Table) -> str:
    """Returns the SHA-256 of a table's values, whatever Arrow's layout of them."""
    running = hashlib.sha256()
    for start in range(0, len(table), 10_000):
        running.update(json.dumps(table.slice(start, 10_000).to_pydict()).encode())
    return running.hexdigest()


def file_state(path: Path) -> str:
    """Returns a digest that changes whenever the file is written."""
    status = path.stat()
    return digest([str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns])


def file_digest(path: Path, workspace: Workspace | None = None) -> str:
    """Returns a file's SHA-256. The workspace remembers a large file's for as long as it is untouched."""
    memo = None
    if workspace and path.stat().st_size >= _WORTH_REMEMBERING_BYTES:
        memo = workspace.root / "cache" / "digests" / file_state(path)
        saved = memo.read_text(encoding="ascii", errors="replace") if memo.exists() else ""
        if len(saved) == 128 and saved[:64] == saved[64:]:
            return saved[:64]
    with path.open("rb") as file:
        value = hashlib.file_digest(file, "sha256").hexdigest()
    if memo and workspace and workspace.is_writable:
        write_text(memo, value * 2)  # twice, so that damage does not pass for other weights
    return value


def files_digests(paths: Iterable[Path], root: Path, workspace: Workspace | None = None) -> dict[str, str]:
    return {path.relative_to(root).as_posix(): file_digest(path, workspace) for path in sorted(paths)}
