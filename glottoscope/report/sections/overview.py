"""The models side by side."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Figure, Prose, Section, Table
from glottoscope.report.charts.dots import differences
from glottoscope.report.charts.look import tip
from glottoscope.report.findings import USED_INSTEAD
from glottoscope.report.queries import rows_of, run, run_shown
from glottoscope.report.sentences import HEADLINES, SYNTAX, sentences
from glottoscope.report.wording import (
    MAIN_SIGNALS,
    SIGNALS,
    SWITCH_SCORES,
    cell,
    counted_cell,
    lift_cell,
    r_cell,
    share_cell,
)
from glottoscope.warehouse.notices import comparison_notes
from glottoscope.warehouse.rows import Row, grouped, rows
from glottoscope.warehouse.wording import ALPHA, SHARES, count, percent, signed, some_models


def overview_section(connection: DuckDBPyConnection) -> Section:
    summary = Prose(
        "in-words",
        "Each model in words",
        "Computed from the tables. Brackets hold 95% intervals. Comparisons of models are paired, and allow for their "
        "number. A claim about syntax allows for the layers, signals and models tested. Finding no evidence does not "
        "show that there is no effect.",
        sentences(connection),
    )
    tables = [_answers(connection), _structure(connection)]
    notes = [*_precisions(connection), *comparison_notes(connection)]
    blocks: list[Block] = [*tables, *notes, summary, _differences(connection), _used_instead(connection)]
    return Section("overview", "Overview", blocks)


def _answers(connection: DuckDBPyConnection) -> Table:
    source = run(connection, HEADLINES)
    found = rows_of(source)
    shares = ("language_fidelity", "genus_fidelity", "accuracy", "faithful_accuracy")
    switches = ("switch_in", "switch_out")
    threshold = next((row["threshold"] for row in found if row["threshold"] is not None), None)
    return Table(
        "answers-table",
        "Answers (%)",
        "German answered in English is faithful to the genus, but not to the language. "
        "Small print is the 95% interval and the number of responses that count. There is no interval for the "
        "accuracy of ranked questions and facts. A dash is undefined."
        + ("" if threshold is None else f" Switch scores and lift are at threshold {threshold}."),
        source,
        [
            *("Model", "Data set", *map(SHARES.__getitem__, shares), "Echoes"),
            *(*map(SWITCH_SCORES.__getitem__, switches), "Genus lift (points)"),
        ],
        [
            [
                row["model"],
                row["dataset"],
                *(counted_cell(row, name) for name in shares),
                cell(row["echo_share"], percent),
                *(share_cell(row, name) for name in switches),
                lift_cell(row),
            ]
            for row in found
        ],
        n_text_columns=2,
    )


def _structure(connection: DuckDBPyConnection) -> Table:
    source = run(connection, SYNTAX)
    found = [row for row in rows_of(source) if row["signal"] in MAIN_SIGNALS]
    signals = [signal for signal in MAIN_SIGNALS if any(row["signal"] == signal for row in found)]
    body = []
    for model, own in grouped(found, "model").items():
        cells = {row["signal"]: r_cell(row, _significant_layers(row) + _best_layer(row)) for row in own}
        body.append([model, *map(cells.get, signals)])
    return Table(
        "structure-table",
        "Correlation with syntactic distance (median partial r over layers)",
        "Positive r means that syntactically similar languages are closer in the model. Small print counts the "
        f"layers where the partial r has q < {ALPHA}, and gives its highest, the raw r and that of the "
        "tokenizer alone.",
        source,
        ["Model", *(SIGNALS[signal] for signal in signals)],
        body,
    )


def _significant_layers(row: Row) -> str:
    if not row["n_layers_tested"]:
        return "not tested"
    doubt = ", could be chance" * bool(row["n_layers_significant"] and (row["q_study"] or 0) >= ALPHA)
    return f"{row['n_layers_significant']} of {row['n_layers']} layers{doubt}"


def _best_layer(row: Row) -> str:
    return "" if row["best_layer"] is None else f"\n{signed(row['best_r_partial'])} at layer {row['best_layer']}"


def _used_instead(connection: DuckDBPyConnection) -> Table:
    source = run(connection, USED_INSTEAD)
    return Table(
        "used-instead-table",
        "The language used instead",
        "Each model's commonest language, among its responses in another one than was asked for.",
        source,
        ["Model", "Language", "Responses in it", "Responses in any wrong language"],
        [[row["model"], row["name"], count(row["n"]), count(row["n_switches"])] for row in rows_of(source)],
        n_text_columns=2,
    )


def _precisions(connection: DuckDBPyConnection) -> list[str]:
    by_dtype = grouped(rows(connection, "from models where dtype is not null"), "dtype")
    if len({dtype for dtypes in by_dtype for dtype in dtypes.split(", ")}) < 2:
        return []
    ran = "; ".join(f"{some_models([row['model'] for row in own])} in {dtype}" for dtype, own in by_dtype.items())
    return [f"The models ran in different precisions ({ran}), so rounding is part of any difference between them."]


def _differences(connection: DuckDBPyConnection) -> Figure:
    query = """
        select
            dataset, metric, threshold, model_b, model_a as model, value_a, value_b, n_codes, n_questions,
            100 * difference as difference, 100 * difference_low as low, 100 * difference_high as high
        from model_differences where difference is not null order by all
    """
    tips = [tip("n_codes", "Prompt codes in common", ","), tip("n_questions", "Questions in common", ",")]
    return Figure(
        "differences",
        "Paired differences between models",
        "Each model less the one that it is compared with, on the languages and questions that both keep. "
        "Lines are 95% intervals; one that crosses 0 shows no clear difference. They are not corrected for the "
        "number of pairs.",
        run_shown(connection, query, ["model", "model_b"]),
        ["dataset", "metric", "threshold", "model_b"],
        lambda: {"": differences("Difference (percentage points)", ".1%", "+.1f", tips)},
        dict.fromkeys(("difference", "low", "high"), 4),
    )
