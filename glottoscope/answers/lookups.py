"""What the SQL of the answers needs beside their steps."""

from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.answers.language.identifiers import Cld2
from glottoscope.answers.language.reference import read_reference
from glottoscope.columns import ANSWER_KEY, BOOL, INT, MODEL, TEXT, Column, schema
from glottoscope.steps.declaration import Lookup, Stamps

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def _prompt_languages(stamps: Stamps, _: "DuckDBPyConnection") -> list[dict[str, Any]]:
    shared = [stamp for key, stamp in stamps.corpora.items() if key == "questions"]
    return [
        {
            "model": model,
            "dataset": dataset,
            "language": language,
            "has_fidelity": dataset not in stamp.details.get("without_fidelity", ()),
        }
        for (asset, model), own in stamps.partitions.items()
        if asset == "generations"
        for stamp in (own, *shared)
        for dataset, keys in stamp.details.get("prompt_languages", {}).items()
        for language in keys
    ]


def _identifier_reference(_: Stamps, connection: "DuckDBPyConnection") -> pa.Table:
    query = """
        select distinct language from raw.generations
        where model in (select model from raw.response_languages where line_identifier = ?)
    """
    asked = pa.array([key for (key,) in connection.execute(query, [Cld2.name]).fetchall()], TEXT)
    rows = read_reference().filter(pc.field("language").isin(asked))
    return rows.append_column("identifier", pa.repeat(Cld2.name, len(rows)))


PROMPT_LANGUAGES = Lookup(
    "prompt_languages",
    "All languages of the files behind each model's answers, whichever of them the study selects.",
    schema(
        model=MODEL,
        dataset=ANSWER_KEY["dataset"],
        language=Column(TEXT, "The language's key."),
        has_fidelity=Column(BOOL, "False if a source of the data set has `fidelity: false`."),
    ),
    _prompt_languages,
    asset="questions",
)
IDENTIFIER_REFERENCE = Lookup(
    "identifier_reference",
    "How the built-in identifier labels reference sentences, in the languages that were asked in.",
    schema(
        identifier=Column(TEXT, "The identifier's name."),
        language=Column(TEXT, "The sentences' true language."),
        script=Column(TEXT, "Their script."),
        is_answer=Column(BOOL, "Whether it named one language, rather than finding them unclear."),
        candidates=Column(pa.list_(TEXT), "That language, or those that it hesitated between.", "named"),
        n_sentences=Column(INT, "How many sentences had this outcome."),
    ),
    _identifier_reference,
)
