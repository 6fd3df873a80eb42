"""A checksum of a whole Parquet file, kept in its own footer.

Parquet's page checksums are written too, but they leave out the page headers and the footer, and DuckDB ignores them.
"""

import zlib
from pathlib import Path
from typing import BinaryIO

from glottoscope.workspace.digests import file_state
from glottoscope.workspace.layout import Workspace, write_text

_MARK, _BLANK = b"glottoscope-crc32:", b"00000000"
ROOM = {b"checksum": _MARK + _BLANK}  # for the footer, before `seal`
_WORTH_REMEMBERING_BYTES = 8 * 1024**2
_CHUNK_BYTES = 1024**2


def seal(path: Path) -> None:
    with path.open("r+b") as file:
        place = _place(file)
        assert place is not None
        value = _checksum(file, place)
        file.seek(place)
        file.write(value)


def is_sealed(path: Path) -> bool:
    with path.open("rb") as file:
        return _place(file) is not None


def is_intact(path: Path, workspace: Workspace | None = None, read_again: bool = False) -> bool:
    """Says whether the file has its checksum. The workspace remembers that of a large one while it is untouched."""
    is_large = path.stat().st_size >= _WORTH_REMEMBERING_BYTES
    memo = workspace.root / "cache" / "intact" / file_state(path) if workspace and is_large else None
    if memo and memo.exists() and not read_again:
        return True
    with path.open("rb") as file:
        if (place := _place(file)) is None:
            is_good = False
        else:
            file.seek(place)
            is_good = file.read(len(_BLANK)) == _checksum(file, place)
    if memo and workspace and workspace.is_writable:
        write_text(memo, "") if is_good else memo.unlink(missing_ok=True)
    return is_good


def _place(file: BinaryIO) -> int | None:
    """Parquet ends with its footer, the footer's length in four bytes, and four more."""
    end = file.seek(max(0, file.seek(0, 2) - 8))
    start = file.seek(max(0, end - int.from_bytes(file.read(4), "little")))
    found = file.read(min(end - start, 1024**3)).rfind(_MARK)
    return start + found + len(_MARK) if found >= 0 else None


def _checksum(file: BinaryIO, place: int) -> bytes:
    """Computes the checksum of the file as it was with the blank at `place`."""
    value = file.seek(0)
    while chunk := file.read(min(_CHUNK_BYTES, place - file.tell())):
        value = zlib.crc32(chunk, value)
    file.seek(place + len(_BLANK))
    return b"%08x" % zlib.crc32(_BLANK + file.read(), value)
