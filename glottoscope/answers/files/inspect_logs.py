"""Inspect's logs: a `.eval` archive or a `.json` file for each task."""

import json
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glottoscope.answers.files.rows import (
    FAILED,
    TOKEN_LIMITS,
    Name,
    Row,
    as_written_by,
    by_pattern,
    choose,
    named_field,
    read_task_name,
    refuse_other_settings,
    require_code,
)
from glottoscope.answers.files.targets import options_in, passage_in, target_fields
from glottoscope.corpora.containers import cell_text
from glottoscope.corpora.json_files import json_values
from glottoscope.corpora.names import split_ids
from glottoscope.corpora.tables import note_names
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from glottoscope.study.data import Source
from glottoscope.text_files import check_size, ending, open_bytes

_VALUES = dict.fromkeys(("c", "yes", "true", "1", "1.0"), 1) | dict.fromkeys(("i", "n", "no", "false", "0", "0.0"), 0)
_USED = ("id", "epoch", "input", "output", "scores", "metadata", "error", "target", "choices")

Sample = dict[str, Any]


def is_log(record: dict[str, Any]) -> bool:
    return isinstance(record.get("eval"), dict) and "status" in record


def read_inspect(paths: list[Path], source: Source, notes: Notes) -> list[Row]:
    """The verdicts are the scorer's own. The log of a run that failed is passed over."""
    refuse_other_settings(source, ["scorer", "epoch", "pattern"], ["id", "language"], f"{paths[0]} is from Inspect")
    rows: list[Row] = []
    models: dict[str, Path] = {}
    for path in paths:
        with as_written_by("Inspect", str(path)):
            log = _read_archive(path) if ending(path) == ".eval" else next(json_values(path))[1]
            if log["status"] != "success":
                note_names(notes, "files_ignored", [f"{path.name} (its run did not finish)"])
                continue
            models.setdefault(log["eval"]["model"], path)
            rows += _log_rows(path, log, source, notes)
    if not models:
        raise GlottoscopeError(f"{paths[0]}: the run did not finish. Finish it with `inspect eval-retry`.")
    if len(models) > 1:
        listed = " and ".join(f"{path} ({model})" for model, path in list(models.items())[:2])
        raise GlottoscopeError(f"{listed} are two models' logs. Give each model of the study its own files.")
    return rows


def _read_archive(path: Path) -> dict[str, Any]:
    # Python's own zipfile reads zstd from 3.14.
    from backports.zstd import ZstdError, zipfile

    try:
        with open_bytes(path) as content, zipfile.ZipFile(content) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
            names = dict.fromkeys(archive.namelist())  # a sample that was written again is there twice
            if "header.json" not in names:
                return {"status": "started"}
            samples = (json.loads(archive.read(name)) for name in names if name.startswith("samples/"))
            kept = [{key: sample.get(key) for key in _USED} for sample in samples]
            return dict(json.loads(archive.read("header.json")), samples=kept)
    except (zipfile.BadZipFile, ZstdError, zlib.error, ValueError, EOFError) as error:
        raise GlottoscopeError(f"{path} cannot be read as a log of Inspect ({error}). Copy it again.") from None


def _log_rows(path: Path, log: dict[str, Any], source: Source, notes: Notes) -> Iterator[Row]:
    samples = _one_epoch(path, log, source)
    options = list(dict.fromkeys(name for sample in samples for name in _scores(sample)))
    scorer = choose("scorer", source.scorer, options, f"{path}: the log") if options or source.scorer else None
    note_names(notes, "scored_by", [scorer] if scorer else [])
    has_gold = source.rescore or not str(scorer).startswith("model_graded")  # a grader's target may be a criterion
    for sample, name in zip(samples, _names(path, log["eval"], samples, source), strict=True):
        place = f"{path}, sample {sample['id']}"
        fields: dict[str, Any] = {"prompt": _prompt(sample["input"])}
        if choices := (sample.get("output") or {}).get("choices"):
            fields["response"] = _text(choices[0]["message"]["content"]).encode()
            fields["is_truncated"] = choices[0].get("stop_reason") in TOKEN_LIMITS
        if has_gold:
            fields |= target_fields(sample.get("target"), options_in(sample), place)
        if context := passage_in(sample.get("metadata") or {}, fields["prompt"]):
            fields["context"] = context
        if sample.get("error") and not fields.get("response"):
            fields = {
                field: value for field, value in fields.items() if field not in ("response", "is_truncated")
            } | FAILED
        elif scorer and (choices or scorer in _scores(sample)):
            fields["imported_verdict"] = _verdict(_scores(sample).get(scorer), scorer, place)
        code = require_code(name.language, source, place, "or the field of its metadata under `columns`")
        yield Row(path, place, name.dataset, code, str(name.id), fields)


def _one_epoch(path: Path, log: dict[str, Any], source: Source) -> list[Sample]:
    """Returns the samples of one epoch, in the data set's order."""
    samples = log.get("samples")
    if not samples:
        raise GlottoscopeError(f"{path} has no samples. Run the task again without --no-log-samples.")
    epochs = sorted({str(sample["epoch"]) for sample in samples})
    epoch = choose("epoch", str(source.epoch or "") or None, epochs, f"{path}: the log")
    order = {name: at for at, name in enumerate(log["eval"].get("dataset", {}).get("sample_ids") or ())}
    return sorted((own for own in samples if str(own["epoch"]) == epoch), key=lambda own: order.get(own["id"], 0))


def _names(path: Path, task: dict[str, Any], samples: list[Sample], source: Source) -> Iterator[Name]:
    """The language is in a sample's metadata, the task's arguments, the sample's id or the task's name."""
    ids, name = [cell_text(sample["id"]) for sample in samples], task["task"].rpartition("/")[2]
    arguments = task.get("task_args") or {}
    given = [
        named_field(sample.get("metadata") or {}, source, "language", f"{path}, sample {sample['id']}")
        or _language_field(sample.get("metadata") or {})
        or _language_field(arguments)
        for sample in samples
    ]
    fitting = [by_pattern(source.pattern, own) for own in ids] if source.pattern else [None]
    split = None if source.pattern else split_ids(ids, source.language)
    if all(fitting):
        found = [Name(own.dataset or name, own.language, own.id) for own in fitting if own]
    elif split and all(not code or _is_same(code, own.code) for code, own in zip(given, split, strict=True)):
        if len({own.code for own in split}) == 1 and not (source.language or any(given)):
            _require_one_language(path, name, ids[0], split[0].code, source)
        found = [Name(name, own.code, own.rest) for own in split]
    else:
        found = [read_task_name(name, source, str(path))] * len(ids)
    for sample, whole, code, own in zip(samples, ids, given, found, strict=True):
        named = named_field(sample.get("metadata") or {}, source, "id", f"{path}, sample {whole}")
        yield Name(own.dataset, code or own.language, (own.id or whole) if named is None else cell_text(named))


def _require_one_language(path: Path, task: str, sample: str, code: str, source: Source) -> None:
    """The ids' common start may be any abbreviation."""
    named = read_task_name(task, source, str(path)).language
    if named and not _is_same(named, code):
        raise GlottoscopeError(
            f"{path}: the task {task} seems to be in {named}, but ids such as {sample} in {code}. "
            "Give the source's `language`."
        )


def _language_field(values: dict[str, Any]) -> str | None:
    return next((own for key in ("language", "lang") if isinstance(own := values.get(key), str)), None)


def _is_same(code: Any, other: str) -> bool:
    return find_language(cell_text(code)) == find_language(other)


def _scores(sample: Sample) -> dict[str, Any]:
    """A scorer that gives several values has a name for each: `grader.fluent`."""
    found: dict[str, Any] = {}
    for name, score in (sample.get("scores") or {}).items():
        value = score["value"]
        found |= {f"{name}.{key}": own for key, own in value.items()} if isinstance(value, dict) else {name: value}
    return found


def _verdict(value: Any, scorer: str, place: str) -> str:
    """Inspect leaves a sample without a score out of its accuracy, so no other verdict may take its place."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "NaN"
    number = _VALUES.get(value.lower()) if isinstance(value, str) else value
    if number not in (0, 1):
        raise GlottoscopeError(
            f"{place}: {scorer} gives {str(value)[:40]}, but an answer here is right or wrong. Name another "
            "`scorer`, or score the log again without partial credit (`inspect score`)."
        )
    return "1" if number else "0"


def _prompt(value: Any) -> str:
    """Returns the text, or the user's last message of a list."""
    said = [value] if isinstance(value, str) else [own["content"] for own in value if own["role"] == "user"]
    return _text(said[-1]).strip() if said else ""


def _text(content: Any) -> str:
    """Returns a message's text, without reasoning and images."""
    parts = [content] if isinstance(content, str) else [own["text"] for own in content if own["type"] == "text"]
    return cell_text("\n".join(parts))
