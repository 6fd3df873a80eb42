"""Lines of a UTF-8 file, within limits that no real corpus reaches."""

from collections.abc import Iterator
from pathlib import Path

from glottoscope.errors import GlottoscopeError

MAX_FILE_BYTES = 2 * 1024**3
MAX_LINE_CHARACTERS = 4_000_000


def read_lines(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Iterator[str]:
    """Yields lines without a byte-order mark, each ending in "\\n" whatever the file uses."""
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise GlottoscopeError(f"{path} {problem}. Check the path; in a study it is relative to the study file.")
    if path.stat().st_size > max_bytes:
        raise GlottoscopeError(f"{path} is larger than the limit of {max_bytes // 1024**2:,} MB. Use a part of it.")
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if not _is_text(line):
                raise GlottoscopeError(f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
            if len(line) > MAX_LINE_CHARACTERS:
                raise GlottoscopeError(
                    f"{path}, line {number}: longer than the limit of {MAX_LINE_CHARACTERS:,} characters. "
                    "Check that this is the right file."
                )
            yield line


def _is_text(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return "\0" not in line
