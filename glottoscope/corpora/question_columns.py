"""The columns that say what a question is: its id, prompt, passage, choices and gold answers.

Tables of questions and tables of answers both have them.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from glottoscope.corpora.cells import ID, PROMPT, id_key, is_among, listed_answers, listed_texts, refuse_gaps
from glottoscope.corpora.containers import Nested
from glottoscope.corpora.options import after_passage, letter_position, lettered, on_one_line, option_columns
from glottoscope.corpora.tables import GAPS, Table, column_name, open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.study.data import PLACEHOLDER, Source

_FIRST_POSITIONS = {"gold_index": 0, "gold_number": 1}
_PASSAGE = re.compile(r"premise|(\w+_)?passage")


class Question(NamedTuple):
    prompt: str  # after its passage; empty if the table has none
    context: str | None
    gold_answers: list[str]
    choices: list[str]
    options: str  # the choices with their letters, if the model needs to be shown them and the prompt does not
    has_lost_its_answer: bool  # the right option's cell is empty


def open_source_table(path: Path, known: Collection[str], expected: str, source: Source) -> Table:
    """Opens a table, in whose header the columns that the source names count as known."""
    named = (
        *source.several_columns("id"),
        *source.several_columns("choices"),
        *PLACEHOLDER.findall(source.prompt or ""),
    )
    return open_table(path, {*known, *map(column_name, named)}.__contains__, expected, source.single_columns)


class QuestionColumns:
    """This reads a question from each row. `is_asked` is false for a table of answers, which needs no prompt.

    A question that `is_ranked` needs neither an id nor a prompt, and keeps the white space at its prompt's end.
    """

    def __init__(
        self, table: Table, source: Source, gold_names: Sequence[str], is_asked: bool, is_ranked: bool = False
    ) -> None:
        self._table, self._source, self._is_asked, self._is_ranked = table, source, is_asked, is_ranked
        needs_id = not is_ranked or table.find(*ID) is not None
        self._ids = self._several("id") or ([table.require(*ID)] if needs_id else [])
        self._option_columns = self._several("choices")
        self._choice_list = None if self._option_columns else table.find("choices", is_list=True)
        # Beside answers, `context` can be a list of retrieved texts or of tokens, which is no passage.
        self._context = table.find("context", is_list=not is_asked)
        # Choices that all rows share cannot be told apart without a prompt.
        needs_prompt = is_asked and (not is_ranked or bool(source.choices))
        self._prompt = None if source.prompt else table.require(*PROMPT) if needs_prompt else table.find(*PROMPT)
        self._placeholders = {
            name: table.use(name, f"`prompt` has {{{name[:60]}}}")
            for name in PLACEHOLDER.findall(source.prompt or "")
            if name != "choices"
        }
        self._gold, self._first_position = self._gold_column(gold_names)
        self._has_gold_letters = self._first_position is None and self._are_golds_letters()
        self._check_format()

    @property
    def fields(self) -> list[str]:
        """Returns the names of those parts of a `Question` that the table has."""
        has = {
            "prompt": self._prompt is not None or bool(self._source.prompt),
            "context": self._context is not None,
            "gold_answers": self._gold is not None,
            "choices": self._has_own_choices,
            "options": self._has_own_choices,
        }
        return [name for name in has if has[name]]

    @property
    def names_minimal_pairs(self) -> bool:
        """Says whether the source names one of the choices' columns as that of the right one."""
        return self._gold in self._option_columns

    def id(self, line: int, cells: list[str]) -> str:
        """Returns the row's id, which is empty if the table has none."""
        parts = [self._table.filled(line, cells, column) for column in self._ids]
        return " ".join(map(id_key, parts)) if len(parts) > 1 else "".join(parts)

    def read(self, line: int, cells: list[str]) -> Question:
        place = self._table.place(line)
        options = self._options(cells, place)
        context = "" if self._context is None or isinstance(cells[self._context], Nested) else cells[self._context]
        context = "" if context.strip() in GAPS else context.strip()
        prompt = after_passage(self._question(line, cells, options), context)
        if self._is_ranked:
            prompt = prompt or context
        gold = self._gold_answers(cells, options, place)
        if self._is_asked and self._option_columns and not (gold or any(options)):
            raise GlottoscopeError(f"{place}: the row has neither choices nor a gold answer. Fill it in or remove it.")
        listing = lettered(options) if self._lists_options else ""
        if len(options) > len(ascii_uppercase) and listing and not self._is_ranked:
            raise GlottoscopeError(f"{place}: there are more choices than letters. Show them in the source's `prompt`.")
        return Question(
            prompt, context or None, list(filter(None, gold)), list(filter(None, options)), listing, "" in gold
        )

    def refuse_lost_parts(self, line: int, cells: list[str], question: Question) -> None:
        """Raises if the row has options or a passage that the model would need and not be shown."""
        table = self._table
        texts = {name: cells[table.header.index(name)].strip() for name in table.ignored}
        unseen = [name for name, text in texts.items() if text not in question.prompt]
        options = option_columns(table.header)
        # With its answer in words, a question can be asked without its options.
        is_open = any(len(answer) > 1 and answer in map(texts.get, options) for answer in question.gold_answers)
        if set(options) & set(unseen) and not (question.options or is_open):
            raise GlottoscopeError(
                f"{table.place(line)}: {' and '.join(options)} look like choices, but the model would not see them. "
                f"Add `choices: [{', '.join(options)}]` under `columns`, with the right one's column as gold (a letter "
                "or the text), gold_index (from 0) or gold_number (from 1). If they are no choices, remove them."
            )
        passages = list(filter(_PASSAGE.fullmatch, unseen))
        if passages and (self._option_columns or self._source.prompt):
            raise GlottoscopeError(
                f"{table.place(line)}: the model would not see {passages[0]}. Name it as `context` under `columns`, "
                f"or put {{{passages[0]}}} in the source's `prompt`."
            )

    @property
    def _has_own_choices(self) -> bool:
        return bool(self._option_columns) or self._choice_list is not None

    @property
    def _lists_options(self) -> bool:
        """A list of choices beside a gold answer in words only closes the set of answers, and is not shown."""
        by_position = self._has_gold_letters or self._first_position is not None
        is_shown = "{choices}" in (self._source.prompt or "") or self._n_options_in_format > 0
        return bool(self._option_columns or (self._choice_list is not None and by_position)) and not is_shown

    @property
    def _n_options_in_format(self) -> int:
        return len(set(self._option_columns) & set(self._placeholders.values()))

    def _several(self, name: str) -> list[int]:
        columns = self._source.several_columns(name)
        return [self._table.use(column, f"`columns` gives {column[:60]} for {name}") for column in columns]

    def _gold_column(self, names: Sequence[str]) -> tuple[int | None, int | None]:
        """Returns the column, and what its positions count from if it holds positions."""
        table = self._table
        for name, first in _FIRST_POSITIONS.items():
            is_only_gold = not table.named.keys() & {"gold", *_FIRST_POSITIONS} and not {*names} & {*table.header}
            if (name in table.named or is_only_gold) and (column := table.find(name)) is not None:
                return column, first
        column = table.find(*names, is_list=True)
        if column is not None:
            items = (self.id(line, cells) for line, cells in table.rows() if cells[column].strip() == "NA")
            refuse_gaps(items, f"{table.path}, {table.header[column]}")
        return column, None

    def _are_golds_letters(self) -> bool:
        """The whole column decides, since one option's text can be a letter too, as a vitamin's name is."""
        if self._gold is None or not self._has_own_choices:
            return False
        are_texts = not self._option_columns
        for line, cells in self._table.rows():
            if gold := cells[self._gold].strip():
                position, options = letter_position(gold), self._options(cells, self._table.place(line))
                if position is None or (position >= len(options) and not self._option_columns):
                    return False
                are_texts = are_texts and (not options or is_among([gold], options))
        return not are_texts

    def _check_format(self) -> None:
        place = self._table.place(self._table.header_line)
        needs_choices = self._first_position is not None or "{choices}" in (self._source.prompt or "")
        if needs_choices and not (self._has_own_choices or self._source.choices):
            raise GlottoscopeError(
                f"{place}: gold_index, gold_number and {{choices}} need choices. Name their columns under `columns`, "
                "as in {choices: [choice1, choice2]}."
            )
        if 0 < self._n_options_in_format < len(self._option_columns):
            raise GlottoscopeError(
                f"{place}: the source's `prompt` shows only some of the choices. Show all, or write {{choices}}."
            )

    def _options(self, cells: list[str], place: str) -> list[str]:
        """Returns the row's choices by position. That of an empty column is empty."""
        if self._option_columns:
            return ["" if cells[own].strip() in GAPS else on_one_line(cells[own]) for own in self._option_columns]
        own = [] if self._choice_list is None else listed_texts(cells[self._choice_list], place)
        return own if any(own) else list(self._source.choices)

    def _question(self, line: int, cells: list[str], options: list[str]) -> str:
        if self._source.prompt:
            # Only an option may be empty: questions can have different numbers of them.
            values = {
                name: cells[own].strip() if own in self._option_columns else self._table.filled(line, cells, own)
                for name, own in self._placeholders.items()
            }
            values["choices"] = lettered(options)
            prompt = PLACEHOLDER.sub(lambda found: values[found[1]], self._source.prompt)
            return prompt.lstrip() if self._is_ranked else prompt.strip()
        if self._prompt is None:
            return ""
        if self._is_ranked and not self._source.choices and not cells[self._prompt].strip():
            return ""
        if self._is_ranked:
            self._table.filled(line, cells, self._prompt)
            return cells[self._prompt].lstrip()
        return self._table.filled(line, cells, self._prompt) if self._is_asked else cells[self._prompt].strip()

    def _gold_answers(self, cells: list[str], options: list[str], place: str) -> list[str]:
        cell = "" if self._gold is None else cells[self._gold].strip()
        if not cell or cell in GAPS or not (self._has_gold_letters or self._first_position is not None):
            is_one_option = self._option_columns and cell and on_one_line(cell) in options  # it may hold a |
            return [on_one_line(cell)] if is_one_option else listed_answers(cell, place)
        if self._first_position is None:
            position, advice = letter_position(cell), "Letters count from A"
        else:
            position = (
                int(number) - self._first_position if re.fullmatch("[0-9]{1,4}", number := id_key(cell)) else None
            )
            advice = "gold_index counts from 0 and gold_number from 1; a letter goes under gold"
        if position is None or not 0 <= position < len(options):
            raise GlottoscopeError(
                f"{place}: the gold answer {cell[:40]!r} is none of the {len(options)} choices. {advice}."
            )
        return [options[position]]
