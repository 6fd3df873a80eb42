"""Which of the study's questions imported answers are to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pyarrow as pa

from glottoscope.answers.files.rows import Row
from glottoscope.corpora.cells import id_key
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, script_key, variant
from glottoscope.spelling import answer_key

Question = dict[str, Any]  # a row of QUESTIONS


@dataclass
class QuestionSet:
    name: str
    by_code: dict[str, dict[str, Question]] = field(default_factory=dict)  # and then by `id_key`
    ids: dict[str, str] = field(default_factory=dict)  # `id_key` -> as the questions write it, in their order

    def spelling(self, answered: set[str]) -> dict[str, str]:
        """Maps `eng` in the answers to `en` in the questions, where that is the only way to read it."""
        found = {code: code for code in answered}
        same: Callable[[str], object]
        for same in (script_key, find_language):
            for code in answered - self.by_code.keys():
                asked, own = ([one for one in codes if same(one) == same(code)] for codes in (self.by_code, answered))
                if len(asked) == len(own) == 1 and not _are_in_two_scripts(code, asked[0]):
                    found[code] = asked[0]
        return found

    def pairs(self, rows: Sequence[Row]) -> list[tuple[Row, Question]]:
        """Returns the rows that have a question's id and language."""
        if not self.by_code:
            return []
        spelling = self.spelling({row.code for row in rows})
        found = ((row, self.by_code.get(spelling[row.code], {}).get(id_key(row.id))) for row in rows)
        return [(row, question) for row, question in found if question]

    def held_by(self, row: Row, question: Question) -> Question | None:
        """Returns the question that the row's prompt holds, template and all: the one with its id, if possible."""
        prompt = row.fields.get("prompt")
        if not prompt or _bare(question) in prompt:
            return question
        options = (question, *self.by_code[question["prompt_code"]].values())
        return next((own for own in options if _squeezed(_bare(own)) in _squeezed(prompt)), None)


def _bare(question: Question) -> str:
    """Returns a question without the passage and the options around it, which a file may lay out otherwise."""
    prompt: str = question["prompt"].removeprefix(f"{question['context']}\n\n" if question["context"] else "")
    return (prompt.rpartition(f"\nA. {question['choices'][0]}\n")[0] if question["choices"] else "") or prompt


def _are_in_two_scripts(code: str, other: str) -> bool:
    return any(variant(code)) and any(variant(other)) and script_key(code) != script_key(other)


@lru_cache(maxsize=4096)
def _squeezed(text: str) -> str:
    return "".join(answer_key(text).split())


def question_sets(questions: pa.Table) -> dict[str, QuestionSet]:
    sets: dict[str, QuestionSet] = {}
    for question in questions.to_pylist():
        own = sets.get(question["dataset"]) or sets.setdefault(question["dataset"], QuestionSet(question["dataset"]))
        own.by_code.setdefault(question["prompt_code"], {})[id_key(question["question_id"])] = question
        own.ids[id_key(question["question_id"])] = question["question_id"]
    return sets


def find_set(rows: Sequence[Row], sets: Iterable[QuestionSet]) -> QuestionSet | None:
    """Returns the set that these rows answer. Ids such as 1, 2, 3 match by accident, but a file's own prompts tell."""
    fitting = []
    for own in sets:
        pairs = own.pairs(rows)
        shown = [(row, question) for row, question in pairs if row.fields.get("prompt")]
        n_other = sum(own.held_by(row, question) is None for row, question in shown)
        if pairs and n_other < max(len(shown), 1) / 2:
            fitting.append(own)
    if len(fitting) > 1:
        raise GlottoscopeError(
            f"{rows[0].file}: its ids are those of the questions {' and '.join(own.name for own in fitting)}. Say "
            f"which it answers with a column `dataset`, or in the study: {{path: ..., dataset: {fitting[0].name}}}."
        )
    return fitting[0] if fitting else None


def count_other_prompts(rows: Sequence[Row], own: QuestionSet) -> int:
    """An answer must not be scored against another question. With a verdict of its own, its wording may differ."""
    judged = defaultdict(bool, {(row.code, row.id): True for row in rows if row.fields.get("imported_verdict")})
    others = [(row, asked, held) for row, asked in own.pairs(rows) if (held := own.held_by(row, asked)) is not asked]
    for row, question, held in others:
        if held or not judged[row.code, row.id]:
            shown = f"that of question {held['question_id']}" if held else f"not {question['prompt'][:80]!r}"
            raise GlottoscopeError(
                f"{row.place}: the prompt of id {row.id} in {row.code} is {shown} in {own.name}, and "
                f"{len(others)} rows in all have another prompt than their id. Mend the ids or the prompts, or give "
                "the source another `dataset` if it answers other questions."
            )
    return len({(row.code, row.id) for row, *_ in others})
