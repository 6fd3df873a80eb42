"""What the terminal and the report both say about a series of checkpoints, in the same words."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from glottoscope.warehouse.guessing import guessers, rests_on_guessing
from glottoscope.warehouse.rows import Row, grouped, natural_order, once, rows
from glottoscope.warehouse.steering import UNSTEERED
from glottoscope.warehouse.wording import ALPHA, NAMES, counted, few, metric_in_words, score_with_unit

_MOST_SCORES = 3  # that one series' paragraph spells out
# Each series' last checkpoint, beside its baseline and beside each language's best step.
CHANGES = f"""(
    with latest as (
        select distinct series, step, model, dataset, metric from language_scores join checkpoints using (model)
        qualify step = max(step) over (partition by series, dataset, metric)
    ), changes as (
        select 'baseline' as since, series, model, dataset, metric, language, baseline, null as best_step,
            baseline_value, value, difference, q, outcome
        from latest join {UNSTEERED} using (model, dataset, metric)
        union all
        select 'best step', series, model, dataset, metric, language, best_model, best_step,
            best_value, value, difference, q, outcome
        from best_steps
    )
    select changes.*, coalesce(name, language) as name from changes left join {NAMES} using (language)
)"""
_SERIES = """
    select series, count(*) as n_steps, arg_max(model, step) as last_model, max(step) as last_step
    from checkpoints semi join language_scores using (model) group by series
"""


class Training(NamedTuple):
    series: str
    text: str
    first_change: Row | None  # the row of CHANGES that the text begins with


@once
def trainings(connection: DuckDBPyConnection) -> list[Training]:
    """Returns a paragraph for each series with scores. Those in which something clearly got worse come first."""
    if not (series := rows(connection, _SERIES)):
        return []
    changes = rows(connection, f"from {CHANGES} order by abs(difference) desc, name")
    compared, clear = grouped(changes, "series"), grouped(_clear(changes, guessers(connection)), "series")
    series.sort(key=lambda row: (not _has_worse(clear.get(row["series"], [])), natural_order(row["series"])))
    return [_training(row, compared.get(row["series"], []), clear.get(row["series"], [])) for row in series]


def step_text(step: float) -> str:
    return f"{step:,.15g}"


def _clear(changes: list[Row], guessing: set[tuple[str, str]]) -> list[Row]:
    """Returns the clear changes of each comparison whose lowest q also allows for all the other comparisons."""
    tested = grouped([row for row in changes if row["q"] is not None], "since", "series", "dataset", "metric")
    found = [
        row
        for own in tested.values()
        if min(row["q"] for row in own) < ALPHA / len(tested)
        for row in own
        if row["outcome"] in ("better", "worse") and not rests_on_guessing(row, guessing)
    ]
    # Where the baseline is the best step, the two comparisons are one.
    pairs = grouped(found, "model", "baseline", "dataset", "metric", "language")
    return [min(own, key=lambda row: row["since"]) for own in pairs.values()]


def _has_worse(changes: list[Row]) -> bool:
    return any(row["outcome"] == "worse" for row in changes)


def _training(series: Row, compared: list[Row], clear: list[Row]) -> Training:
    last = f"{series['last_model']}, at step {step_text(series['last_step'])},"
    place = f"the last of {series['n_steps']} checkpoints" if series["n_steps"] > 1 else "the only checkpoint so far"
    said = [f"{last} is {place}."]
    scores = sorted(grouped(clear, "dataset", "metric").items(), key=lambda own: (not _has_worse(own[1]), own[0]))
    said += [sentence for _, own in scores[:_MOST_SCORES] for sentence in _score(own, series["last_model"])]
    if rest := scores[_MOST_SCORES:]:
        names = [f"{metric_in_words(metric)} on {dataset}" for (dataset, metric), _ in rest]
        said.append(f"There are also clear changes in {few(names)}.")
    if not clear:
        said.append(_no_change(compared))
    if n := len({row["language"] for row in compared if row["outcome"] == "unfinished"}):
        said.append(f"In {counted(n, 'language')}, too many responses ran out of tokens to compare them.")
    return Training(series["series"], " ".join(said), scores[0][1][0] if scores else None)


def _score(changes: list[Row], last_model: str) -> list[str]:
    """Says what changed in one data set and metric: since the baseline, the worse first, and since the best step."""
    first, kinds = changes[0], grouped(changes, "since", "outcome")
    whose = "its" if first["model"] == last_model else f"{first['model']}'s"
    score = f"{whose} {metric_in_words(first['metric'])} on {first['dataset']}"
    said = []
    if found := [own for outcome in ("worse", "better") if (own := kinds.get(("baseline", outcome)))]:
        parts = [f"clearly {own[0]['outcome']} in {_languages(own)}" for own in found]
        said.append(f"Beside {found[0][0]['baseline']}, {score} got {', and '.join(parts)}.")
    if fallen := kinds.get(("best step", "worse")):
        known = {row["language"] for row in kinds.get(("baseline", "worse"), [])}
        groups = grouped([row | {"is_known": row["language"] in known} for row in fallen], "is_known")
        briefly = [f"{row['name']} (step {step_text(row['best_step'])})" for row in groups.get(True, [])]
        parts = [_languages(groups.get(False, [])), few(briefly)]
        where = ", and in ".join(filter(None, parts))
        said.append(f"Since a language's best step, {'it' if said else score} got clearly worse in {where}.")
    return said


def _languages(changes: list[Row]) -> str:
    def change(row: Row) -> str:
        before, after = (score_with_unit(row[name], row["metric"]) for name in ("baseline_value", "value"))
        when = "" if row["best_step"] is None else f" at step {step_text(row['best_step'])}"
        return f"{row['name']} (from {before}{when} to {after})"

    return few([change(row) for row in changes])


def _no_change(compared: list[Row]) -> str:
    tested = grouped([row for row in compared if row["q"] is not None], "since")
    parts = []
    if own := tested.get("baseline"):
        parts.append(f"clearly better or worse than in {few(sorted({row['baseline'] for row in own}))}")
    if "best step" in tested:
        parts.append("clearly worse than at its best step")
    if not parts:
        return "There is nothing to test it against yet."
    is_near = any(row["outcome"] in ("better", "worse") for row in compared)
    return f"No language is {', or '.join(parts)}{', once all comparisons and guessing are allowed for' * is_near}."
