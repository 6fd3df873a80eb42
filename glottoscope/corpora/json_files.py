"""JSON and JSON Lines. Tools write either under both endings, so a file is any series of JSON values."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glottoscope.corpora.text import MAX_FILE_BYTES, read_lines
from glottoscope.errors import GlottoscopeError

JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_START = re.compile(r"[^\s\ufeff]")


def json_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value with the line that it starts on."""
    text = "".join(read_lines(path, max_line=MAX_FILE_BYTES))
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, end = 1, 0, 0
    while found := _START.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError) as error:
            raise GlottoscopeError(
                f"{path}, line {getattr(error, 'lineno', line)}: this is not valid JSON "
                f"({str(getattr(error, 'msg', error))[:100]}). Mend it, or write the file again."
            ) from None
        yield line, value


def json_records(path: Path) -> Iterator[tuple[int, Any]]:
    """The same, with a list's items in place of the list."""
    return ((line, own) for line, value in json_values(path) for own in (value if isinstance(value, list) else [value]))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return found
