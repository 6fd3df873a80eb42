"""A few plain sentences per model, which claim no more than the intervals and tests allow."""

from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Row
from glottoscope.report.queries import grouped, natural_order, rows
from glottoscope.report.wording import ALPHA, count, interval, listed, percent, signed, some_models

# With fewer, a bootstrap interval covers the truth well under 95% of the time.
MIN_QUESTIONS = 20
LOWEST_THRESHOLD = "from switch_scores where threshold = (select min(threshold) from switch_scores)"
FACTS = """
    select model, dataset, count(*) as n_languages,
        sum(accuracy * n_facts) / sum(n_facts) as accuracy, sum(chance_accuracy * n_facts) / sum(n_facts) as chance
    from fact_accuracy where n_facts > 0 group by all order by dataset
"""
SYNTAX = f"""
    select model, signal, median(r) as r, count(*) as n_layers,
        count(*) filter (q_mantel < {ALPHA} and r > 0) as n_significant
    from typology_correlations where feature_set = 'syntax' and scope = 'matrix' and r is not null group by all
"""
_SIGNALS = {
    "word": "word vectors",
    "sentence": "sentence vectors",
    "probe": "probe transfer",
    "attention_jsd_excess": "attention trees beyond their random baseline",
    "hidden_cosine_excess": "hidden-state trees beyond their random baseline",
}
Said = Iterator[tuple[str, str]]  # (model, sentence)


def sentences(connection: DuckDBPyConnection) -> dict[str, list[str]]:
    said = defaultdict(list)
    for source in (_answers, _facts, _genus_lift, _syntax):
        for model, sentence in source(connection):
            said[model].append(sentence)
    models = [row["model"] for row in rows(connection, "select distinct model from analyses")]
    return {model: said[model] or ["There are no results to sum up."] for model in models}


def _answers(connection: DuckDBPyConnection) -> Said:
    query = """
        from fidelity_by_model join (
            select model, dataset, count(distinct question_id) as n_questions from responses group by all
        ) using (model, dataset) order by dataset
    """
    differences = rows(connection, "from model_differences where metric = 'genus_fidelity'")
    by_model = grouped(differences, "model_a", "dataset")
    for row in rows(connection, query):
        model = row["model"]
        figures = []
        if row["genus_fidelity"] is not None:
            is_filtered = row["n_genus_fidelity"] < row["n_prompts"]
            prompts = f"{count(row['n_genus_fidelity'])} {'checkable ' if is_filtered else ''}prompts"
            figures.append(f"{_share(row, 'genus_fidelity')} of {prompts} were answered in their own genus")
        if row["accuracy"] is not None:
            figures.append(f"{_share(row, 'accuracy')} of the scored answers were correct")
        if not figures:
            continue
        yield model, f"On “{row['dataset']}”, {', and '.join(figures)}."
        if row["n_questions"] < MIN_QUESTIONS:
            yield (
                model,
                f"Too few questions ({row['n_questions']}) were asked to trust intervals or rank models.",
            )
        elif comparison := _comparison(by_model.get((model, row["dataset"]), [])):
            yield model, comparison


def _share(row: Row, column: str) -> str:
    return f"{percent(row[column])}% ({interval(row, column) or 'no interval'})"


def _comparison(differences: list[Row]) -> str | None:
    others: dict[str, list[str]] = {"above": [], "below": [], "not clearly different from": []}
    for row in sorted(differences, key=lambda row: natural_order(row["model_b"])):
        is_telling = row["n_questions"] >= MIN_QUESTIONS and interval(row, "difference")
        if is_telling and row["difference_low"] > 0:
            others["above"].append(row["model_b"])
        elif is_telling and row["difference_high"] < 0:
            others["below"].append(row["model_b"])
        else:
            others["not clearly different from"].append(row["model_b"])
    parts = [f"{relation} that of {some_models(names)}" for relation, names in others.items() if names]
    return f"On the prompts in common, its genus fidelity is {'; '.join(parts)}." if parts else None


def _facts(connection: DuckDBPyConnection) -> Said:
    for row in rows(connection, FACTS):
        ranked = f"it ranked the right answer first for {percent(row['accuracy'])}% of the facts"
        yield row["model"], f"On “{row['dataset']}”, {ranked}, where chance is {percent(row['chance'])}%."


def _genus_lift(connection: DuckDBPyConnection) -> Said:
    for row in rows(connection, f"{LOWEST_THRESHOLD} and genus_lift_p is not null order by dataset"):
        test = f"lift {signed(100 * row['genus_lift'], 1)} points, p = {row['genus_lift_p']:.3f}"
        claim = f"correct answers on “{row['dataset']}” carry over better within a genus than between genera"
        is_found = row["genus_lift_p"] < ALPHA and row["genus_lift"] > 0
        yield row["model"], f"There is {'' if is_found else 'no clear '}evidence that {claim} ({test})."


def _syntax(connection: DuckDBPyConnection) -> Said:
    for model, own in grouped(rows(connection, SYNTAX), "model").items():
        by_signal = {row["signal"]: row for row in own}
        tested = {name: by_signal[signal] for signal, name in _SIGNALS.items() if signal in by_signal}
        found = [
            f"{name} (at {row['n_significant']} of {row['n_layers']} layers)"
            for name, row in tested.items()
            if row["n_significant"]
        ]
        if found:
            yield model, f"Syntactically similar languages are closer, with q < {ALPHA}, in {listed(found)}."
        if absent := [name for name, row in tested.items() if not row["n_significant"]]:
            yield model, f"No layer shows a significant link with syntax in {listed(absent)}."
