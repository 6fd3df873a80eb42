"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from glottoscope.errors import GlottoscopeError
from glottoscope.text_files import read_lines

_ID = re.compile(r"([0-9]+)(?:([-.])([0-9]+))?")
_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=\s*(.*)")


class Word(NamedTuple):
    upos: str
    head: int | None  # 1-based, 0 for the root, None if not annotated


class Token(NamedTuple):
    """A piece of the surface text: one word, or a multiword token. `first` and `last` are 1-based."""

    form: str
    first: int
    last: int
    has_space_after: bool = True


@dataclass
class Sentence:
    id: str = ""
    text: str = ""
    words: list[Word] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    line: int = field(default=0, compare=False)

    def spans(self) -> list[tuple[int, int]] | None:
        """Where each token is in `text`, or None if the tokens do not spell it out."""
        letters = [at for at, character in enumerate(self.text) if not character.isspace()]
        forms = ["".join(token.form.split()) for token in self.tokens]
        if not all(forms) or "".join(forms) != "".join(self.text.split()):
            return None
        spans, used = [], 0
        for form in forms:
            spans.append((letters[used], letters[used + len(form) - 1] + 1))
            used += len(form)
        return spans


def read_conllu(path: Path, is_parallel: bool = True) -> Iterator[Sentence]:
    """Empty nodes are skipped. Unless `is_parallel`, a sentence needs neither its sent_id nor its text."""
    sentence = Sentence()
    for number, line in enumerate(chain(read_lines(path), [""]), 1):
        sentence.line = sentence.line or number
        if not line.strip():
            if sentence.words:
                yield _checked(sentence, path, is_parallel)
                sentence = Sentence()
        elif not line.startswith("#"):
            _add_row(sentence, line.rstrip("\n").split("\t"), f"{path}, line {number}")
        elif comment := _COMMENT.match(line):
            setattr(sentence, "id" if comment[1] == "sent_id" else "text", comment[2].strip())


def _add_row(sentence: Sentence, cells: list[str], place: str) -> None:
    parts = _ID.fullmatch(cells[0].strip())
    if len(cells) < 10 or not parts:
        raise GlottoscopeError(f"{place}: not a CoNLL-U row. A row has 10 tab-separated fields, the first its ID.")
    if parts[2] == ".":
        return
    first = int(parts[1])
    if first != len(sentence.words) + 1:
        raise GlottoscopeError(
            f"{place}: expected word {len(sentence.words) + 1}, found {cells[0]}. "
            "Number the words from 1, and end each sentence with an empty line."
        )
    if not sentence.tokens or sentence.tokens[-1].last < first:
        sentence.tokens.append(Token(cells[1], first, int(parts[3] or first), "SpaceAfter=No" not in cells[9]))
    if not parts[2]:
        sentence.words.append(Word(cells[3].strip(), int(cells[6]) if cells[6].strip().isdecimal() else None))


def _checked(sentence: Sentence, path: Path, is_parallel: bool) -> Sentence:
    for name, value in (("sent_id", sentence.id), ("text", sentence.text)):
        if is_parallel and not value:
            raise GlottoscopeError(f"{path}, line {sentence.line}: the sentence has no `# {name} = ...` line. Add one.")
    if not sentence.tokens[-1].first <= sentence.tokens[-1].last <= len(sentence.words):
        raise GlottoscopeError(f"{path}, line {sentence.line}: a multiword token lacks its words. Add them.")
    sentence.text = sentence.text or "".join(own.form + " " * own.has_space_after for own in sentence.tokens).strip()
    return sentence
