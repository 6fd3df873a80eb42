"""The rows of a model's several answer files, joined on data set, id and language."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from glottoscope.answers.files.rows import CONTENT, Row
from glottoscope.corpora.cells import id_key
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes

_IN_MESSAGES = {"imported_label": "detected_language", "imported_verdict": "verdict", "gold_answers": "gold answer"}

Key = tuple[str, str]  # prompt_code, `id_key`


def check_joinable(paths: list[Path], parts: list[list[Row]], named: list[list[Row]]) -> None:
    """Rows that should join and do not would count each prompt twice. Sources should, if their contents differ."""
    if len(paths) == 1:
        return
    contents = [CONTENT & {field for row in rows for field in row.fields} for rows in parts]
    # A source that leaves its data set open may be meant for any.
    datasets = [{row.dataset for row in rows} for rows in parts]
    keys = [{(row.dataset, row.code, id_key(row.id)) for row in rows} for rows in named]
    for at, path in enumerate(paths):
        partners = [
            other
            for other in range(len(paths))
            if not contents[at] & contents[other] and other != at
            if datasets[at] & datasets[other] or (None in datasets[at] | datasets[other] and _overlap(keys, at, other))
        ]
        if not partners:
            continue
        theirs = set().union(*(keys[other] for other in partners))
        codes, their_codes = ({code for _, code, _ in own} for own in (keys[at], theirs))
        unmatched = {find_language(code): code for code in their_codes - codes}
        clashes = sorted(
            f"{code} and {unmatched[key]}" for code in codes - their_codes if (key := find_language(code)) in unmatched
        )
        if clashes or not keys[at] & theirs:
            problem = f"write one language as {clashes[0]}" if clashes else "have no id and language in common"
            raise GlottoscopeError(
                f"{path} and {paths[partners[0]]} {problem}, so they cannot be joined. Use the same ids, language "
                "codes and `dataset` in both, or give each its own `dataset` if they answer different questions."
            )


def _overlap(keys: list[set[Any]], one: int, other: int) -> bool:
    """Says whether two sources share an id and a language, whatever the data set."""
    return not {key[1:] for key in keys[one]}.isdisjoint(key[1:] for key in keys[other])


def joined_rows(rows: list[Row], notes: Notes) -> dict[Key, Row]:
    """Returns one row for each key. Another file may fill a blank; within one file, a blank and a value disagree."""
    joined: dict[Key, Row] = {}
    seen: dict[Path, set[Key]] = defaultdict(set)
    for row in rows:
        key = (row.code, id_key(row.id))
        in_file = seen[row.file]
        is_repeat = key in in_file
        in_file.add(key)
        if key not in joined:
            joined[key] = Row(*row[:-1], dict(row.fields))
            continue
        notes.leave_out("repeated row", is_repeat)
        known = joined[key].fields
        for field, value in row.fields.items():
            earlier = known.setdefault(field, value)
            if earlier != value and (is_repeat or (earlier and value)) and _spaced(earlier) != _spaced(value):
                raise GlottoscopeError(
                    f"{row.place}: id {row.id} in {row.code} has another {_IN_MESSAGES.get(field, field)} in an "
                    f"earlier row or file ({joined[key].place}). Keep one; each model needs its own files, and each "
                    "set of questions its own `dataset`."
                )
            # MultiQ's files of labels have each response on one line, and those of verdicts have it as it was.
            is_text = earlier != value and isinstance(value, str | bytes)
            is_flattened = is_text and _text(earlier) == _spaced(value) != _text(value).strip()
            known[field] = value if is_flattened or not earlier else earlier
    return joined


def _spaced(value: Any) -> Any:
    return " ".join(_text(value).split()) if isinstance(value, str | bytes) else value


def _text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else value
