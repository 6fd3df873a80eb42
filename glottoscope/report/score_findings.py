"""The findings that come from each language's own scores."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Finding
from glottoscope.report.language_scores import heading, is_above_guess
from glottoscope.warehouse.guessing import guessers, rests_on_guessing
from glottoscope.warehouse.rows import Row, grouped, once, rows
from glottoscope.warehouse.steering import STEERED, UNSTEERED
from glottoscope.warehouse.wording import (
    ALPHA,
    MIN_QUESTIONS,
    NAMES,
    count,
    counted,
    few,
    metric_in_words,
    percent,
    q_text,
    score_with_unit,
)

_MOST_NAMED = 3
AGAINST_GUESSING = """
    select
        model, dataset, sum(value * n order by language) / sum(n) as accuracy,
        sum(guess * n order by language) / sum(n) as guess,
        count(*) filter (value_low > guess) as n_above, count(*) as n_languages, min(n) as fewest
    from language_scores where metric = 'accuracy' and guess is not null group by all order by all
"""


@once
def clear_differences(connection: DuckDBPyConnection) -> dict[tuple[str, str, str], list[Row]]:
    """Returns the languages with a clear difference, the clearest first, by model, data set and metric.

    q allows for the languages of one comparison. A comparison counts if its lowest q also allows for all the others.
    One is left out if its model is untrained, or if the better of the two models only guesses. Checkpoints and
    steered entries have findings of their own.
    """
    query = f"""
        with tested as (from {UNSTEERED} anti join checkpoints using (model) where q is not null)
        select tested.*, name from tested join {NAMES} using (language) join models using (model)
        where outcome in ('better', 'worse') and is_untrained is not true
        qualify min(q) over (partition by model, dataset, metric)
            < {ALPHA} / (select count(distinct (model, dataset, metric)) from tested)
        order by q, abs(difference) desc, dataset, metric, language
    """
    guessing = guessers(connection)
    found = [row for row in rows(connection, query) if not rests_on_guessing(row, guessing)]
    return grouped(found, "model", "dataset", "metric")


def changes_in_words(differences: list[Row]) -> str:
    """Says in which languages one model is clearly better and worse than its baseline."""
    parts = [
        f"clearly {outcome} in {few([row['name'] for row in own])}"
        for outcome, own in sorted(grouped(differences, "outcome").items())
    ]
    first = differences[0]
    return f"Beside {first['baseline']}, its {metric_in_words(first['metric'])} is {', and '.join(parts)}."


def difference_finding(connection: DuckDBPyConnection) -> Iterator[Finding]:
    if not (comparisons := list(clear_differences(connection).values())):
        return
    own = min(comparisons, key=lambda own: (own[0]["q"], -abs(own[0]["difference"])))
    first = own[0]
    text = (
        f"In {first['name']}, {first['model']} is clearly {first['outcome']} than {first['baseline']} on "
        f"{first['dataset']}: its {metric_in_words(first['metric'])} is "
        f"{score_with_unit(first['value'], first['metric'])} against "
        f"{score_with_unit(first['baseline_value'], first['metric'])} ({q_text(first['q'])})."
    )
    for outcome, others in sorted(grouped(own[1:], "outcome").items()):
        text += f" It is {'also ' * (outcome == first['outcome'])}clearly {outcome} in "
        text += f"{few([row['name'] for row in others])}."
    if rest := len(comparisons) - 1:
        text += f" The overview has {counted(rest, 'more comparison')} with a clear difference."
    view = {name: first[name] for name in ("model", "dataset", "language")}
    yield Finding("Differences in single languages", text, "language-view", view)


def guessing_finding(connection: DuckDBPyConnection) -> Iterator[Finding]:
    """Sets the ranked questions against guessing. A model with random weights is not spoken of."""
    query = f"""
        from ({AGAINST_GUESSING}) semi join (from answer_headlines where kind = 'ranked') using (model, dataset)
        anti join (from models where is_untrained) using (model) order by all
    """
    found, guessing = rows(connection, query), guessers(connection)
    said = []
    for dataset, own in sorted(grouped(found, "dataset").items())[:_MOST_NAMED]:
        informed = [row for row in own if (row["model"], dataset) not in guessing]
        parts = [
            f"{row['model']} gets {percent(row['accuracy'])}% and is above guessing in {_languages_above(row)}"
            for row in informed
        ]
        if len(informed) > _MOST_NAMED:
            fewest, *_, most = sorted(row["n_above"] for row in informed)
            parts = [f"{len(informed)} models are above guessing in {fewest} to {counted(most, 'language')}"]
        if others := [row["model"] for row in own if row not in informed]:
            parts.append(f"{few(others)} {'is' if len(others) == 1 else 'are'} not clearly above guessing")
        said.append(f"On {dataset}, where guessing gets {percent(own[0]['guess'])}%, {'; '.join(parts)}.")
    if said:
        if (fewest := min(row["fewest"] for row in found)) < MIN_QUESTIONS:
            said.append(f"With as few as {counted(fewest, 'question')} in a language, these are only rough figures.")
        yield Finding("Ranked questions", " ".join(said), "guessing-table")


def _languages_above(row: Row) -> str:
    return f"{count(row['n_above'])} of {counted(row['n_languages'], 'language')}"


def weakest_findings(connection: DuckDBPyConnection) -> Iterator[Finding]:
    """Names the lowest score of each metric. A model that only guesses has no weakest language."""
    guessing = guessers(connection)
    for metric, topic in (("accuracy", "The weakest languages"), ("language_fidelity", "The least kept languages")):
        query = f"""
            select language_scores.*, name from language_scores join {NAMES} using (language) join models using (model)
            where metric = '{metric}' and value is not null and is_untrained is not true and model not in {STEERED}
            -- The lowest of the few languages that have enough answers would not be the data set's weakest.
            qualify least(n, median(n) over (partition by model, dataset)) >= {MIN_QUESTIONS}
            order by dataset, name
        """
        found = rows(connection, query)
        found = [row for row in found if metric != "accuracy" or (row["model"], row["dataset"]) not in guessing]
        if len({row["value"] for row in found}) > 1:
            lowest = min(found, key=lambda row: row["value"])
            view = {"model": lowest["model"], "dataset": lowest["dataset"], "language-table.sort": heading(metric)}
            yield Finding(topic, _lowest_in_words(lowest, found), "language-table", view)


def _lowest_in_words(lowest: Row, found: list[Row]) -> str:
    n_tied = sum(row["value"] == lowest["value"] for row in found) - 1
    tied = f" (tied with {n_tied} more)" if n_tied else ""
    text = (
        f"The lowest {metric_in_words(lowest['metric'])} in one language is {percent(lowest['value'])}% of "
        f"{count(lowest['n'])} answers, for {lowest['model']} in {lowest['name']} on {lowest['dataset']}{tied}."
    )
    if lowest["guess"] is not None:
        own = grouped(found, "model", "dataset")[lowest["model"], lowest["dataset"]]
        n_not_above = sum(not is_above_guess(row) for row in own)
        text += f" Guessing gets {percent(lowest['guess'])}%"
        text += (
            f", and the model is not clearly above that in {counted(n_not_above, 'language')}." if n_not_above else "."
        )
    return f"{text} Only languages with {MIN_QUESTIONS} or more answers are compared, and the lowest is partly chance."
