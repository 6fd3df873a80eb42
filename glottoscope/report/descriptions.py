"""What each data set asks of a model, for the first screen."""

import json

from duckdb import DuckDBPyConnection

from glottoscope.corpora.catalogue import catalogue
from glottoscope.warehouse.rows import rows

_EXAMPLE_LENGTH = 110
_EXAMPLES = """
    with asked as (
        select dataset, language, question_id, prompt from responses
        union all
        select dataset, language, question_id, trim(prompt || ' ' || array_to_string(choices, ' / '))
        from ranked_answers
    )
    select dataset, arg_min(prompt, (language != 'en', language, question_id, prompt)) as prompt
    from asked where prompt != '' group by dataset
"""
_IMPORTED = "select source, dataset from models join answer_headlines using (model) where models.kind = 'imported'"
_CROSSLINGUAL = "In the Language Confusion Benchmark, this task asks in English for an answer in another language."


def descriptions(connection: DuckDBPyConnection) -> dict[str, str]:
    """Returns a sentence for each data set: the catalogue's description, or else the start of one of its prompts."""
    found = {row["dataset"]: f"For example: “{_shortened(row['prompt'])}”" for row in rows(connection, _EXAMPLES)}
    for row in rows(connection, _IMPORTED):
        sources = row["source"].split(", ")
        for record in filter(None, map(catalogue().get, sources)):
            if record.description and (len(sources) == 1 or record.settings.get("dataset") == row["dataset"]):
                found[row["dataset"]] = record.description
    for row in rows(connection, "select details from provenance where model is null order by asset"):
        found |= json.loads(row["details"] or "{}").get("descriptions", {})
    return found | {"crosslingual": _CROSSLINGUAL}


def _shortened(prompt: str) -> str:
    line = " ".join(prompt.split())
    return line if len(line) <= _EXAMPLE_LENGTH else f"{line[:_EXAMPLE_LENGTH]}…"
