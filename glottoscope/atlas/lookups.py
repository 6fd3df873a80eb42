"""What the profile's SQL needs to set answers beside sentences."""

from typing import TYPE_CHECKING, Any

from glottoscope.columns import ANSWER_KEY, TEXT, Column, schema
from glottoscope.languages import code_script, language_name, script_key
from glottoscope.scripts import letters_script
from glottoscope.steps.declaration import Lookup, Stamps

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def _prompt_codes(_: Stamps, connection: "DuckDBPyConnection") -> list[dict[str, Any]]:
    tables = ("generations", "fact_rankings", "choice_rankings")
    query = " union ".join(f"select prompt_code from raw.{table}" for table in tables) + " order by all"
    return [
        {
            "prompt_code": code,
            "script_key": script_key(code),
            "name": language_name(script_key(code)),
            "script": (own := code_script(code)) and letters_script(own),
        }
        for (code,) in connection.sql(query).fetchall()
    ]


PROMPT_CODES = Lookup(
    "prompt_codes",
    "The script of each code that questions or facts were asked in.",
    schema(
        prompt_code=ANSWER_KEY["prompt_code"],
        script_key=Column(TEXT, "Its language's key, with its script if that is not the usual one."),
        name=Column(TEXT, "The English name of that."),
        script=Column(TEXT, "The script that it names or implies."),
    ),
    _prompt_codes,
    asset="questions",
)
