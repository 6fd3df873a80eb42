"""Each model gets a few plain sentences, which claim no more than the intervals and tests allow."""

from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection
from scipy.special import stdtrit

from glottoscope.report.score_findings import AGAINST_GUESSING, changes_in_words, clear_differences
from glottoscope.report.wording import MAIN_SIGNALS, MIN_QUESTIONS, SIGNALS, has_lift, interval
from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.rows import Row, grouped, natural_order, rows
from glottoscope.warehouse.wording import ALPHA, count, counted, listed, percent, points, q_text, signed, some_models

HEADLINES = "from answer_headlines order by model, dataset"
# A model's data sets, beginning with the one that the page opens on.
DATASETS = "select model, dataset from answer_headlines order by kind = 'facts', kind = 'ranked', dataset"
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
    for source in (_answers, _rankings, _changes, _genus_lift, _syntax):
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
    query = f"from model_differences where metric = 'language_fidelity' and n_questions >= {MIN_QUESTIONS}"
    differences = rows(connection, query)
    n_comparisons = sum(row["model_a"] < row["model_b"] for row in differences)
    by_model = grouped(differences, "model_a", "dataset")
    for row in rows(connection, HEADLINES):
        if row["kind"] != "answered":
            continue
        if row["language_fidelity"] is not None:
            total = f"{count(row['n_language_fidelity'])} responses that count, out of {count(row['n_prompts'])}"
            yield row, f"Of {total}, {share_in_words(row, 'language_fidelity')} were in the language asked for."
            own = by_model.get((row["model"], row["dataset"]), [])
            yield from ((row, line) for line in _comparison(own, n_comparisons))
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


def is_clear(row: Row, column: str, n_questions: int, n_comparisons: int) -> bool:
    """Says whether a difference's 95% interval leaves out 0, once it is widened for the number of comparisons.

    The widening is Bonferroni's, on Student's t. Without it, one pair of equal models in twenty would differ.
    """
    if n_questions < MIN_QUESTIONS or row[column] is None or not interval(row, column):
        return False
    usual, strict = stdtrit(n_questions - 1, [1 - ALPHA / 2, 1 - ALPHA / 2 / n_comparisons])
    low, high = (row[column] + (row[f"{column}_{end}"] - row[column]) * (strict / usual) for end in ("low", "high"))
    return bool(low > 0 or high < 0)


def _comparison(differences: list[Row], n_comparisons: int) -> Iterator[str]:
    others: dict[str, list[str]] = {"above": [], "below": [], "not clearly different from": []}
    for row in sorted(differences, key=lambda row: natural_order(row["model_b"])):
        if is_clear(row, "difference", row["n_questions"], n_comparisons):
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
    untrained = {row["model"] for row in rows(connection, "from models where is_untrained")}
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
