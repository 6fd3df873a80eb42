"""Which reader a file or a folder of answers needs."""

from collections.abc import Callable
from pathlib import Path

from glottoscope.answers.files.batches import is_request, read_batches
from glottoscope.answers.files.inspect_logs import is_log, read_inspect
from glottoscope.answers.files.lm_eval import RESULTS, SAMPLES, is_sample, read_lm_eval, results_files
from glottoscope.answers.files.rows import Row
from glottoscope.answers.files.tables import read_table
from glottoscope.corpora.folders import files_of_kind, is_table, note_unread, tables_in
from glottoscope.corpora.json_files import JSON_ENDINGS, json_records
from glottoscope.corpora.selection import Languages
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study.data import Source
from glottoscope.text_files import ending

ToolReader = Callable[[list[Path], Source, Notes], list[Row]]
_TOOLS = ((is_sample, read_lm_eval), (is_log, read_inspect), (is_request, read_batches))


def answer_files(path: Path) -> list[Path]:
    """Returns every file that reading this one, or this folder, may open."""
    files = [*files_of_kind(path, is_table), *_nested_logs(path)] if path.is_dir() else [path]
    return list(dict.fromkeys([*files, *(own for file in files for own in results_files(file))]))


def read_source(path: Path, source: Source, languages: Languages, notes: Notes) -> list[Row]:
    found: dict[ToolReader, list[Path]] = {}
    for file in answer_files(path):
        if reader := _tool_reader(file):
            found.setdefault(reader, []).append(file)
    if len(found) > 1:
        raise GlottoscopeError(
            f"{path} has the output of several tools, such as {' and '.join(own[0].name for own in found.values())}. "
            "Give each tool's files as a source of their own."
        )
    for reader, files in found.items():
        note_unread(path, [*files, *(own for file in files for own in results_files(file))], notes)
        return reader(files, source, notes)
    if any(RESULTS.fullmatch(file.name) for file in (path, *path.glob("*.json"), *path.glob("*/*.json"))):
        raise GlottoscopeError(
            f"{path} has lm-evaluation-harness's results, but not its samples. Run it with --log_samples, and give "
            "the folder of its output."
        )
    tables = tables_in(path, source.language, languages, notes)
    return [row for file, code in tables for row in read_table(file, code, source, notes)]


def _nested_logs(folder: Path) -> list[Path]:
    found = (path for pattern in ("samples_*.jsonl*", "*.eval") for path in folder.rglob(pattern))
    return sorted(
        path
        for path in found
        if (path.suffix == ".eval" or SAMPLES.fullmatch(path.name))
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _tool_reader(path: Path) -> ToolReader | None:
    """Returns the reader that the file's first record calls for, or None for a table."""
    if ending(path) == ".eval":
        return read_inspect
    if ending(path) not in JSON_ENDINGS:
        return None
    _, first = next(json_records(path), (0, None))
    if first is None and SAMPLES.fullmatch(path.name):
        return read_lm_eval
    return next((reader for is_own, reader in _TOOLS if isinstance(first, dict) and is_own(first)), None)
