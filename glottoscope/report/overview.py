"""The first screen: the models side by side."""

from duckdb import DuckDBPyConnection

from glottoscope.report import charts
from glottoscope.report.blocks import Block, Cell, Figure, Prose, Section, Table
from glottoscope.report.queries import arrow, grouped, rows
from glottoscope.report.sentences import FACTS, LOWEST_THRESHOLD, SYNTAX, sentences
from glottoscope.report.wording import ALPHA, SHARES, SIGNALS, SWITCH_SCORES, lift_cell, share_cell, signed

_SIGNALS = ("word", "sentence", "probe", "attention_jsd", "attention_jsd_excess")


def overview_section(connection: DuckDBPyConnection) -> Section:
    summary = Prose(
        "summary",
        "In words",
        "Computed from the tables. Brackets hold 95% intervals. Comparisons of models are paired, and not "
        "corrected for their number. The lift's q corrects its p for the number of models and data sets. "
        "Trees are judged less their random baseline. Finding no evidence does not show that there is no "
        "effect.",
        sentences(connection),
    )
    blocks: list[Block] = [_answers(connection), _structure(connection), summary, _differences(connection)]
    return Section("overview", "Overview", blocks)


def _answers(connection: DuckDBPyConnection) -> Table:
    found = rows(
        connection,
        f"""
        from (from fidelity_by_model union all by name select model, dataset, accuracy from ({FACTS}))
        left join ({LOWEST_THRESHOLD}) using (model, dataset) order by dataset
        """,
    )
    shares = {name: SHARES[name] for name in ("language_fidelity", "genus_fidelity", "accuracy")}
    shares |= {name: SWITCH_SCORES[name] for name in ("switch_in", "switch_out")}
    threshold = next((row["threshold"] for row in found if row["threshold"] is not None), None)
    return Table(
        "answers-table",
        "Answers (%)",
        "Small print is the 95% interval, from a bootstrap over questions. There is none for the accuracy "
        "of ranked facts, or where every resample agrees, which is not certainty. A dash is undefined."
        + ("" if threshold is None else f" Switch scores and lift are at threshold {threshold}."),
        ["Model", "Data set", *shares.values(), "Genus lift (points)"],
        [[row["model"], row["dataset"], *(share_cell(row, name) for name in shares), lift_cell(row)] for row in found],
        n_text_columns=2,
    )


def _structure(connection: DuckDBPyConnection) -> Table:
    found = [row for row in rows(connection, SYNTAX) if row["signal"] in _SIGNALS]
    signals = [signal for signal in _SIGNALS if any(row["signal"] == signal for row in found)]
    body = []
    for model, own in grouped(found, "model").items():
        cells = {
            row["signal"]: Cell(signed(row["r"]), f"{row['n_significant']} of {row['n_layers']} layers") for row in own
        }
        body.append([model, *map(cells.get, signals)])
    return Table(
        "structure-table",
        "Correlation with syntactic distance (median r over layers)",
        "Positive r means that syntactically similar languages are closer in the model. Small print counts "
        f"the layers with q < {ALPHA} in a Mantel test.",
        ["Model", *(SIGNALS[signal] for signal in signals)],
        body,
    )


def _differences(connection: DuckDBPyConnection) -> Figure:
    query = """
        select
            dataset, metric, threshold, model_b, model_a as model, value_a, value_b, n_codes, n_questions,
            100 * difference as difference, 100 * difference_low as low, 100 * difference_high as high
        from model_differences where difference is not null order by all
    """
    return Figure(
        "differences",
        "Paired differences between models",
        "Each model less the one that it is compared with, on the languages and questions that both keep. "
        "Lines are 95% intervals; one that crosses 0 shows no clear difference.",
        arrow(connection, query),
        ["dataset", "metric", "threshold", "model_b"],
        {"": charts.differences()},
        dict.fromkeys(("difference", "low", "high"), 4),
    )
