"""What the catalogue's SIB-200 and XCOPA need for ranking, beyond the settings of their records."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from glottoscope.corpora.containers import Grid
from glottoscope.corpora.layouts import LanguageFiles
from glottoscope.corpora.tables import Table, open_table
from glottoscope.study.data import Source

Row = dict[str, str]

# "Because" and "therefore", as lm-evaluation-harness has them, so that the scores can be compared with its own.
_CONNECTORS = {
    "et": {"cause": "sest", "effect": "seetõttu"},
    "ht": {"cause": "poukisa", "effect": "donk sa"},
    "id": {"cause": "karena", "effect": "maka"},
    "it": {"cause": "perché", "effect": "quindi"},
    "qu": {"cause": "imataq", "effect": "chaymi"},
    "sw": {"cause": "kwa sababu", "effect": "kwa hiyo"},
    "ta": {"cause": "காரணமாக", "effect": "எனவே"},
    "th": {"cause": "เพราะ", "effect": "ดังนั้น"},
    "tr": {"cause": "çünkü", "effect": "bu yüzden"},
    "vi": {"cause": "bởi vì", "effect": "vì vậy"},
    "zh": {"cause": "因为", "effect": "所以"},
}
_TURKISH_SMALL_LETTERS = {"I": "\N{LATIN SMALL LETTER DOTLESS I}", "İ": "i"}


def preparation(source: Source, files: Path | LanguageFiles) -> Callable[[Table, str | None], Table]:
    """Returns the function that rewrites a table of this source, given its language. A user's own stays as it is."""
    if source.path == "sib200":
        return _sib200
    if source.path == "xcopa" and isinstance(files, LanguageFiles):
        # Five languages say wrongly whether a cause or an effect is asked for, Thai in half its rows.
        estonian = open_table(files.chosen["et"], {"idx", "question"}.__contains__, "the columns idx and question")
        return partial(_xcopa, {row["idx"]: row["question"] for _, row in _named_rows(estonian)})
    return lambda table, code: table


def _sib200(table: Table, _: str | None) -> Table:
    """Makes each topic one word, since a longer choice would lose for its length alone."""
    return _rewritten(table, lambda row: {"category": row["category"].removesuffix("/technology")})


def _xcopa(asked: dict[str, str], table: Table, code: str | None) -> Table:
    """Makes the premise, a new column `connector` and either alternative read as one sentence."""

    def continuing(text: str) -> str:
        return (_TURKISH_SMALL_LETTERS if code == "tr" else {}).get(text[0], text[0].lower()) + text[1:]

    def changes(row: Row) -> Row:
        return {
            "premise": row["premise"].strip().rstrip(".。"),
            "question": asked[row["idx"]],
            "connector": _CONNECTORS[str(code)][asked[row["idx"]]],
            **{name: continuing(row[name].strip()) for name in ("choice1", "choice2")},
        }

    return _rewritten(table, changes)


def _named_rows(table: Table) -> Iterator[tuple[int, Row]]:
    return ((line, dict(zip(table.header, cells, strict=True))) for line, cells in table.rows())


def _rewritten(table: Table, changes: Callable[[Row], Row]) -> Table:
    """Returns the table with some cells of each row changed. New columns come last."""
    rows = [(line, row | changes(row)) for line, row in _named_rows(table)]
    grid = Grid(table.unit, [(line, list(row.values())) for line, row in rows])
    return replace(table, header=list(rows[0][1]), grid=grid)
