"""The order, names and groups of languages, genera and models: the same on every chart."""

from typing import Literal

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report.language_scores import POOLED_KEYS
from glottoscope.report.wording import UNKNOWN_GENUS, script_title
from glottoscope.warehouse.rows import Row, rows
from glottoscope.warehouse.wording import NAMES

Kind = Literal["languages", "genera", "models"]

_RANK_WIDTH = 5
_QUERIES = {
    "languages": f"""
        select language as id, coalesce(name, language) as name, coalesce(genus, '{UNKNOWN_GENUS}') as "group",
            coalesce(family, 'Unknown family') as family, coalesce(script, '') as script
        from (
            from {NAMES}
            union all by name
            select distinct key as language, name || ', all scripts' as name, genus, family
            from {POOLED_KEYS} join {NAMES} using (language) where key like '%-all'
        ) as names order by names.family, genus, name, language
    """,
    "genera": f"""
        select coalesce(genus, '{UNKNOWN_GENUS}') as id, id as name, coalesce(min(family), '') as "group"
        from languages group by genus order by min(family), genus
    """,
    "models": "select distinct model, model as id, model as name, '' as \"group\" from analyses",
}


def axis_items(connection: DuckDBPyConnection) -> dict[str, list[Row]]:
    """Returns what axes can list. An item's key begins with its rank, so that Vega sorts them without any name."""
    items = {
        kind: [row | {"key": f"{rank:0{_RANK_WIDTH}}{row['name']}"} for rank, row in enumerate(rows(connection, query))]
        for kind, query in _QUERIES.items()
    }
    for row in items["languages"]:
        row["script"] = row["script"] and f"{script_title(row['script'])} {row['script']}"
    return items


def look_up(chart: alt.Chart, column: str, kind: Kind) -> alt.Chart:
    """Adds the fields COLUMN_key, COLUMN_name, COLUMN_group and, for a language, COLUMN_family."""
    fields = ["key", "name", "group", *(["family"] if kind == "languages" else [])]
    source = alt.LookupData(alt.NamedData(kind), key="id", fields=fields)
    return chart.transform_lookup(column, from_=source, as_=[f"{column}_{name}" for name in fields])


def named_axis(**options: object) -> dict[str, object]:
    label = f"slice(datum.value || '', {_RANK_WIDTH})"
    return {"labelExpr": label, "ticks": False, "domain": False, "labelPadding": 6, **options}
