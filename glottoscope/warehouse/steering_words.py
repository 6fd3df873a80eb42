"""What the terminal and the report both say about steering, in the same words.

Steering is said to help only where faithful accuracy clearly rises: nonsense in the right language has fidelity too.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.rows import Row, grouped, natural_order, once, rows
from glottoscope.warehouse.steering import ENTRIES, SIDES, STEERED, TESTED
from glottoscope.warehouse.wording import ALPHA, MIN_QUESTIONS, NAMES, SHARES, counted, few, is_clear, listed, percent

FIGURES = {name: SHARES[name] for name in TESTED} | {"echo_share": "Echoes", "loop_share": "Loops"}
# Without a test, a share must rise by this much to be remarked on.
_MUCH_MORE = 0.05
_BY_LANGUAGE = f"""
    select model, baseline, dataset, metric, q, outcome, coalesce(name, language) as name
    from language_differences left join {NAMES} using (language) where model in {STEERED} order by q nulls last, name
"""
_POOLED = f"""
    select model_a as model, model_b as baseline, * exclude (model_a, model_b) from model_differences
    where model_a in {STEERED} and model_b not in {STEERED} and metric in {TESTED}
"""


class Trial(NamedTuple):
    """A trial is one steered entry on one data set."""

    entry: Row  # of ENTRIES
    dataset: str
    languages: list[Row]  # of SIDES
    totals: dict[str, Row]  # the figures over those languages, by side
    text: str = ""
    helps: bool = False


def _key(trial: Trial, metric: str, side: str = "entry") -> tuple[str, ...]:
    return trial.entry[side], trial.entry["plain"], trial.dataset, metric


class _Tests:
    """Says where a steered entry clearly differs from its plain one, allowing for the number of trials."""

    def __init__(self, connection: DuckDBPyConnection, n_trials: int) -> None:
        key = ("model", "baseline", "dataset", "metric")
        self.by_language, self.pooled = (grouped(rows(connection, own), *key) for own in (_BY_LANGUAGE, _POOLED))
        self.n_trials = n_trials

    def n_unfinished(self, trial: Trial) -> int:
        """Counts the trial's languages that have no test, because too many responses ran out of tokens."""
        own = [row for metric in TESTED for row in self.by_language.get(_key(trial, metric), [])]
        names = {row["name"] for row in trial.languages}
        return len({row["name"] for row in own if row["outcome"] == "unfinished"} & names)

    def where(self, trial: Trial, metric: str, outcome: str, side: str = "entry") -> str:
        """Returns words such as "over all languages", or "" if there is no clear difference of this outcome."""
        key = _key(trial, metric, side)
        tested = self.by_language.get(key, [])
        is_found = any(row["q"] is not None and row["q"] < ALPHA / self.n_trials for row in tested)
        names = [row["name"] for row in tested if is_found and row["outcome"] == outcome]
        is_pooled = all(row["outcome"] != "unfinished" for row in tested) and any(
            (row["difference"] > 0) == (outcome == "better")
            and is_clear(row, "difference", row["n_questions"], self.n_trials)
            for row in self.pooled.get(key, [])
        )
        return ", and ".join(["over all languages"] * is_pooled + [f"in {few(names)}"] * bool(names))


@once
def trials(connection: DuckDBPyConnection) -> list[Trial]:
    """Returns the trials with their words: first those that help, then by their gain in fidelity."""
    if not (entries := {row["entry"]: row for row in rows(connection, f"from {ENTRIES}")}):
        return []
    found = [
        Trial(entries[entry], dataset, own, {side: _total(its) for side, its in grouped(own, "side").items()})
        for (entry, dataset), own in grouped(rows(connection, f"from {SIDES} order by all"), "entry", "dataset").items()
    ]
    tests, guessing = _Tests(connection, len(found)), guessers(connection)
    told = [_told(trial, tests, (trial.entry["entry"], trial.dataset) in guessing) for trial in found]
    return sorted(
        told,
        key=lambda own: (
            not own.helps,
            -_gain(own, "language_fidelity"),
            natural_order(own.entry["entry"]),
            own.dataset,
        ),
    )


def in_brief(found: list[Trial], most: int) -> list[str]:
    """Returns the words of the first trials, and a sentence that counts the others."""
    said = [trial.text for trial in found[:most]]
    if rest := found[most:]:
        said.append(
            f"The report's section Conditions has {counted(len(rest), 'more trial')} of steering. "
            f"Faithful accuracy clearly rises in {sum(trial.helps for trial in rest) or 'none'} of those."
        )
    return said


def direction_in_words(toward: str) -> str:
    return {"prompt": "toward the prompt's language", "random": "in a random direction"}.get(toward, f"toward {toward}")


def _total(languages: list[Row]) -> Row:
    total: Row = {}
    for name in (*FIGURES, "finished_accuracy"):
        count = f"n_{name}" if all(f"n_{name}" in row for row in languages) else "n_prompts"
        known = [(row[name], row[count]) for row in languages if row[name] is not None]
        n = sum(own for _, own in known)
        total |= {name: sum(share * own for share, own in known) / n if n else None, f"n_{name}": n}
    return total


def _has_both(trial: Trial, name: str) -> bool:
    return all(trial.totals.get(side, {}).get(name) is not None for side in ("plain", "steered"))


def _gain(trial: Trial, name: str) -> float:
    return trial.totals["steered"][name] - trial.totals["plain"][name] if _has_both(trial, name) else 0


def _n_languages(trial: Trial) -> int:
    return len({row["language"] for row in trial.languages})


def _told(trial: Trial, tests: _Tests, is_guessing: bool) -> Trial:
    entry = trial.entry
    said = [
        f"The entry {entry['entry']} is steered {direction_in_words(entry['toward'])}, at layer {entry['layer']} "
        f"with strength {entry['strength']:g}. On {trial.dataset}, in {counted(_n_languages(trial), 'language')}"
        + f" and beside {entry['plain']}" * ("plain" in trial.totals)
        + f", {listed(list(_figures(trial)))}."
    ]
    rise = "" if is_guessing else tests.where(trial, "faithful_accuracy", "better")
    said += [*_verdict(trial, tests, rise, is_guessing), *_cost(trial, tests, bool(rise)), *_gaps(trial)]
    return trial._replace(text=" ".join(said), helps=bool(rise))


def _figures(trial: Trial) -> Iterator[str]:
    is_first = True
    for name, title in FIGURES.items():
        before, after, control = (trial.totals.get(side, {}).get(name) for side in ("plain", "steered", "random"))
        if after is None:
            continue
        change = f"{'is ' * is_first}at " if before is None else f"{'goes ' * is_first}from {percent(before)}% to "
        label = "with a random direction" if is_first else "random"
        beside = "" if control is None else f" ({label}: {percent(control)}%)"
        yield f"{title.lower()} {change}{percent(after)}%{beside}"
        is_first = False


def _verdict(trial: Trial, tests: _Tests, rise: str, is_guessing: bool) -> Iterator[str]:
    if rise:
        yield f"Steering helps {rise}: faithful accuracy clearly rises."
        if also := tests.where(trial, "faithful_accuracy", "better", "control"):
            yield f"But it also rises with a random direction, {also}."
    if fall := tests.where(trial, "faithful_accuracy", "worse"):
        yield f"Faithful accuracy clearly falls {fall}."
    n_unfinished = tests.n_unfinished(trial)
    if is_guessing:
        yield "Its answers are not clearly better than guessing."
    elif not rise and not fall and _has_both(trial, "faithful_accuracy") and n_unfinished < _n_languages(trial):
        allowed = f", once all {tests.n_trials} trials are allowed for" * (tests.n_trials > 1)
        yield f"Faithful accuracy does not clearly rise{allowed}."
    if n_unfinished:
        yield f"Nothing is tested in {counted(n_unfinished, 'language')}, where too many responses ran out of tokens."


def _cost(trial: Trial, tests: _Tests, helps: bool) -> Iterator[str]:
    """Says what steering cost, and whether that bought fidelity."""
    if "plain" not in trial.totals:
        return
    has_risen = tests.where(trial, "language_fidelity", "better") or _gain(trial, "language_fidelity") >= _MUCH_MORE
    plain, steered = trial.totals["plain"], trial.totals["steered"]
    costs = []
    if fall := tests.where(trial, "accuracy", "worse"):
        costs.append(f"accuracy clearly falls {fall}")
    # Nonsense often runs to the token limit, which stops the tests. The responses that ended still show it.
    elif min(own["n_finished_accuracy"] for own in (plain, steered)) >= MIN_QUESTIONS:
        before, after = plain["finished_accuracy"], steered["finished_accuracy"]
        variance = sum(
            own["finished_accuracy"] * (1 - own["finished_accuracy"]) / own["n_finished_accuracy"]
            for own in (plain, steered)
        )
        if before - after > 2 * max(_MUCH_MORE, math.sqrt(variance)):
            shares = f"{percent(after)}% are right, against {percent(before)}% without steering"
            costs.append(f"of the responses that did not run out of tokens, {shares}")
    if _gain(trial, "echo_share") + _gain(trial, "loop_share") >= _MUCH_MORE:
        costs.append("more responses echo or loop")
    if costs and has_risen:
        yield f"The fidelity was {'partly ' * helps}bought with nonsense: {'; '.join(costs)}."
    elif costs:
        yield f"Steering has a cost: {'; '.join(costs)}."
    elif has_risen and not helps:
        yield "More fidelity alone does not show that the responses make sense."


def _gaps(trial: Trial) -> Iterator[str]:
    """Says what the study lacks for judging the trial."""
    if "plain" not in trial.totals:
        yield "There is no plain entry to tell by: list the model again, with the same conditions and no `steer`."
    if trial.totals["steered"]["accuracy"] is None:
        yield "There is no accuracy to tell sense from nonsense by: add gold `answers` to the questions, or a `judge`."
    elif trial.totals["steered"]["faithful_accuracy"] is None:
        yield "There is no faithful accuracy to tell by, since the responses' language was not measured."
    if "random" not in trial.totals and trial.entry["toward"] != "random":
        yield "There is no random control to tell by: add an entry with `toward: random` at this layer and strength."
    if trial.entry["toward"] not in ("prompt", "random"):
        yield "Fidelity counts the prompt's language, and not the one that was steered toward."
