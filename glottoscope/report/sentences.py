"""A few plain sentences per model, which claim no more than the intervals and tests allow."""

from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Row
from glottoscope.report.queries import grouped, natural_order, rows
from glottoscope.report.wording import (
    ALPHA,
    MAIN_SIGNALS,
    SIGNALS,
    count,
    has_lift,
    interval,
    listed,
    percent,
    points,
    q_text,
    signed,
    some_models,
)

# A bootstrap over fewer gives intervals that are too narrow.
MIN_QUESTIONS = 20
HEADLINES = "from answer_headlines order by model, dataset"
SYNTAX = "from structure_headlines where feature_set = 'syntax' order by model, signal"
# The trees of random weights can follow syntax beyond the surface controls, so no claim rests on trees.
_TREES = ("attention_jsd_excess", "hidden_cosine_excess")
Said = Iterator[tuple[Row, str]]  # a row with the model and any data set, and a sentence about it


def sentences(connection: DuckDBPyConnection) -> dict[str, list[str]]:
    """Per model, a paragraph on each data set and one on its structure."""
    said: dict[str, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for source in (_answers, _facts, _genus_lift, _syntax):
        for row, sentence in source(connection):
            said[row["model"]][row.get("dataset")].append(sentence)
    has_several = len({dataset for own in said.values() for dataset in own} - {None}) > 1
    return {
        row["model"]: [
            (f"{dataset}: " if dataset and has_several else "") + " ".join(paragraph)
            for dataset, paragraph in said[row["model"]].items()
        ]
        or ["There are no results to sum up."]
        for row in rows(connection, "select distinct model from analyses")
    }


def _answers(connection: DuckDBPyConnection) -> Said:
    differences = rows(connection, "from model_differences where metric = 'language_fidelity'")
    by_model = grouped(differences, "model_a", "dataset")
    for row in rows(connection, HEADLINES):
        if row["chance_accuracy"] is not None:
            continue
        if row["language_fidelity"] is not None:
            counted = f"{count(row['n_language_fidelity'])} responses that count, out of {count(row['n_prompts'])}"
            yield row, f"Of {counted}, {share_in_words(row, 'language_fidelity')} were in the language asked for."
            yield from ((row, line) for line in _comparison(by_model.get((row["model"], row["dataset"]), [])))
        if row["genus_fidelity"] is not None:
            counted = f"{count(row['n_genus_fidelity'])} that count for the genus"
            yield row, f"Of {counted}, {share_in_words(row, 'genus_fidelity')} were in the genus asked for."
        if row["echo_share"]:
            yield row, f"To {percent(row['echo_share'])}% of all prompts, it only gave the prompt back."
        if row["accuracy"] is not None:
            yield (
                row,
                f"Of its {count(row['n_accuracy'])} scored answers, {share_in_words(row, 'accuracy')} were correct.",
            )
        if row["n_questions"] < MIN_QUESTIONS:
            yield row, f"There are too few questions ({row['n_questions']}) to rely on these figures."


def share_in_words(row: Row, column: str) -> str:
    return f"{percent(row[column])}% ({interval(row, column) or 'no interval'})"


def _comparison(differences: list[Row]) -> Iterator[str]:
    others: dict[str, list[str]] = {"above": [], "below": [], "not clearly different from": []}
    for row in sorted(differences, key=lambda row: natural_order(row["model_b"])):
        if row["n_questions"] < MIN_QUESTIONS:
            continue
        has_interval = interval(row, "difference")
        if has_interval and row["difference_low"] > 0:
            others["above"].append(row["model_b"])
        elif has_interval and row["difference_high"] < 0:
            others["below"].append(row["model_b"])
        else:
            others["not clearly different from"].append(row["model_b"])
    if parts := [f"{relation} that of {some_models(names)}" for relation, names in others.items() if names]:
        yield f"On the prompts in common, this share is {'; '.join(parts)}."


def _facts(connection: DuckDBPyConnection) -> Said:
    for row in rows(connection, HEADLINES):
        if row["chance_accuracy"] is not None:
            ranked = f"It ranked the right answer first for {percent(row['accuracy'])}% of the facts"
            yield row, f"{ranked}, where chance is {percent(row['chance_accuracy'])}%."


def _genus_lift(connection: DuckDBPyConnection) -> Said:
    for row in rows(connection, HEADLINES):
        if (q := row["genus_lift_q"]) is not None:
            test = f"lift {points(row['genus_lift'])} points, {q_text(q)}"
            evidence = "evidence" if has_lift(row) else "no clear evidence"
            yield row, f"There is {evidence} that correct answers carry over better within a genus ({test})."


def _syntax(connection: DuckDBPyConnection) -> Said:
    untrained = {row["model"] for row in rows(connection, "from models where is_untrained")}
    for model, own in grouped(rows(connection, SYNTAX), "model").items():
        strict, groups = syntax_evidence(own)
        n_tested = sum(len(group) for name, group in groups.items() if name != "untested")
        found, weak, trees, absent, untested = (
            [f"{SIGNALS[row['signal']].lower()} ({_r_in_words(row)})" for row in group] for group in groups.values()
        )
        if model in untrained:
            yield own[0], "Its weights are random, so its figures show what the architecture and tokenizer give."
        beyond = "beyond shared subwords and scripts"
        if found:
            yield (
                own[0],
                f"Syntactically similar languages are closer, {beyond} (q < {strict:.3g}), in {listed(found)}.",
            )
        if weak:
            yield own[0], f"A link with syntax in {listed(weak)} could be chance, as {n_tested} signals were tested."
        if trees:
            yield own[0], f"Syntax goes with {listed(trees)}, but it can do so with random weights too."
        if absent:
            yield own[0], f"No layer shows a significant link with syntax, {beyond}, in {listed(absent, 'or')}."
        if untested:
            yield own[0], f"With these languages, the model cannot be told from its tokenizer in {listed(untested)}."


def syntax_evidence(headlines: list[Row]) -> tuple[float, dict[str, list[Row]]]:
    """The q that a claim about one model needs, and its main signals by the evidence that they give."""
    main = [row for signal in MAIN_SIGNALS for row in headlines if row["signal"] == signal]
    # q allows for the layers of one signal. The claim has a chance in each signal.
    strict = ALPHA / max(sum(bool(row["n_layers_tested"]) for row in main), 1)
    names = ("found", "weak", "trees", "absent", "untested")
    return strict, {name: [row for row in main if _evidence(row, strict) == name] for name in names}


def _evidence(row: Row, strict: float) -> str:
    if row["n_layers_significant"] and row["signal"] in _TREES:
        return "trees"
    if row["n_layers_significant"]:
        q = row["lowest_q_partial"]
        return "found" if q is not None and q < strict else "weak"
    return "absent" if row["n_layers_tested"] else "untested"


def _r_in_words(row: Row) -> str:
    names = {"r_partial": "median partial r", "r": "raw r", "r_surface": "tokenizer alone"}
    figures = ", ".join(f"{name} {signed(row[column])}" for column, name in names.items() if row[column] is not None)
    layers = (
        f"{row['n_layers_significant']} of {row['n_layers']} layers at q < {ALPHA}; "
        if row["n_layers_significant"]
        else ""
    )
    return f"{layers}{figures}; {row['n_languages']} languages"
