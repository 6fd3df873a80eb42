"""Each model gets a few plain sentences, which claim no more than the intervals and tests allow."""

from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.queries import untrained_models
from glottoscope.report.score_findings import AGAINST_GUESSING, changes_in_words, clear_differences
from glottoscope.report.shown import of_shown
from glottoscope.report.text_findings import text_sentences
from glottoscope.report.wording import MAIN_SIGNALS, SIGNALS, has_lift
from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.rows import Row, grouped, natural_order, rows
from glottoscope.warehouse.steering import STEERED
from glottoscope.warehouse.steering_words import trials
from glottoscope.warehouse.wording import (
    ALPHA,
    MIN_QUESTIONS,
    count,
    counted,
    interval,
    is_clear,
    listed,
    percent,
    points,
    q_text,
    signed,
    some_models,
)

HEADLINES = "from answer_headlines order by model, dataset"
# A model's data sets, beginning with the one that the page opens on.
DATASETS = """
    select model, dataset from (
        select model, dataset, kind from answer_headlines
        union select model, dataset, 'texts' from language_scores where (dataset, metric) = ('texts', 'bits_per_byte')
    ) order by kind = 'texts', kind = 'facts', kind = 'ranked', dataset
"""
SYNTAX = """
    from structure_headlines left join (
        select model, signal, feature_set,
            arg_max(layer, (r_partial, -layer)) as best_layer, max(r_partial) as best_r_partial
        from typology_correlations where scope = 'matrix' and r_partial is not null group by all
    ) using (model, signal, feature_set)
    where feature_set = 'syntax' order by model, signal
"""
Said = Iterator[tuple[Row, str]]  # a row with the model and any data set, and a sentence about it


def sentences(connection: DuckDBPyConnection) -> dict[str, list[str]]:
    """Returns for each model a paragraph on each data set and one on its structure."""
    said: dict[str, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for source in (_answers, _rankings, text_sentences, _changes, _genus_lift, _syntax):
        for row, sentence in source(connection):
            said[row["model"]][row.get("dataset")].append(sentence)
    has_several = len({dataset for own in said.values() for dataset in own} - {None}) > 1
    return {
        row["model"]: [
            (f"{dataset}: " if dataset and has_several else "") + " ".join(paragraph)
            for dataset, paragraph in said[row["model"]].items()
        ]
        or ["There are no results to sum up."]
        for row in rows(connection, of_shown("select distinct model from analyses"))
    }


def _answers(connection: DuckDBPyConnection) -> Said:
    query = f"""
        select *, count_if(model_a < model_b) over ()::bigint as n_comparisons from model_differences
        where metric = 'language_fidelity' and n_questions >= {MIN_QUESTIONS}
            and model_a not in {STEERED} and model_b not in {STEERED}
    """
    differences = rows(connection, of_shown(query, ["model_a"]))
    steered = {(trial.entry["entry"], trial.dataset): trial for trial in trials(connection)}
    by_model = grouped(differences, "model_a", "dataset")
    for row in rows(connection, HEADLINES):
        if row["kind"] != "answered":
            continue
        if trial := steered.get((row["model"], row["dataset"])):
            yield row, trial.text
            continue
        if row["language_fidelity"] is not None:
            total = f"{count(row['n_language_fidelity'])} responses that count, out of {count(row['n_prompts'])}"
            yield row, f"Of {total}, {share_in_words(row, 'language_fidelity')} were in the language asked for."
            own = by_model.get((row["model"], row["dataset"]), [])
            yield from ((row, line) for line in _comparison(own))
        if row["genus_fidelity"] is not None:
            total = f"{count(row['n_genus_fidelity'])} that count for the genus"
            yield row, f"Of {total}, {share_in_words(row, 'genus_fidelity')} were in the genus asked for."
        if row["echo_share"]:
            yield row, f"To {percent(row['echo_share'])}% of the known prompts, it only gave the prompt back."
        if row["accuracy"] is not None:
            yield (
                row,
                f"Of its {count(row['n_accuracy'])} scored answers, {share_in_words(row, 'accuracy')} were correct.",
            )
        if row["faithful_accuracy"] is not None:
            total = f"{count(row['n_faithful_accuracy'])} scored answers that can be checked for language"
            yield row, f"Of {total}, {share_in_words(row, 'faithful_accuracy')} were correct and in no other language."
        if row["n_questions"] < MIN_QUESTIONS:
            yield row, f"There are too few questions ({row['n_questions']}) to rely on these figures."


def share_in_words(row: Row, column: str) -> str:
    return f"{percent(row[column])}% ({interval(row, column) or 'no interval'})"


def _comparison(differences: list[Row]) -> Iterator[str]:
    others: dict[str, list[str]] = {"above": [], "below": [], "not clearly different from": []}
    for row in sorted(differences, key=lambda row: natural_order(row["model_b"])):
        if is_clear(row, "difference", row["n_questions"], row["n_comparisons"]):
            others["above" if row["difference"] > 0 else "below"].append(row["model_b"])
        else:
            others["not clearly different from"].append(row["model_b"])
    if parts := [f"{relation} that of {some_models(names)}" for relation, names in others.items() if names]:
        yield f"Over all languages together, on the prompts in common, this share is {'; '.join(parts)}."


def _rankings(connection: DuckDBPyConnection) -> Said:
    against = grouped(rows(connection, AGAINST_GUESSING), "model", "dataset")
    guessing = guessers(connection)
    for row in rows(connection, HEADLINES):
        key = (row["model"], row["dataset"])
        if row["kind"] != "answered" and row["accuracy"] is not None:
            noun = "facts" if row["kind"] == "facts" else "questions"
            yield row, f"It ranked the right answer first for {percent(row['accuracy'])}% of the {noun}."
        for own in against.get(key, []):
            above = f"it is above that in {count(own['n_above'])} of {counted(own['n_languages'], 'language')}"
            verdict = "there is no clear evidence that it does better" if key in guessing else above
            yield row, f"Guessing gets {percent(own['guess'])}%, and {verdict}."


def _changes(connection: DuckDBPyConnection) -> Said:
    for own in clear_differences(connection).values():
        yield own[0], changes_in_words(own)


def tested_lifts(connection: DuckDBPyConnection) -> list[Row]:
    """Returns the headlines with a tested genus lift. A model that only guesses has no knowledge to carry over."""
    guessing = guessers(connection)
    found = rows(connection, HEADLINES)
    return [row for row in found if row["genus_lift_q"] is not None and (row["model"], row["dataset"]) not in guessing]


def _genus_lift(connection: DuckDBPyConnection) -> Said:
    for row in tested_lifts(connection):
        test = f"lift {points(row['genus_lift'])} points, {q_text(row['genus_lift_q'])}"
        evidence = "evidence" if has_lift(row) else "no clear evidence"
        yield row, f"There is {evidence} that correct answers carry over better within a genus ({test})."


def _syntax(connection: DuckDBPyConnection) -> Said:
    untrained = untrained_models(connection)
    headlines = rows(connection, SYNTAX)
    tests = f"the study's {counted(sum(bool(row['n_layers_tested']) for row in headlines), 'test')} of syntax"
    for model, own in grouped(headlines, "model").items():
        found, weak, absent, untested = (
            [f"{SIGNALS[row['signal']].lower()} ({_r_in_words(row)})" for row in group]
            for group in syntax_evidence(own).values()
        )
        if model in untrained:
            yield own[0], "Its weights are random, so its figures show what the architecture and tokenizer give."
        beyond = "beyond shared subwords and scripts"
        if found:
            yield own[0], f"Syntactically similar languages are closer, {beyond}, in {listed(found)}."
        if weak:
            yield own[0], f"A link with syntax in {listed(weak)} could be chance, among {tests}."
        if absent:
            yield own[0], f"No layer shows a significant link with syntax, {beyond}, in {listed(absent, 'or')}."
        if untested:
            yield own[0], f"With these languages, the model cannot be told from its tokenizer in {listed(untested)}."


def syntax_evidence(headlines: list[Row]) -> dict[str, list[Row]]:
    """Returns one model's main signals, grouped by the evidence that they give."""
    main = [row for signal in MAIN_SIGNALS for row in headlines if row["signal"] == signal]
    names = ("found", "weak", "absent", "untested")
    return {name: [row for row in main if _evidence(row) == name] for name in names}


def _evidence(row: Row) -> str:
    if row["q_study"] is None:
        return "untested"
    if row["q_study"] < ALPHA:
        return "found"
    return "weak" if row["n_layers_significant"] else "absent"


def _r_in_words(row: Row) -> str:
    names = {"r_partial": "median partial r", "r": "raw r", "r_surface": "tokenizer alone"}
    figures = ", ".join(f"{name} {signed(row[column])}" for column, name in names.items() if row[column] is not None)
    layers = (
        f"{row['n_layers_significant']} of {row['n_layers']} layers at q < {ALPHA}; "
        if row["n_layers_significant"]
        else ""
    )
    best = f"; highest at layer {row['best_layer']}" * (_evidence(row) == "found" and row["best_layer"] is not None)
    return f"{layers}{figures}; {row['n_languages']} languages{best}"
