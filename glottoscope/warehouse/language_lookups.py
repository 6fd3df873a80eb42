"""These lookups give what SQL cannot work out about languages: their codes, their amounts of text, and URIEL."""

from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope import languages
from glottoscope.columns import BOOL, FLOAT, TEXT, Column, Role, language_fields, schema
from glottoscope.corpora import uriel
from glottoscope.planning.analyses import ANALYSES, STEPS
from glottoscope.scripts import letters_script
from glottoscope.steps.declaration import Lookup, Stamps, Step
from glottoscope.warehouse.resource_lookups import AMOUNTS

_ISO = Column(TEXT, "The language's ISO 639-3 code.")


def _keys(connection: DuckDBPyConnection, role: Role) -> set[str]:
    found: set[str] = set()
    tables: list[Step | Lookup[Stamps]] = [*STEPS.values(), *(own for analysis in ANALYSES for own in analysis.lookups)]
    for table in tables:
        for field in language_fields(table.schema, role):
            column = f'"{field.name}"'
            keys = f"unnest({column}, recursive := true)" if pa.types.is_list(field.type) else column
            found.update(key for (key,) in connection.sql(f"select distinct {keys} from raw.{table.name}").fetchall())
    return found - {None}


def _codes(_: Stamps, connection: DuckDBPyConnection) -> list[dict[str, Any]]:
    studied = _keys(connection, "studied")
    in_results = studied | _keys(connection, "named")
    with_amounts = connection.sql("select split_part(script_key, '-', 1) from raw.amounts").fetchall()
    return [
        {
            "language": key,
            "base_language": (base := languages.base_language(key)),
            "name": languages.language_name(key) if key in in_results else None,
            "letters": (script := languages.code_script(key)) and letters_script(script),
            "iso639_3": languages.iso639_3(base),
            "macrolanguage": (macro := languages.macrolanguage(base)),
            "macrolanguage_iso639_3": macro and languages.iso639_3(macro),
            "main_member": languages.main_member(base),
            "is_studied": key in studied,
            "is_in_results": key in in_results,
        }
        for key in sorted(in_results | {key for (key,) in with_amounts})
    ]


def _features(_: Stamps, connection: DuckDBPyConnection) -> pa.Table:
    codes = connection.sql("select unnest([iso639_3, main_member]) from raw.language_codes where is_studied").fetchall()
    return uriel.read_features({code for (code,) in codes if code})


LOOKUPS: tuple[Lookup[Stamps], ...] = (
    AMOUNTS,
    Lookup(
        "language_codes",
        "Each language that occurs in the results or has an amount of text, with its other codes.",
        schema(
            language=Column(TEXT, "The language's key."),
            base_language=Column(TEXT, "The key without a script."),
            name=Column(TEXT, "Its English name, if it occurs in the results."),
            letters=Column(TEXT, "The script that its key names, or else its usual one, if that is known."),
            iso639_3=_ISO,
            macrolanguage=Column(TEXT, "The macrolanguage that it is a member of, if any."),
            macrolanguage_iso639_3=Column(TEXT, "The ISO 639-3 code of that."),
            main_member=Column(TEXT, "For a macrolanguage, the ISO 639-3 code of the member that it stands for."),
            is_studied=Column(BOOL, "Whether a model was measured in it."),
            is_in_results=Column(BOOL, "Whether it is studied, or occurs as an identifier's label."),
        ),
        _codes,
    ),
    Lookup(
        "uriel_features",
        "URIEL's known feature values of the studied languages.",
        schema(
            feature_set=Column(TEXT, "The set that the feature belongs to."),
            iso639_3=_ISO,
            feature=Column(TEXT, "URIEL's name of the feature."),
            value=Column(FLOAT, "Its value, from 0 to 1."),
        ),
        _features,
        asset="uriel",
    ),
    Lookup(
        "uriel_clades",
        "Each language of URIEL with every clade that it is in.",
        schema(iso639_3=_ISO, clade=Column(TEXT, "URIEL's name of the clade.")),
        lambda *_: uriel.read_clades(),
        asset="uriel",
    ),
)
