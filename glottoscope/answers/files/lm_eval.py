"""What lm-evaluation-harness writes with `--log_samples`: samples_TASK_TIME.jsonl beside results_TIME.json."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from glottoscope.answers.files.pairing import kept_apart_unless_parallel
from glottoscope.answers.files.rows import (
    Row,
    as_written_by,
    choose,
    named_field,
    read_task_name,
    refuse_other_settings,
    require_code,
)
from glottoscope.answers.files.targets import options_in, passage_in, target_fields
from glottoscope.corpora.containers import cell_text
from glottoscope.corpora.json_files import json_records, json_values
from glottoscope.corpora.options import after_passage, letter_position
from glottoscope.corpora.tables import note_names
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import language_key, language_name
from glottoscope.notes import Notes
from glottoscope.study.data import Source
from glottoscope.text_files import plain_name

SAMPLES = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.:-]+)\.jsonl(\.gz)?")
RESULTS = re.compile(r"results_\d{4}-\d\d-\d\dT[\d.:-]+\.json")
_TOOL = "lm-evaluation-harness"
_USUAL_METRICS = ("acc", "exact_match")
# Under other metrics, such as BLEU or pass@1, the target is a translation or a test, and no gold answer.
_MATCHES_THE_TARGET = re.compile(r"(acc|em|exact|math_verify)(_\w+)?")

Sample = dict[str, Any]


class _Task(NamedTuple):
    path: Path
    name: str
    results: dict[str, Any]  # the whole results file; empty if there is none
    by_filter: dict[str, dict[int, Sample]]  # by position in the file; only the numbers, since a log can be huge


def is_sample(record: dict[str, Any]) -> bool:
    return {"doc_id", "resps"} <= record.keys()


def results_files(path: Path) -> list[Path]:
    """Returns the results of a samples file's run, if they lie beside it."""
    found = SAMPLES.fullmatch(path.name)
    options = [path.with_name(f"results_{found[2]}.json{packed}") for packed in ("", ".gz")] if found else []
    return [own for own in options if own.is_file()][:1]


def read_lm_eval(paths: list[Path], source: Source, notes: Notes) -> list[Row]:
    """The verdicts are the tool's own. A task that ranks choices gives no response."""
    keys = ["filter", "metric", "pattern"]
    refuse_other_settings(source, keys, ["id", "language", "prompt", "context", "gold"], f"{paths[0]} is from {_TOOL}")
    rows: list[tuple[Row, str]] = []
    names: dict[str, Path] = {}
    filters: dict[str, None] = {}
    models: dict[Any, Path] = {}
    for path in paths:
        with as_written_by(_TOOL, str(path)):
            task = _read_task(path)
            models.setdefault(task.results.get("model_name") or next(iter(models), None), path)
            if names.setdefault(task.name, path) != path or len(models.keys() - {None}) > 1:
                other = names[task.name] if names[task.name] != path else next(iter(models.values()))
                raise GlottoscopeError(
                    f"{other} and {path} are two runs of a task, or two models. Give the folder or the files of one."
                )
            filters |= dict.fromkeys(task.by_filter)
            rows += _task_rows(task, source, notes)
    if source.filter:
        choose("filter", source.filter, list(filters), str(paths[0].parent))
    named = dict(source.columns)
    if not (source.language or source.pattern or "language" in named):
        _require_sure_languages(names, source)
    return _pooled([row for row, _ in rows] if "id" in named else kept_apart_unless_parallel(rows, notes), source)


def _read_task(path: Path) -> _Task:
    name = found[1] if (found := SAMPLES.fullmatch(path.name)) else plain_name(path).stem.removeprefix("samples_")
    results: dict[str, Any] = next((value for own in results_files(path) for _, value in json_values(own)), {})
    listed = results.get("configs", {}).get(name, {}).get("filter_list") or ()
    scored = (key.partition(",")[2] for key in results.get("results", {}).get(name, {}))
    order = [own["name"] for own in listed] or list(dict.fromkeys(filter(None, scored))) or ["none"]
    by_filter, seen = defaultdict[str, dict[int, Sample]](dict), Counter[Any]()
    for position, (line, sample) in enumerate(json_records(path)):
        # In older logs a sample does not name its filter. It is repeated for each, in their order.
        if "filter" not in sample and seen[sample["doc_id"]] >= len(order):
            raise GlottoscopeError(
                f"{path}, line {line}: question {sample['doc_id']} is repeated, and the file does not say for "
                "which filter. Put its run's results_TIME.json beside it."
            )
        numbers = {key: value if isinstance(value, float | int) else None for key, value in sample.items()}
        by_filter[sample.get("filter") or order[seen[sample["doc_id"]]]][position] = numbers
        seen[sample["doc_id"]] += 1
    if not by_filter:
        raise GlottoscopeError(f"{path} has no samples. Run the task again, or remove the file.")
    return _Task(path, name, results, dict(by_filter))


def _task_rows(task: _Task, source: Source, notes: Notes) -> list[tuple[Row, str]]:
    """Returns each row with its target, in the order of `doc_id`."""
    options = list(task.by_filter)
    # Filters differ only in their verdicts, which `rescore` does without.
    is_undecided = source.rescore and len(options) > 1 and not source.filter
    wanted = options[0] if is_undecided or len(options) == 1 else source.filter
    chosen = choose("filter", wanted, options, f"{task.path}: the task")
    scores = task.by_filter[chosen]
    metric = None if is_undecided else _metric(task, list(scores.values()), source)
    if is_undecided:
        warning = f"To see the harness's accuracy beside ours, name a `filter`: {' or '.join(options)}."
        note_names(notes, "warnings", [warning])
    dataset, language, _ = read_task_name(task.name, source, str(task.path))
    note_names(notes, "scored_by", [f"{metric}, filter {chosen}"] if metric else [])
    reported = task.results.get("results", {}).get(task.name, {}).get(f"{metric},{chosen}")
    if metric and isinstance(reported, float | int):
        mean = sum(own[metric] for own in scores.values()) / len(scores)
        if abs(mean - reported) > 1e-6:
            warning = f"{task.path.name} gives {metric} {mean:.4f}, but its results file {reported:.4f}. Is it whole?"
            note_names(notes, "warnings", [warning])

    has_gold = source.rescore or "gold" in source.single_columns or _MATCHES_THE_TARGET.fullmatch(metric or "")
    rows = []
    for line, sample in (record for position, record in enumerate(json_records(task.path)) if position in scores):
        place, doc = f"{task.path}, line {line}", sample.get("doc") or {}
        fields = _texts(sample, source, place)
        if has_gold and "response" in fields:
            fields |= _gold(task, sample, source, place)
        if metric:
            fields["imported_verdict"] = cell_text(sample[metric])
        elif "response" not in fields:
            raise GlottoscopeError(f"{place}: the task has neither responses nor a metric of 1 or 0. Leave it out.")
        own = named_field(doc, source, "language", place) or language
        code = require_code(own, source, place, "or a `pattern` for the tasks' names")
        name = named_field(doc | {"doc_id": sample["doc_id"]}, source, "id", place)
        name = _question_id(sample, doc) if name is None else cell_text(name)
        rows.append((sample["doc_id"], Row(task.path, place, dataset, code, name, fields), str(sample.get("target"))))
    _close_lettered_answers([row for _, row, _ in rows])
    return [(row, target) for _, row, target in sorted(rows, key=lambda own: own[0])]


def _gold(task: _Task, sample: Sample, source: Source, place: str) -> dict[str, Any]:
    doc, target = sample.get("doc") or {}, sample.get("target")
    choices = task.results.get("configs", {}).get(task.name, {}).get("doc_to_choice")
    if (named := named_field(doc, source, "gold", place)) is not None:
        target = named
    elif choices and str(target).isdecimal():  # a position among the task's own choices
        own = choices if isinstance(choices, list) else doc.get(choices)
        target = own[int(str(target))] if isinstance(own, list) else None
    elif isinstance(answers := doc.get("answers"), dict) and target in answers.get("text", ()):
        target = answers  # SQuAD's target is only the first of its answers
    return target_fields(target, options_in(doc), place)


def _close_lettered_answers(rows: list[Row]) -> None:
    """Where all targets are letters and the records do not give the options, the letters are the choices."""
    golds = [row.fields.get("gold_answers", [""])[0] for row in rows]
    positions = [at for gold in golds if (at := letter_position(gold)) is not None]
    if len(positions) == len(rows) and not any("choices" in row.fields for row in rows):
        letters = list(ascii_uppercase[: max(4, max(positions) + 1)])
        for row, at in zip(rows, positions, strict=True):
            row.fields.update(gold_answers=[letters[at]], choices=letters)


def _metric(task: _Task, samples: list[Sample], source: Source) -> str | None:
    """Returns the metric that says right or wrong, or None if there is only a graded score, such as BLEU."""
    numbers = [key for key, value in samples[0].items() if isinstance(value, float | int) and key != "doc_id"]
    usual = [key for key in _USUAL_METRICS if key in samples[0]]
    binary = [key for key in numbers if all(sample.get(key) in (0, 1) for sample in samples)]
    wanted = source.metric or next(iter(usual), None)
    if wanted in samples[0] and wanted not in binary:
        raise GlottoscopeError(
            f"{task.path}: {wanted} is not always 1 or 0, but an answer here is right or wrong. Name a `metric` "
            f"that is (the task has {', '.join(binary) or 'none'}), or leave the task out."
        )
    return choose("metric", wanted, binary, f"{task.path}: the task") if wanted or binary else None


def _question_id(sample: Sample, doc: dict[str, Any]) -> str:
    """Belebele's rows are in another order in each language."""
    is_belebele = {"link", "question_number"} <= doc.keys()
    return f"{doc['link']} {doc['question_number']}" if is_belebele else cell_text(sample["doc_id"])


def _texts(sample: Sample, source: Source, place: str) -> dict[str, Any]:
    """The logged prompt has the chat template and any examples around it, and would hide an echo of the question."""
    requests = sample.get("arguments") or [["", {}]]
    first = (
        [value for _, value in sorted(requests["gen_args_0"].items())] if isinstance(requests, dict) else requests[0]
    )
    doc = sample.get("doc") or {}
    asked = {key: text for key, text in doc.items() if isinstance(text, str) and text.strip() and text in first[0]}
    question = named_field(doc, source, "prompt", place) or asked.get("question") or asked.get("prompt")
    context = cell_text(named_field(doc, source, "context", place)).strip() or passage_in(doc, first[0])
    question = cell_text(question or max(asked.values(), key=len, default=first[0])).strip()
    fields: dict[str, Any] = {"prompt": after_passage(question, context)}
    if context and context != question:
        fields["context"] = context
    # A ranked choice has a pair of figures here, and a perplexity has one figure and no second argument.
    if isinstance(response := sample["resps"][0][0], str) and len(first) > 1:
        fields["response"] = cell_text(response).encode()
    return fields


def _require_sure_languages(tasks: dict[str, Path], source: Source) -> None:
    """`to` in the middle of a name is Tongan only if the task is there in another language too."""
    names = {task: read_task_name(task, source, str(path)) for task, path in tasks.items()}
    n_languages = Counter(name.dataset for name in set(names.values()))
    for task, (dataset, code, _) in names.items():
        words = re.split("[-_]", task.lower())
        if (
            code
            and len(code) <= 3
            and code in words[1:-1]
            and code not in (words[0], words[-1])
            and n_languages[dataset] == 1
        ):
            raise GlottoscopeError(
                f"{tasks[task]}: {code} in the name {task} could be {language_name(language_key(code, task))}, or "
                'something else. Give the source\'s `language`, or a `pattern` such as "task_{language}_{dataset}".'
            )


def _pooled(rows: list[Row], source: Source) -> list[Row]:
    """Tasks that the source makes one data set, such as MMLU's subjects, each count their questions from 0."""
    is_pooled = source.dataset and len({row.dataset for row in rows}) > 1
    return [row._replace(id=f"{row.dataset}:{row.id}") for row in rows] if is_pooled else rows
