"""JSON and JSON Lines. Tools write either under both endings, so a file is any series of JSON values."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glottoscope.errors import GlottoscopeError
from glottoscope.text_files import MAX_FILE_BYTES, read_lines, within_limits

JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_START = re.compile(r"[^\s\ufeff]")


def json_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Yields each value with the line that it starts on. Little more than one value is in memory at a time."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    lines = read_lines(path, max_line=MAX_FILE_BYTES)
    line = 1  # of the position `counted` in `text`
    for text in lines:
        counted = end = 0
        while found := _START.search(text, end):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            try:
                with within_limits(f"{path}, line {line}"):
                    value, end = decoder.raw_decode(text, counted)
            except ValueError as error:
                at = getattr(error, "pos", counted)
                # A value that goes on over more lines is tried again with twice the text, which keeps the time linear.
                if at == len(text) and (more := _take(lines, len(text) - counted)):
                    text, counted, end = text[counted:] + more, 0, 0
                    continue
                line += text.count("\n", counted, at)
                raise GlottoscopeError(
                    f"{path}, line {line}: this is not valid JSON ({str(getattr(error, 'msg', error))[:100]}). "
                    "Mend it, or write the file again."
                ) from None
            yield line, value
        line += text.count("\n", counted)


def _take(lines: Iterator[str], n_characters: int) -> str:
    """Returns the next lines, up to the one that reaches this many characters."""
    taken = []
    while n_characters > 0 and (line := next(lines, "")):
        taken.append(line)
        n_characters -= len(line)
    return "".join(taken)


def json_records(path: Path) -> Iterator[tuple[int, Any]]:
    """Yields what `json_values` does, with a list's items in place of the list."""
    return ((line, own) for line, value in json_values(path) for own in (value if isinstance(value, list) else [value]))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return found
