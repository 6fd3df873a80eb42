"""A bounded sample of whole responses, with some of each outcome for every model, data set and language."""

from duckdb import DuckDBPyConnection

from glottoscope.report.shown import of_shown
from glottoscope.warehouse.rows import Row, grouped, literal, rows

MOST_PER_OUTCOME = 3
MOST_BYTES = 2_500_000
# A response's outcome is the first of these that fits. Failures come first, and so get the room first.
_OUTCOMES = {
    "The imported verdict differs from Glottoscope's own": "verdict_source = 'imported' and is_correct != own_verdict",
    "In another language": "kind = 'answer' and not is_same_language",
    "With a line in another language": "kind = 'answer' and not is_line_pass",
    "Echo: only the prompt again": "kind = 'echo'",
    "Loop: a few words over and over": "kind = 'loop'",
    "Empty": "kind = 'empty'",
    "Cut off before any answer": "kind = 'cut_off'",
    "Truncated before it stated an answer": "is_unfinished",
    "Unclear: its language cannot be told": "kind = 'unclear'",
    "A wrong answer": "not is_correct",
    "A correct answer": "is_correct",
    "In the language asked for": "is_same_language",
    "Neither scored nor measured": "true",
}
_OUTCOME = " ".join(f"when {rule} then {rank}" for rank, rule in enumerate(_OUTCOMES.values()))
_KEYS = "model, dataset, language, outcome"
_SORTED = f"select *, case {_OUTCOME} end as outcome from responses where response is not null"
# Every outcome gets one response before any gets a second. Where room runs out, the longest go without.
_SAMPLE = f"""
    with turns as (
        select {_KEYS}, prompt_code, question_id, 200 + strlen(response) + coalesce(strlen(prompt), 0) as n_bytes,
            row_number() over (partition by {_KEYS} order by md5(prompt_code || question_id), question_id) as turn
        from ({{responses}}) qualify turn <= {MOST_PER_OUTCOME}
    ), kept as (
        from turns qualify sum(n_bytes) over (
            order by turn, outcome >= {len(_OUTCOMES) - 3}, n_bytes, model, dataset, prompt_code, question_id
        ) <= {{most_bytes}}
    )
    select kept.*, prompt, response, response_language, is_correct, is_truncated, stated_answer, own_verdict,
        answered.name as answered_name
    from kept join responses using (model, dataset, prompt_code, question_id)
    left join languages as answered on response_language = answered.language order by turn
"""


def sampled_responses(connection: DuckDBPyConnection) -> dict[tuple[str, str], list[Row]]:
    """Returns, by model and language, a row for each data set and outcome with its title, count n and responses."""
    responses = of_shown(_SORTED)
    query = _SAMPLE.format(responses=responses, most_bytes=MOST_BYTES)
    sample = grouped(rows(connection, query), "model", "dataset", "language", "outcome")
    outcomes = rows(connection, f"select {_KEYS}, count(*) as n from ({responses}) group by all order by all")
    titles = list(_OUTCOMES)
    for row in outcomes:
        row["title"] = titles[row["outcome"]]
        row["responses"] = sample.get((row["model"], row["dataset"], row["language"], row["outcome"]), [])
    return grouped(outcomes, "model", "language")


def responses_query(model: str, language: str) -> str:
    return (
        "select dataset, prompt_code, question_id, kind, response_language, is_same_language, is_line_pass,\n"
        "    is_correct, own_verdict, stated_answer, prompt, response\n"
        f"from responses where model = {literal(model)} and language = {literal(language)}"
    )
