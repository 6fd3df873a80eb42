"""The study's findings come weightiest first. A claim allows for all the models that could have given it."""

from collections.abc import Callable, Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Finding
from glottoscope.report.queries import untrained_models
from glottoscope.report.resource_finding import resource_finding
from glottoscope.report.score_findings import AGAINST_GUESSING, difference_finding, guessing_finding, weakest_findings
from glottoscope.report.sentences import HEADLINES, SYNTAX, syntax_evidence, tested_lifts
from glottoscope.report.steering_finding import steering_finding
from glottoscope.report.text_findings import text_finding
from glottoscope.report.training_finding import training_finding
from glottoscope.report.wording import BEHAVIOURS, SIGNALS, has_lift
from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.rows import Row, grouped, once, rows
from glottoscope.warehouse.steering import STEERED
from glottoscope.warehouse.wording import (
    ALPHA,
    MIN_QUESTIONS,
    count,
    counted,
    few,
    interval,
    listed,
    percent,
    points,
    q_text,
    signed,
    some_models,
)

# With more models than this, a finding gives the lowest and the highest.
_MOST_NAMED = 3
BESIDE_ENGLISH = """
    select
        model, count(premium) as n_premium, median(premium) as premium, max(premium) as highest_premium,
        arg_max(name, (premium, language)) filter (premium is not null) as costliest,
        count(information_parity) as n_information_parity, median(information_parity) as information_parity,
        count(mexa_max) as n_mexa_max, median(mexa_max) as mexa_max,
        count(*) filter (n_tokens is not null and premium is null) as n_without_premium
    from language_profile where language != 'en'
    group by model having count(premium) + count(mexa_max) > 0 order by model
"""
USED_INSTEAD = """
    select model, name, count(*) as n, (sum(count(*)) over (partition by model))::bigint as n_switches
    from responses join languages on response_language = languages.language
    where is_switch group by model, name
    qualify row_number() over (partition by model order by n desc, name) = 1 order by model
"""
BEST_ALIGNED = """
    select model, layer, avg(mexa order by language) as mexa from english_alignment
    where language != 'en' and mexa is not null group by model, layer
    qualify row_number() over (partition by model order by avg(mexa order by language) desc, layer) = 1
"""
Found = Iterator[Finding]


@once
def findings(connection: DuckDBPyConnection) -> list[Finding]:
    sources = (
        *(training_finding, steering_finding, difference_finding, guessing_finding, _fidelity, _syntax, _cost),
        *(_alignment, text_finding, resource_finding, lift_finding, _links, _accuracy, weakest_findings, _failures),
    )
    return [finding for source in sources for finding in source(connection)]


def _spread(found: list[Row], column: str, style: Callable[[Row], str]) -> str:
    """Returns each model's figure, or the two ends. The ends are not named, since among many that may be chance."""
    if len(found) <= _MOST_NAMED:
        alike = grouped([row | {"shown": style(row)} for row in found], "shown")
        return listed([f"{shown} for {listed([row['model'] for row in own])}" for shown, own in alike.items()])
    low, *_, high = sorted(found, key=lambda row: row[column])
    if style(low) == style(high):
        return f"{style(low)} for all {len(found)} models"
    return f"between {style(low)} and {style(high)}, among {len(found)} models"


def _by_dataset(found: list[Row], column: str) -> str:
    """Returns the figures of the largest data sets, with an interval where there is one model."""

    def share(row: Row) -> str:
        bounds = interval(row, column) if len(found) == 1 else None
        notes = [bounds and f"95% interval {bounds}", row.get("is_guessing") and "not clearly above guessing"]
        return f"{percent(row[column])}%" + f" ({', '.join(filter(None, notes))})" * any(notes)

    groups = sorted(grouped(found, "dataset").values(), key=lambda own: -max(row["n_prompts"] for row in own))
    parts = [f"On {own[0]['dataset']}{_guess(own[0])}: {_spread(own, column, share)}." for own in groups[:_MOST_NAMED]]
    if len(groups) > _MOST_NAMED:
        parts.append(f"The overview has {counted(len(groups) - _MOST_NAMED, 'more data set')}.")
    if (fewest := min(row["n_questions"] for row in found)) < MIN_QUESTIONS:
        parts.append(f"With as few as {counted(fewest, 'question')}, this is only a rough figure.")
    return " ".join(parts)


def _guess(row: Row) -> str:
    return "" if row.get("guess") is None else f", where guessing gets {percent(row['guess'])}%"


def _fidelity(connection: DuckDBPyConnection) -> Found:
    query = f"from ({HEADLINES}) where language_fidelity is not null and model not in {STEERED}"
    if found := rows(connection, query):
        shares = _by_dataset(found, "language_fidelity")
        text = f"Of the responses that could be measured, how many were in the language asked for? {shares}"
        if (most := max(found, key=lambda row: row["echo_share"] or 0))["echo_share"] and most["echo_share"] > 0.1:
            echoes = f"{percent(most['echo_share'])}% of the responses of {most['model']} to {most['dataset']}"
            text += f" Also, {echoes} only repeat the prompt, which counts as a failure."
        yield Finding("Answering in the right language", text, "answers-table")


def _accuracy(connection: DuckDBPyConnection) -> Found:
    query = f"""
        from answer_headlines left join (select model, dataset, guess from ({AGAINST_GUESSING})) using (model, dataset)
        anti join (from models where is_untrained) using (model)
        where accuracy is not null and kind != 'ranked' order by model, dataset
    """
    guessing = guessers(connection)
    if found := [row | {"is_guessing": (row["model"], row["dataset"]) in guessing} for row in rows(connection, query)]:
        yield Finding(
            "Being right",
            f"Of the scored answers, how many were right? {_by_dataset(found, 'accuracy')}",
            "answers-table",
        )


def _syntax(connection: DuckDBPyConnection) -> Found:
    untrained = untrained_models(connection)
    verdicts: dict[str, list[str]] = {"found": [], "unclear": [], "untested": []}
    examples = []
    for model, own in grouped(rows(connection, SYNTAX), "model").items():
        groups = syntax_evidence(own)
        if verdict := next((name for name, group in groups.items() if group), None):
            name = f"{model} (random weights)" if model in untrained else model
            verdicts.get(verdict, verdicts["unclear"]).append(name)
            examples += [row | {"name": name} for row in groups["found"]]
    if not any(verdicts.values()):
        return
    beyond = "than shared subwords and scripts explain"
    said = []
    if examples:
        best = max(examples, key=lambda row: (_significant_share(row), row["r_partial"]))
        throughout = {row["model"] for row in examples if _significant_share(row) > 0.5}
        where = "Inside" if len(throughout) == len(verdicts["found"]) else "In some layers of"
        whose = f"the {SIGNALS[best['signal']].lower()}" + (f" of {best['name']}" if len(verdicts["found"]) > 1 else "")
        said += [
            f"{where} {few(verdicts['found'])}, languages with similar syntax are closer {beyond}.",
            f"In {whose}, the median partial r over layers is {signed(best['r_partial'])}, and "
            f"{best['n_layers_significant']} of {best['n_layers']} layers have q < {ALPHA}.",
        ]
        if best["best_layer"] is not None:
            said.append(f"It is highest at layer {best['best_layer']} ({signed(best['best_r_partial'])}).")
    if unclear := verdicts["unclear"]:
        claim = "of that" if examples else f"that languages with similar syntax are closer {beyond}"
        said.append(f"For {few(unclear)}, there is no clear evidence {claim}.")
    if verdicts["untested"]:
        said.append(f"With these languages, {few(verdicts['untested'])} cannot be told from the tokenizer alone.")
    yield Finding("Grammar inside the model", " ".join(said), "structure-table")


def _significant_share(row: Row) -> float:
    return float(row["n_layers_significant"] / row["n_layers"])


def _cost(connection: DuckDBPyConnection) -> Found:
    if found := [row for row in rows(connection, BESIDE_ENGLISH) if row["premium"] is not None]:
        untrained = untrained_models(connection)
        found = [row for row in found if row["model"] not in untrained] or found
        worst = max(found, key=lambda row: row["highest_premium"])
        medians = _spread(found, "premium", lambda row: f"{row['premium']:.2f} times as many subwords")
        whose = f" in {worst['model']}" * (len(found) > 1)
        text = (
            f"Compared with English, the median language needs {medians}. "
            f"{worst['costliest']} needs the most, {worst['highest_premium']:.2f} times as many{whose}."
        )
        if any(row["n_without_premium"] for row in found):
            text += " Languages whose letters the tokenizer lacks are left out."
        yield Finding("What a language costs", text, "atlas-table")


def _alignment(connection: DuckDBPyConnection) -> Found:
    if found := [row for row in rows(connection, BESIDE_ENGLISH) if row["mexa_max"] is not None]:
        sizes = [
            str(row["n_items"])
            for row in rows(connection, "select distinct n_items from english_alignment order by all")
        ]
        untrained = untrained_models(connection)
        found = [row | {"model": row["model"] + " (random weights)" * (row["model"] in untrained)} for row in found]
        medians = _spread(found, "mexa_max", lambda row: f"{percent(row['mexa_max'])}%")
        text = (
            f"Among {listed(sizes, 'or')} sentences, the share whose vector is nearest to that of "
            f"its English translation is {medians}, in the median language at its best layer."
        )
        if best := rows(connection, f"from ({BEST_ALIGNED}) anti join (from models where is_untrained) using (model)"):
            layers = _spread(best, "layer", lambda row: str(row["layer"]))
            text += f" Over all languages, the best layer is {layers}."
        yield Finding("Lining up with English", text, "atlas-table")


def lift_finding(connection: DuckDBPyConnection) -> Found:
    if not (tested := tested_lifts(connection)):
        return
    claim = "that right answers carry over better to languages of the same genus"
    if found := list(filter(has_lift, tested)):
        cases = [f"{row['model']} on {row['dataset']} ({_lift(row)})" for row in found]
        text = f"There is evidence {claim} for {few(cases)}."
        if rest := len(tested) - len(found):
            text += f" There is none in the other {counted(rest, 'test')}."
    else:
        first, lowest = tested[0], min(row["genus_lift_q"] for row in tested)
        only = f"{first['model']} on {first['dataset']}: {_lift(first)}"
        figures = only if len(tested) == 1 else f"the lowest of {len(tested)} tests has {q_text(lowest)}"
        text = f"There is no clear evidence {claim} ({figures})."
    yield Finding(
        "Knowledge shared by relatives", text, "switch-table", {"switch-table.threshold": str(tested[0]["threshold"])}
    )


def _lift(row: Row) -> str:
    return f"lift {points(row['genus_lift'])} points, {q_text(row['genus_lift_q'])}"


def _links(connection: DuckDBPyConnection) -> Found:
    # q allows for the layers of one behaviour. The claim has a chance in each behaviour of each model.
    query = f"""
        select model, behaviour, count(*) as n_layers, count_if(q_partial < {ALPHA} and r_partial > 0) as n_significant
        from geometry_links anti join (from models where is_untrained) using (model)
        where q_partial is not null group by model, behaviour
        qualify min(q_partial) filter (r_partial > 0) < {ALPHA} / count(*) over () order by all
    """
    guessing = guessers(connection)
    scored = rows(connection, "from answer_headlines where accuracy is not null")
    informed = {row["model"] for row in scored if (row["model"], row["dataset"]) not in guessing}
    found = [row for row in rows(connection, query) if row["behaviour"] != "carry_over" or row["model"] in informed]
    cases = [
        f"{BEHAVIOURS[row['behaviour']].lower()} in {row['model']} "
        f"({row['n_significant']} of {row['n_layers']} layers have q < {ALPHA})"
        for row in found
    ]
    if cases:
        text = f"Beyond shared subwords and scripts, close sentence vectors of two languages go with {few(cases)}."
        yield Finding(
            "Vectors and behaviour", text, "geometry-links", {"geometry-links.behaviour": found[0]["behaviour"]}
        )


def _failures(connection: DuckDBPyConnection) -> Found:
    parts = [
        f"{name} for {some_models([row['model'] for row in own])} "
        f"({count(sum(row['n'] for row in own))} of {count(sum(row['n_switches'] for row in own))})"
        for name, own in grouped(rows(connection, USED_INSTEAD), "name").items()
    ]
    if parts:
        text = f"Among responses in another language than was asked for, the commonest was {few(parts)}."
        yield Finding("The language used instead", text, "used-instead-table")
