"""What the readers of answer files give, and what those of other tools' logs share."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from glottoscope.corpora.containers import cell_text
from glottoscope.corpora.names import REGION, languages_in
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code
from glottoscope.study.data import Source

CONTENT = frozenset({"response", "imported_label", "imported_verdict"})  # a row with none of these is no answer
FAILED = {"has_failed": True}  # the fields of a request that failed, for which no other file's verdict counts
TOKEN_LIMITS = ("length", "max_tokens", "max_output_tokens", "model_length")  # as servers name that reason to stop
_FOR_ANY_FILE = ("dataset", "language", "fidelity", "columns", "stratify", "answer_pattern", "grade", "rescore")
_LANGUAGE = rf"[A-Za-z]+(?:[-_][A-Z][a-z]{{3}})?(?:[-_](?:{REGION}))?"
# These parts of well-known tasks' names look like a language, and are not the one of the questions.
_NOT_THE_LANGUAGE = re.compile(
    r"""
    (?<=_)en(?=_cot_|_direct_) | (?<=_few_shot_)en  # the language of the reasoning, or of the instructions
    | (?<=_openai_)mt(?=_) | (?<=_challenge_)mt(?=_)  # machine-translated
    | (?<!.)my(?=[-_]) | in(?![a-z])  # English words; `in` has not been Indonesian since 1989
    | (?<=csatqa_)li | (?<=_lsat_)ar | (?<=_jec_qa_)ca | (?<=agieval_)sat | (?<=bbq_)ses | (?<=_arxiv_)cs  # subjects
    """,
    re.VERBOSE,
)
# Tasks' own spellings of a language, each with the usual one.
_SPELLINGS = {r"(?<=^mmmlu_..)_[a-z]{2}(?=_|$)": "", r"(?<=^xwinograd_)jp$": "ja", "north[_ ]macedonian": "macedonian"}
_ANY_CODE = "multiblimp_{language}"  # a task in many rare languages, whose codes would elsewhere be taken for words


class Row(NamedTuple):
    file: Path
    place: str  # the file and the line, for messages
    dataset: str | None  # None if the file does not say
    code: str
    id: str
    # These are by the names in IMPORTED, and only those that the file has. The response is kept as UTF-8: as text, one
    # curly quote or emoji would make it take two or four times the memory.
    fields: dict[str, Any]

    def in_dataset(self, name: str) -> "Row":
        return self if name == self.dataset else Row(self.file, self.place, name, self.code, self.id, self.fields)


class Name(NamedTuple):
    """These are the parts of a task's name or a request's id."""

    dataset: str | None = None
    language: str | None = None
    id: str | None = None


def by_pattern(pattern: str, name: str) -> Name | None:
    """Splits a name such as `q1-de` by a pattern such as `{id}-{language}`. A `*` stands for any text."""
    parts = {"{dataset}": "(?P<dataset>.+?)", "{language}": f"(?P<language>{_LANGUAGE})", "{id}": "(?P<id>.+?)"}
    pieces = re.split(r"(\{\w+\}|\*)", pattern)
    found = re.fullmatch("".join(".*?" if own == "*" else parts.get(own, re.escape(own)) for own in pieces), name)
    return Name(**found.groupdict()) if found and find_language(found.groupdict().get("language", "en")) else None


def require_pattern(pattern: str, name: str, place: str) -> Name:
    found = by_pattern(pattern, name)
    if found is None:
        raise GlottoscopeError(
            f"{place}: {name[:80]!r} does not fit the `pattern` {pattern}, with a language code for {{language}}. "
            "Change the pattern, or give this file as a source of its own."
        )
    return found


def read_task_name(task: str, source: Source, place: str) -> Name:
    """`mgsm_direct_de` is the data set `mgsm_direct` in German. The language is None if the name has none."""
    if source.pattern:
        found = require_pattern(source.pattern, task, place)
        rest = "_".join(filter(None, source.pattern.replace("{language}", "").replace("*", "").split("_")))
        return Name(found.dataset or rest or task, found.language)
    if own := by_pattern(_ANY_CODE, task):
        return Name(_ANY_CODE.partition("_")[0], own.language)
    respelt = task
    for theirs, usual in _SPELLINGS.items():
        respelt = re.sub(theirs, usual, respelt)
    mentions = languages_in(respelt, _NOT_THE_LANGUAGE)
    codes = dict.fromkeys([*(own.code for own in mentions), *filter(None, [source.language])])
    if len(set(map(find_language, codes))) > 1:
        raise GlottoscopeError(
            f"{place}: the task {task} could be in {' or '.join(codes)}. Show where the language is with `pattern` "
            'on the source, as in "mlqa_*_{language}", or write "{dataset}" there if the name has none.'
        )
    return Name(mentions[-1].rest or task, mentions[-1].code) if mentions else Name(task)


def require_code(code: Any, source: Source, place: str, advice: str) -> str:
    """Returns the row's own language, or else the source's."""
    text = cell_text(code).strip() or source.language
    if not text:
        raise GlottoscopeError(f"{place}: nothing says which language this is. Give the source's `language`, {advice}.")
    language_key(text, place)
    return tidy_code(text)


def named_field(values: dict[str, Any], source: Source, name: str, place: str) -> Any:
    """Returns the field that the source's `columns` gives for `name`, or None. Several are joined with spaces."""
    keys = source.several_columns(name) or [own for ours, own in source.single_columns.items() if ours == name]
    for key in keys:
        if values.get(key) in (None, ""):
            raise GlottoscopeError(
                f"{place}: `columns` gives {key} for {name}, but there is no such field. "
                f"There are {', '.join(values)[:300] or 'none'}."
            )
    return " ".join(cell_text(values[key]) for key in keys) if len(keys) > 1 else values[keys[0]] if keys else None


def choose(key: str, wanted: str | None, options: Sequence[str], place: str) -> str:
    """Returns the only option, or the one that the source names under `key`."""
    if wanted in options or (wanted is None and len(options) == 1):
        return wanted or options[0]
    problem = f"has no {key} named {wanted}" if wanted else f"has several {key}s, which give different accuracies"
    raise GlottoscopeError(
        f"{place} {problem}. Name one of {', '.join(options) or 'none'} in the study, as in "
        f"{{path: ..., {key}: {options[0] if options else 'NAME'}}}."
    )


def refuse_other_settings(source: Source, keys: Collection[str], columns: Collection[str] | None, what: str) -> None:
    """A setting that would do nothing is a misunderstanding. With `columns` None, any can be named."""
    unused = [f"`{key}`" for key in source.settings if key not in (*keys, *_FOR_ANY_FILE)]
    unused += [f"`{name}` under `columns`" for name, _ in source.columns if columns is not None and name not in columns]
    if unused:
        own = f" Its own settings are {', '.join(keys)}." if keys else ""
        raise GlottoscopeError(f"{what}, to which {unused[0]} does not apply. Remove that from the study.{own}")


@contextmanager
def as_written_by(tool: str, place: str) -> Iterator[None]:
    """Reports a record that lacks the tool's usual structure."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, StopIteration) as error:
        raise GlottoscopeError(
            f"{place}: this is not as {tool} writes it ({type(error).__name__}: {str(error)[:80]}). "
            "Use the tool's own file, or a table with id, language and response."
        ) from None
