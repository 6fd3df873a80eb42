"""What the terminal and the report say about the study's requirements, in the same words."""

from itertools import groupby
from typing import Any

from duckdb import DuckDBPyConnection

_MOST_LANGUAGES = 8  # that one sentence names
_UNMET = """
    from requirements where status != 'pass'
    order by requirement, model, dataset, status, reason, if(at_least is null, -value, value), language
"""
_VERBS = {"fail": "fails", "undecided": "is undecided", "missing": "is missing"}


def n_unmet(connection: DuckDBPyConnection) -> int:
    """Returns how many required scores did not pass."""
    return connection.sql(_UNMET).count("*").fetchall()[0][0]


def tally(connection: DuckDBPyConnection) -> str | None:
    """Says how many of the required scores passed; None if the study requires nothing."""
    ((n,),) = connection.sql("select count(*) from requirements").fetchall()
    unmet_count = n_unmet(connection)
    if n <= 1:
        return f"The required score {'did not pass' if unmet_count else 'passed'}." if n else None
    if unmet_count:
        return f"{unmet_count:,} of {n:,} required scores did not pass."
    return f"All {n:,} required scores passed."


def unmet(connection: DuckDBPyConnection) -> list[str]:
    """Returns a sentence for each requirement, model, data set and reason, which names the worst languages first."""
    rows = connection.sql(_UNMET).to_arrow_table().to_pylist()
    groups = groupby(rows, lambda row: [row[name] for name in ("requirement", "model", "dataset", "status", "reason")])
    return [_sentence(list(group)) for _, group in groups]


def _sentence(rows: list[dict[str, Any]]) -> str:
    first = rows[0]
    limits = [
        f"{name.replace('_', ' ')} {first[name]:g}" for name in ("at_least", "at_most") if first[name] is not None
    ]
    asked = f"{first['metric']} {' and '.join(limits)}"
    whose = first["model"] + (f" on {first['dataset']}" if first["dataset"] else "")
    languages = [_language(row) for row in rows if row["language"]]
    where = f" in {', '.join(languages[:_MOST_LANGUAGES])}" if languages else ""
    if len(languages) > _MOST_LANGUAGES:
        where += f" and {len(languages) - _MOST_LANGUAGES} more"
    return (
        f"Requirement {first['requirement']} ({asked}) {_VERBS[first['status']]} for {whose}{where}: {first['reason']}."
    )


def _language(row: dict[str, Any]) -> str:
    if row["value"] is None:
        return row["language"]
    interval = "" if row["value_low"] is None else f", {row['value_low']:.3f} to {row['value_high']:.3f}"
    return f"{row['language']} ({row['value']:.3f}{interval})"
