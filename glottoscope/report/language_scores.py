"""The tables language_scores and language_differences as a reader sees them, wherever a language's score is shown."""

from glottoscope.report.blocks import Cell
from glottoscope.warehouse.rows import Row
from glottoscope.warehouse.wording import (
    METRICS,
    NAMES,
    SHARES,
    count,
    difference_text,
    q_text,
    score_text,
)

# The other tables of answers pool a language's scripts. This gives each of their rows a key that says what it holds.
POOLED_KEYS = """(
    select model, dataset, split_part(language, '-', 1) as language,
        if(count(distinct language) > 1, min(split_part(language, '-', 1)) || '-all', min(language)) as key
    from language_scores group by model, dataset, split_part(language, '-', 1)
)"""
# The profiles, with a bare one for each language that has only scores, such as a language of `texts`.
PROFILES = f"""(
    from language_profile union all by name
    select model, language, coalesce(name, language) as name, genus, family, script
    from (select distinct model, language from language_scores)
    anti join language_profile using (model, language) left join {NAMES} using (language)
)"""
FIXED_CHOICES = "select dataset from ranked_answers group by dataset having count(distinct choices) = 1"


def heading(metric: str) -> str:
    return METRICS.get(metric, metric) + " (%)" * (metric in SHARES)


def score_cell(row: Row) -> Cell | None:
    """Returns a score above its interval and the number of items that it is of."""
    if row["value"] is None:
        return None
    ends = [score_text(row[end], row["metric"]) for end in ("value_low", "value_high") if row[end] is not None]
    details = ["–".join(ends), f"n = {count(row['n'])}"]
    return Cell(score_text(row["value"], row["metric"]), "\n".join(filter(None, details)), row["value"])


def is_above_guess(row: Row) -> bool:
    return None not in (row["guess"], row["value_low"]) and row["value_low"] > row["guess"]


def difference_cell(row: Row) -> Cell | None:
    """Returns a difference and whether it is clear, above its interval, its baseline and its q."""
    if row["difference"] is None:
        return None
    ends = [row[end] for end in ("difference_low", "difference_high") if row[end] is not None]
    bounds = " to ".join(difference_text(end, row["metric"]) for end in ends)
    test = "too many ran out of tokens" * (row["outcome"] == "unfinished") if row["q"] is None else q_text(row["q"])
    outcome = {"unfinished": "not tested", "not clear": "not clear"}.get(row["outcome"], f"clearly {row['outcome']}")
    # More fidelity alone is no gain from steering, which can buy it with nonsense.
    if row["is_steered"] and row["outcome"] in ("better", "worse"):
        outcome = f"clearly {'higher' if row['difference'] > 0 else 'lower'}"
    text = f"{difference_text(row['difference'], row['metric'])}, {outcome}"
    return Cell(text, "\n".join(filter(None, [bounds, f"from {row['baseline']}", test])))
