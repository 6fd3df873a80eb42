"""What the terminal and the report say about the study's requirements, in the same words."""

from itertools import groupby

from duckdb import DuckDBPyConnection

from glottoscope.warehouse.rows import Row
from glottoscope.warehouse.wording import NAMES, SHARES, metric_in_words, score_with_unit

_MOST_LANGUAGES = 8  # that one sentence names
_UNMET = f"""
    select requirements.*, coalesce(name, language) as name
    from requirements left join {NAMES} using (language) where status != 'pass'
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


def limits_in_words(requirement: Row) -> str:
    """Writes a requirement's limits as the study gives them, with a share in per cent."""
    style = "{:.10g}%" if (is_share := requirement["metric"] in SHARES) else "{:.10g}"
    return " and ".join(
        f"{name.replace('_', ' ')} {style.format(requirement[name] * (100 if is_share else 1))}"
        for name in ("at_least", "at_most")
        if requirement[name] is not None
    )


def _sentence(rows: list[Row]) -> str:
    first = rows[0]
    asked = f"{metric_in_words(first['metric'])} {limits_in_words(first)}"
    whose = first["model"] + (f" on {first['dataset']}" if first["dataset"] else "")
    languages = [_language(row) for row in rows if row["language"]]
    where = f" in {', '.join(languages[:_MOST_LANGUAGES])}" if languages else ""
    if len(languages) > _MOST_LANGUAGES:
        where += f" and {len(languages) - _MOST_LANGUAGES} more"
    return (
        f"Requirement {first['requirement']} ({asked}) {_VERBS[first['status']]} for {whose}{where}: {first['reason']}."
    )


def _language(row: Row) -> str:
    known = [row[name] for name in ("value", "value_low", "value_high") if row[name] is not None]
    if not known:
        return str(row["name"])
    value, *ends = (score_with_unit(own, row["metric"]) for own in known)
    return f"{row['name']} ({', '.join(filter(None, [value, ' to '.join(ends)]))})"
