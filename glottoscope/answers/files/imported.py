"""Answers made elsewhere: a model's files joined with each other, and with the study's questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.files.formats import read_source
from glottoscope.answers.files.joining import Key, check_joinable, joined_rows
from glottoscope.answers.files.question_sets import QuestionSet, count_other_prompts, find_set, question_sets
from glottoscope.answers.files.rows import CONTENT, Row
from glottoscope.answers.files.verdicts import check_verdicts
from glottoscope.answers.schemas import GENERATIONS
from glottoscope.columns import TEXT
from glottoscope.corpora.cells import check_choices, id_key, is_among
from glottoscope.corpora.containers import arrow_table, collector_paused
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.corpora.selection import Languages, in_proportion, select_codes, within_limit
from glottoscope.corpora.tables import note_names
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from glottoscope.study.data import Source
from glottoscope.text_files import within_limits

READER_VERSION = 3  # raise it when the same files would give other rows
OWN_DATASET = "answers"  # the data set of answers that name none and match no question file
_SETTINGS = ("answer_pattern", "grade", "rescore")
# What answer files add to the study's questions. It is not stored with the generations.
FOR_GRADING = ("gold_answers", "choices", "context", *_SETTINGS)
IMPORTED = pa.schema([*GENERATIONS, *map(QUESTIONS.field, FOR_GRADING), pa.field("options", TEXT)])


@collector_paused()
def read_answers(
    sources: Sequence[tuple[Path, Source]], questions: pa.Table, languages: Languages, limit: int | None, notes: Notes
) -> pa.Table:
    """Returns `IMPORTED`. Rows are joined on data set, id and language, and take what they lack from `questions`."""
    sets = question_sets(questions)
    parts = [_read_part(path, source, languages, notes) for path, source in sources]
    check_verdicts(row for rows in parts for row in rows)
    _refuse_unnamed_responses(parts, notes)
    named = _in_data_sets(parts, sets)
    check_joinable([path for path, _ in sources], parts, named)
    by_dataset, to_stratify = defaultdict(list), set[str]()
    for (_, source), rows in zip(sources, named, strict=True):
        note_names(notes, "without_fidelity", () if source.fidelity else {str(row.dataset) for row in rows})
        to_stratify |= {str(row.dataset) for row in rows if source.stratify}
        for row in rows:
            by_dataset[str(row.dataset)].append(row)

    codes = set(select_codes((row.code for rows in named for row in rows), languages, sources[0][0], notes))
    found: list[dict[str, Any]] = []
    for dataset, rows in by_dataset.items():
        own = sets.get(dataset) or QuestionSet(dataset)
        if n_other := count_other_prompts(rows, own):
            notes.details["n_prompts_unlike_the_questions"] = n_other
        joined = joined_rows(rows, notes)
        if dataset in to_stratify:
            joined = in_proportion(joined, lambda row: row.fields.get("gold_answers", ()))
        answers = list(_answers(joined, own, codes, limit, notes))
        _warn_of_unused_rows(answers, rows, own, sets, notes)
        found += answers
    if not found:
        raise GlottoscopeError(f"{sources[0][0]} has no reply, only prompts or failed requests. Add the job's output.")
    _require_gold_to_rescore(sources, named, sets)
    notes.details["n_with_own_gold"] = sum(bool(row.get("gold_answers")) for row in found)
    notes.details["adds_to_questions"] = any(
        row.fields.get(name) for rows in parts for row in rows for name in FOR_GRADING
    )
    notes.details["has_own_passages"] = any(row.fields.get("context") for rows in parts for row in rows)
    return arrow_table(found, IMPORTED)


def _read_part(path: Path, source: Source, languages: Languages, notes: Notes) -> list[Row]:
    with within_limits(path):
        rows = read_source(path, source, languages, notes)
    settings = {name: value for name in _SETTINGS if (value := getattr(source, name))}
    for row in rows:
        row.fields.update(settings)
        if source.choices and not row.fields.get("choices"):
            row.fields["choices"] = list(source.choices)
    return [row.in_dataset(source.dataset) for row in rows] if source.dataset else rows


def _require_gold_to_rescore(
    sources: Sequence[tuple[Path, Source]], parts: list[list[Row]], sets: dict[str, QuestionSet]
) -> None:
    """The response and the gold answer may each come from another of the model's files, or the gold from the study."""

    def keys(field: str) -> set[tuple[str | None, str, str]]:
        return {(row.dataset, row.code, id_key(row.id)) for rows in parts for row in rows if row.fields.get(field)}

    if not any(source.rescore for _, source in sources):
        return
    responses, golds = keys("response"), keys("gold_answers")
    for name, own in sets.items():
        pairs = own.pairs([row for rows in parts for row in rows if row.dataset == name])
        golds |= {(name, row.code, id_key(row.id)) for row, question in pairs if question["gold_answers"]}
    gradable = responses & golds
    for (path, source), rows in zip(sources, parts, strict=True):
        if source.rescore and gradable.isdisjoint((row.dataset, row.code, id_key(row.id)) for row in rows):
            raise GlottoscopeError(
                f"{path} has `rescore`, but no response of it has a gold answer. Name the gold answers' column under "
                "`columns`, add the `questions` that it answers to the study, or remove `rescore`."
            )


def _refuse_unnamed_responses(parts: list[list[Row]], notes: Notes) -> None:
    likely = notes.details.pop("likely_responses", None)
    if likely and not any("response" in row.fields for rows in parts for row in rows):
        path, column = likely
        raise GlottoscopeError(
            f"{path} has no column named response, but one named {column}. If that is the model's text, write "
            f"{{path: ..., columns: {{response: {column}}}}} in the study. If not, rename or remove it."
        )


def _in_data_sets(parts: list[list[Row]], sets: dict[str, QuestionSet]) -> list[list[Row]]:
    """Rows that name no data set get the one that they answer. With one to choose from, all sources decide together."""
    unnamed = [[row for row in rows if row.dataset is None] for rows in parts]
    if len(sets) > 1:
        chosen = [find_set(rows, sets.values()) for rows in unnamed]
    else:
        chosen = [find_set([row for rows in unnamed for row in rows], sets.values())] * len(parts)
    spelling = {name.casefold(): name for name in sets} | {name: name for name in sets}

    def name(row: Row, own: QuestionSet | None) -> str:
        if row.dataset is None:
            return own.name if own else OWN_DATASET
        return spelling.get(row.dataset) or spelling.get(row.dataset.casefold(), row.dataset)

    return [[row.in_dataset(name(row, own)) for row in rows] for rows, own in zip(parts, chosen, strict=True)]


def _answers(
    joined: dict[Key, Row], own: QuestionSet, codes: set[str], limit: int | None, notes: Notes
) -> Iterator[dict[str, Any]]:
    """Yields one data set's rows, with the questions' spelling of codes and ids."""
    spelling = own.spelling({code for code, _ in joined})
    notes.details.setdefault("prompt_languages", {})[own.name] = sorted({str(find_language(c)) for c in spelling})
    selected = {(spelling[code], name): row for (code, name), row in joined.items() if code in codes}
    kept = within_limit(selected, limit, notes, own.ids)
    notes.leave_out(
        "question without an imported answer",
        sum((code, name) not in selected for code, questions in own.by_code.items() for name in questions),
    )
    for (code, name), row in selected.items():
        has_failed = row.fields.get("has_failed") and not row.fields.get("response")  # and no retry has mended it
        if (code, name) in kept and (has_failed or not CONTENT & row.fields.keys()):
            notes.leave_out("request that failed or was filtered")
        elif (code, name) in kept:
            key = {"dataset": own.name, "prompt_code": code, "question_id": own.ids.get(name, name)}
            yield key | {"language": find_language(code)} | _completed(row, own.by_code.get(code, {}).get(name, {}))


def _completed(row: Row, question: dict[str, Any]) -> dict[str, Any]:
    """A blank is for the pipeline to fill in. A blank response, or label with no response, is an answer."""
    meaningful = {"response", "is_truncated"} if "response" in row.fields else {"imported_label"}
    fields = {field: value for field, value in row.fields.items() if value or field in meaningful}
    fields["prompt"] = fields.get("prompt") or question.get("prompt")
    if "response" not in fields:
        fields.pop("rescore", None)  # its verdict is all there is
    if (
        fields.get("options")
        and question.get("gold_answers")
        and not is_among(question["gold_answers"], fields["choices"])
    ):
        del fields["choices"], fields["options"]  # the study names the answers in another way
    # The study's own gold answers and choices come first. They are kept here only if the file adds to them.
    lists = {name: question.get(name) or fields.get(name, []) for name in ("gold_answers", "choices")}
    if all(lists[name] == question.get(name, []) for name in lists):
        return fields | dict.fromkeys(lists)
    check_choices(lists["gold_answers"], lists["choices"], row.place)
    return fields | lists


def _warn_of_unused_rows(
    answers: list[dict[str, Any]], rows: list[Row], own: QuestionSet, sets: dict[str, QuestionSet], notes: Notes
) -> None:
    """Warns of what is read rightly, but gives fewer figures than the user may expect."""
    warnings = []
    is_scored = any(answer.get("imported_verdict") or answer.get("gold_answers") for answer in answers)
    codes, ids = ({answer[name] for answer in answers} for name in ("prompt_code", "question_id"))
    if is_scored and len(codes) > 1 and len(ids) == len(answers):
        warnings.append(
            f"No question of {own.name} is known to be in two languages, so it has no switch scores. "
            "If they are translations, name the field with their common id under `columns`."
        )
    for other in () if is_scored or own.name in sets else sets.values():
        if other.pairs(rows):
            warnings.append(
                f"{own.name} has ids of the questions {other.name}, but another name or other prompts, so it does "
                f"not get their gold answers. If it should, give the source `dataset: {other.name}`."
            )
    note_names(notes, "warnings", warnings)
