"""The bytes and text of a file, within limits that no real corpus reaches."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from glottoscope.errors import GlottoscopeError

MAX_FILE_BYTES = 2 * 1024**3
MAX_LINE_CHARACTERS = 4_000_000


def plain_name(path: Path) -> Path:
    """Returns the file's name without any `.gz`."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def ending(path: Path) -> str:
    """Returns `.csv` for both `a.CSV` and `a.csv.gz`."""
    return plain_name(path).suffix.lower()


def check_size(path: Path, n_bytes: int, max_bytes: int = MAX_FILE_BYTES) -> None:
    if n_bytes > max_bytes:
        unpacked = "" if n_bytes == path.stat().st_size else " once unpacked"
        raise GlottoscopeError(
            f"{path} is larger than the limit of {max_bytes // 1024**2:,} MB{unpacked}. Use a part of it."
        )


@contextmanager
def within_limits(place: object) -> Iterator[None]:
    """Reports content that is too deeply nested for Python, or too large for the memory, as a fault of `place`."""
    try:
        yield
    except RecursionError:
        raise GlottoscopeError(
            f"{place}: something here is nested too deeply. Check that this is the right file."
        ) from None
    except MemoryError:
        raise GlottoscopeError(f"{place}: there is not enough memory to read this. Use a part of it.") from None


def open_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> BinaryIO:
    """Opens the file's content, unpacked if its name ends in `.gz`."""
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise GlottoscopeError(f"{path} {problem}. Check the path; in a study it is relative to the study file.")
    check_size(path, path.stat().st_size, max_bytes)
    if path.suffix.lower() != ".gz":
        return path.open("rb")
    try:
        with gzip.open(path) as file:
            check_size(path, file.seek(max_bytes + 1), max_bytes)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GlottoscopeError(f"{path} cannot be unpacked ({error}). Copy or pack it again.") from None
    return cast(BinaryIO, gzip.open(path))


def read_lines(path: Path, max_bytes: int = MAX_FILE_BYTES, max_line: int = MAX_LINE_CHARACTERS) -> Iterator[str]:
    """Reads UTF-8, or UTF-16 with its mark. Lines come without the mark, and end in "\\n" whatever the file uses."""
    with open_bytes(path, max_bytes) as content:
        is_utf16 = content.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        content.seek(0)
        file = io.TextIOWrapper(content, "utf-16" if is_utf16 else "utf-8-sig", "surrogateescape")
        try:
            for number, line in enumerate(iter(lambda: file.readline(max_line + 1), ""), 1):
                if not _is_text(line):
                    raise GlottoscopeError(
                        f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8. "
                        "A file that is not text needs its ending: .xlsx, .parquet or .gz."
                    )
                if len(line) > max_line:
                    raise GlottoscopeError(
                        f"{path}, line {number}: longer than the limit of {max_line:,} characters. "
                        "Check that this is the right file."
                    )
                yield line
        except UnicodeDecodeError:
            raise GlottoscopeError(f"{path} starts as UTF-16 but is damaged. Save it again, as UTF-8.") from None


def whole_characters(text: str) -> str:
    """JSON can hold the halves of a surrogate pair, together or alone. UTF-8, and so Parquet, cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_text(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return "\0" not in line
