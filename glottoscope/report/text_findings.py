"""What the report says of bits per byte on held-out text, and of a tokenizer that has no weights."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Finding
from glottoscope.report.shown import of_shown
from glottoscope.warehouse.rows import Row, grouped, rows
from glottoscope.warehouse.wording import NAMES, WITHOUT_PARITY, counted, few, listed, score_text

_MOST_NAMED = 4  # languages
_BITS = f"""
    select model, dataset, value, coalesce(name, language) as name, is_untrained,
        coalesce(step < (select max(step) from checkpoints as other where other.series = checkpoints.series), false)
            as is_earlier
    from {WITHOUT_PARITY} left join {NAMES} using (language) left join models using (model)
    left join checkpoints using (model) where value is not null order by dataset desc, value, name
"""
_TOKENIZERS = """
    select model, median(premium) filter (language != 'en') as premium
    from tokenizer_costs semi join (from models where kind = 'tokenizer') using (model) group by model
"""


def text_finding(connection: DuckDBPyConnection) -> Iterator[Finding]:
    found = rows(connection, f"from ({_BITS}) where not is_earlier and is_untrained is not true")
    if not (cases := list(grouped(found, "model", "dataset").values())):
        return
    parts = [f"On {own[0]['dataset']}, {own[0]['model']} needs {_bits(own)}." for own in cases[:2]]
    if rest := list(dict.fromkeys(own[0]["model"] for own in cases[2:])):
        parts.append(f"The table of languages also has {few(rest)}.")
    text = (
        f"{' '.join(parts)} Fewer are better, but compare them only on one text: they depend on it and on its script."
    )
    view = {"model": cases[0][0]["model"]} | ({"dataset": "texts"} if cases[0][0]["dataset"] == "texts" else {})
    yield Finding("Predicting text", text, "language-table", view)


def text_sentences(connection: DuckDBPyConnection) -> Iterator[tuple[Row, str]]:
    for own in grouped(rows(connection, of_shown(_BITS)), "model", "dataset").values():
        yield own[0], f"It needs {_bits(own)}."
    for row in rows(connection, _TOKENIZERS):
        yield row, "It is a tokenizer alone, so it has only token costs."
        if row["premium"] is not None:
            yield row, f"The median language needs {row['premium']:.2f} times as many subwords as English."


def _bits(scores: list[Row]) -> str:
    """Writes one model's scores, which are in ascending order, or the two ends of many."""
    first, *others = (
        f"{score_text(row['value'], 'bits_per_byte')}{' bits per byte' * (row is scores[0])} in {row['name']}"
        for row in scores
    )
    if len(scores) <= _MOST_NAMED:
        return listed([first, *others])
    return f"from {first} to {others[-1]}, among {counted(len(scores), 'language')}"
