"""Facts with candidate answers, in BMLAMA's layout: one table per language, aligned by position."""

import re
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from glottoscope.corpora.cells import listed_answers
from glottoscope.corpora.containers import Nested
from glottoscope.corpora.folders import files_by_code, files_of_kind, is_table, note_unread, require_files
from glottoscope.corpora.schemas import FACTS
from glottoscope.corpora.selection import Languages, one_code_per_language
from glottoscope.corpora.tables import NO_COLUMNS, Columns, open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.text_files import ending

_COLUMNS = ("prompt", "ans", "candidate_ans")


class _Fact(NamedTuple):
    prompt: str
    gold: str
    candidates: list[str]
    line: int

    def fault(self) -> str | None:
        if self.prompt.count("<mask>") != 1:
            return "prompt without exactly one <mask>"
        if not all(self.candidates):
            return "fact with an empty candidate"
        if self.candidates.count(self.gold) != 1:
            return "fact whose candidates do not list the answer exactly once"
        return None


def read_facts(
    folder: Path, dataset: str, languages: Languages, limit: int | None, notes: Notes, columns: Columns = NO_COLUMNS
) -> pa.Table:
    """`FACTS`. `question_id` is the row's position, from 1, and `limit` keeps the first positions.

    A row that cannot be scored is left out in its own language. Where languages disagree on a row's number of
    candidates or on the answer's place among them, nothing says which is right, so it is left out in all.
    So is a fact that some language gives fewer than two distinct candidates, which cannot be got wrong.
    """
    files = require_files(files_by_code(files_of_kind(folder, is_table), languages), folder, "en.tsv")
    # A workbook may lie beside the TSV that was saved from it.
    files = {code: [path for path in own if ending(path) == ".tsv"] or own for code, own in files.items()}
    note_unread(folder, (path for own in files.values() for path in own), notes)
    chosen = one_code_per_language(files, languages, lambda code: files[code][0].stat().st_size, folder, notes)
    rows = []
    counts: dict[Path, int] = {}
    shapes, without_choice = defaultdict(set), set()
    for language, code in chosen.items():
        path, *others = files[code]
        if others:
            raise GlottoscopeError(f"{path} and {others[0].name} are both in {code}. Keep one file a language.")
        facts, counts[path] = _read_file(path, limit, columns, notes)
        for position, fact in enumerate(facts, 1):
            if len(set(fact.candidates)) < 2 and fact.gold in fact.candidates:
                without_choice.add(str(position))
                continue
            if fault := fact.fault():
                notes.leave_out(fault)
                continue
            gold_index = fact.candidates.index(fact.gold)
            shapes[str(position)].add((len(fact.candidates), gold_index))
            rows.append((dataset, code, str(position), language, fact.prompt, fact.candidates, gold_index))
    _require_equal_counts(counts)
    rows = [row for row in rows if row[2] not in without_choice]
    notes.leave_out("fact with fewer than two distinct candidates in some language", len(without_choice))
    if not rows:
        raise GlottoscopeError(
            f"{folder}: no fact has two distinct candidates in every language. List the candidates with a comma "
            "and a space between them."
        )
    kept = [row for row in rows if len(shapes[row[2]]) == 1]
    if not kept:
        raise GlottoscopeError(
            f"{folder}: no fact's candidates line up across the languages. List them in the same order in every file."
        )
    notes.leave_out("fact whose candidates do not line up across languages", len(rows) - len(kept))
    return pa.table(list(map(list, zip(*kept, strict=True))), schema=FACTS)


def _read_file(path: Path, limit: int | None, columns: Columns, notes: Notes) -> tuple[list[_Fact], int]:
    """Returns the first facts, and the number of all."""
    table = open_table(path, _COLUMNS.__contains__, "the columns Prompt, Ans and Candidate Ans", columns)
    prompt, gold = table.require("prompt"), table.require("ans", "gold")
    candidates = table.require("candidate_ans", "choices", is_list=True)
    table.note_ignored(notes)
    rows = table.rows()
    facts = [
        _Fact(
            cells[prompt].strip(),
            cells[gold].strip(),
            _candidates(cells[candidates], table.place(line)),
            line,
        )
        for line, cells in islice(rows, limit)
    ]
    if not facts:
        raise GlottoscopeError(f"{path} has no facts. Fill it or remove it.")
    if all(fact.fault() for fact in facts):
        raise GlottoscopeError(
            f"{table.place(facts[0].line)}: a {facts[0].fault()}, and no other row can be used either. "
            "Put one <mask> in each prompt, and list the candidates, the answer among them, with a comma and "
            "a space between them."
        )
    return facts, len(facts) + sum(1 for _ in rows)


def _candidates(cell: str, place: str) -> list[str]:
    if isinstance(cell, Nested):
        return listed_answers(cell, place)
    return [candidate.strip() for candidate in re.split(r",\s", cell)]


def _require_equal_counts(counts: dict[Path, int]) -> None:
    shortest, longest = min(counts, key=counts.__getitem__), max(counts, key=counts.__getitem__)
    if counts[shortest] != counts[longest]:
        raise GlottoscopeError(
            f"{shortest} has {counts[shortest]} facts and {longest.name} has {counts[longest]}. Facts are "
            "matched by position, so give every file the same rows in the same order."
        )
