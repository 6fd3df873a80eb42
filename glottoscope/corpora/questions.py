"""Question files: any table with id, language and prompt, and the layouts of MultiQ, MGSM and SQuAD."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.corpora.cells import (
    GOLD,
    ID,
    LANGUAGE,
    PROMPT,
    check_choices,
    gold_choice,
    id_key,
    language_column,
    row_code,
)
from glottoscope.corpora.containers import Grid, arrow_table
from glottoscope.corpora.folders import tables_in
from glottoscope.corpora.layouts import LanguageFiles
from glottoscope.corpora.question_columns import Question, QuestionColumns, open_source_table
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.corpora.selection import Languages, in_proportion, select_codes, within_limit
from glottoscope.corpora.tables import Table, note_names
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from glottoscope.study.data import PLAIN, Source
from glottoscope.text_files import ending, read_lines

_KNOWN = {*ID, *LANGUAGE, *PROMPT, *GOLD, "choices"}
_WORD_PROBLEM = re.compile(r'[^\t]+\t"?-?\d[\d.,]*"?\s*')
_WITHOUT_PROMPT = (
    "Some rows have no prompt, so their choices are ranked as whole texts. If they are no minimal pairs, fill in their "
    "prompts, or name that column under `columns`."
)

Key = tuple[str, str]  # prompt_code, question_id


def read_questions(
    files: Path | LanguageFiles,
    dataset: str,
    languages: Languages,
    limit: int | None,
    notes: Notes,
    source: Source = PLAIN,
    is_ranked: bool = False,
    prepare: Callable[[Table, str | None], Table] = lambda table, code: table,
) -> pa.Table:
    """Reads a file, a folder with a table per language, or the files of a path with `{language}`.

    `dataset` is the name of rows that do not give their own. A prompt that does not show its options is followed
    by them, each after its letter, unless they are to be ranked. `prepare` may rewrite each file's table first.
    """
    other_codes: tuple[str, ...]
    if isinstance(files, Path):
        path, other_codes, tables = files, (), tables_in(files, source.language, languages, notes)
    else:
        path, other_codes, tables = files.paths[0], files.codes, [(file, code) for code, file in files.chosen.items()]
        note_names(notes, "files_ignored", files.ignored)
    sets = _question_sets(tables, dataset, source, notes, is_ranked, prepare)
    codes = set(select_codes((code for own in sets.values() for code, _ in own), languages, path, notes))
    note_names(notes, "without_fidelity", () if source.fidelity else sets)
    rows = []
    for name, questions in sets.items():
        asked = {*other_codes, *(code for code, _ in questions)}
        notes.details.setdefault("prompt_languages", {})[name] = sorted({str(find_language(code)) for code in asked})
        ordered = in_proportion(questions, lambda own: own.gold_answers) if source.stratify else questions
        settings = source.model_dump(include={"instruction", "max_new_tokens", "answer_pattern", "grade"})
        rows += [{"dataset": name} | settings | row for row in _rows(ordered, codes, limit, notes, is_ranked)]
    return arrow_table(rows, QUESTIONS)


def _question_sets(
    files: list[tuple[Path, str | None]],
    dataset: str,
    source: Source,
    notes: Notes,
    is_ranked: bool,
    prepare: Callable[[Table, str | None], Table],
) -> dict[str, dict[Key, Question]]:
    sets: dict[str, dict[Key, Question]] = defaultdict(dict)
    ids: dict[tuple[str, str], str] = {}
    places: dict[tuple[str, Key], str] = {}
    lengths: dict[int, Path] = {}  # of the files that are aligned by line
    for file, default in files:
        table = _word_problems(file, lengths) or open_source_table(
            file, _KNOWN, "the columns id, language and prompt", source
        )
        for place, own, (code, name), question in _read_table(
            prepare(table, default), default, source, notes, is_ranked
        ):
            own = own or dataset
            key = (code, ids.setdefault((own, id_key(name)), name))
            if sets[own].setdefault(key, question) != question:
                raise GlottoscopeError(
                    f"{place}: question {name} in {code} differs from the one in {places[own, key]}. "
                    "Remove one, or give it another id or `dataset`."
                )
            notes.leave_out("repeated row", places.setdefault((own, key), place) != place)
    return sets


def _word_problems(path: Path, lengths: dict[int, Path]) -> Table | None:
    """Reads MGSM's layout: no header, and on each line a question, a tab and a number. It returns None for any other.

    The id is the question's position from 0, as in lm-evaluation-harness, so all files must be equally long.
    """
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate(read_lines(path), 1) if ending(path) == ".tsv" else ():
        if _WORD_PROBLEM.fullmatch(line):
            question, gold = line.split("\t")[:2]
            quoted = re.fullmatch(r'"((?:[^"]|"")*)"', question)  # as a spreadsheet saves it
            rows.append(
                (
                    number,
                    [str(len(rows)), quoted[1].replace('""', '"') if quoted else question, gold.strip().strip('"')],
                )
            )
        elif line.strip():
            return None
    if not rows:
        return None
    lengths.setdefault(len(rows), path)
    if len(lengths) > 1:
        counts = " and ".join(f"{own} has {length}" for length, own in lengths.items())
        raise GlottoscopeError(f"Questions without ids are aligned by line, but {counts}. Mend the shorter file.")
    return Table(path, ["id", "prompt", "gold"], 0, grid=Grid("line", rows))


def _read_table(
    table: Table, language: str | None, source: Source, notes: Notes, is_ranked: bool
) -> Iterator[tuple[str, str | None, Key, Question]]:
    """Yields each row's place, data set, key and content."""
    columns = QuestionColumns(table, source, GOLD, is_asked=True, is_ranked=is_ranked)
    code_column = language_column(table, language)
    dataset_column = None if source.dataset else table.find("dataset")
    table.note_ignored(notes)
    for number, (line, cells) in enumerate(table.rows()):
        place, name = table.place(line), columns.id(line, cells)
        code, question = row_code(table, line, cells, code_column, language), columns.read(line, cells)
        # Rows without ids are not taken for translations of each other: each language numbers its own.
        name = name or f"{code}-{number + 1}"
        if number == 0:
            columns.refuse_lost_parts(line, cells, question)
        if question.has_lost_its_answer:  # as in a published benchmark whose option "None" was taken for a gap
            notes.leave_out("question whose right option is empty")
            note_names(
                notes, "warnings", ["Questions whose right option is empty are left out; provenance counts them."]
            )
            continue
        check_choices(question.gold_answers, question.choices, place)
        if is_ranked:
            question = question._replace(gold_answers=[gold_choice(question.gold_answers, question.choices, place)])
            if not question.prompt and not columns.names_minimal_pairs:
                note_names(notes, "warnings", [_WITHOUT_PROMPT])
        dataset = None if dataset_column is None else table.filled(line, cells, dataset_column)
        yield place, dataset, (code, name), question


def _rows(
    questions: dict[Key, Question], codes: set[str], limit: int | None, notes: Notes, is_ranked: bool
) -> Iterator[dict[str, Any]]:
    def asked(question: Question) -> str:
        return f"{question.prompt}\n{question.options}" if question.options and not is_ranked else question.prompt

    keys = [key for key in questions if key[0] in codes]
    kept = within_limit(keys, limit, notes)
    if is_ranked and len({name for _, name in keys}) == len(keys):  # no item is in two languages
        kept = {key for code in codes for key in [own for own in keys if own[0] == code][:limit]}
    english = {name: asked(own) for (code, name), own in questions.items() if find_language(code) == "en"}
    for (code, name), question in questions.items():
        if (code, name) in kept:
            key = {"prompt_code": code, "question_id": name, "language": find_language(code)}
            yield key | question._asdict() | {"prompt": asked(question), "english_prompt": english.get(name)}
