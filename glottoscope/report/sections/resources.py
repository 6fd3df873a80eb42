"""This section shows how far the amount of text explains which languages do well."""

from collections import Counter

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Cell, Chart, Figure, Section, Table
from glottoscope.report.charts.dots import Quantity
from glottoscope.report.charts.score_by_text import OTHER_GENUS, label_places, score_by_text
from glottoscope.report.queries import rows_of, run, run_shown
from glottoscope.report.resource_wording import FAR, METRICS, is_fineweb, metric_title
from glottoscope.report.wording import cell, two_decimals
from glottoscope.warehouse.rows import Row, grouped
from glottoscope.warehouse.wording import SHARES, count, difference_text, q_text

_N_GENERA = 8
_N_NAMED = 5  # on each side of the line
_POINTS = f"""
    select
        model, dataset, metric, language, coalesce(name, language) as name, genus, resource_residuals.amount, value,
        expected, count(*) over (partition by model, dataset, metric) as n_languages,
        {FAR}
        and row_number() over (partition by model, dataset, metric, residual > 0 order by -abs(residual), language)
        <= {_N_NAMED} as is_named
    from resource_residuals left join language_profile using (model, language) order by all
"""


def resource_section(connection: DuckDBPyConnection) -> Section:
    return Section("resources", "Amount of text", [_scores(connection), _effects(connection)])


def _scores(connection: DuckDBPyConnection) -> Figure:
    source, has_documents = run_shown(connection, _POINTS), is_fineweb(connection)
    found = source.table.to_pylist()
    sizes = Counter(genus for _, genus in sorted({(row["language"], row["genus"] or "") for row in found}) if genus)
    genera = [genus for genus, _ in sizes.most_common(_N_GENERA)]
    present = {row["metric"] for row in found}
    metrics = [name for name in dict.fromkeys([*METRICS, *sorted(present)]) if name in present]
    # Each metric has a column of its own, so that its chart is offered only for the models that have it.
    drawn = [
        row
        | {"series": row["genus"] if row["genus"] in genera else OTHER_GENUS}
        | {name: row["value"] if name == row["metric"] else None for name in metrics}
        for own in grouped(found, "model", "dataset", "metric").values()
        for row in label_places([row | {"line": _line(row)} for row in own])
    ]
    text_title = "Documents in FineWeb-2" if has_documents else "Amount of text, by the study's own table"

    def charts() -> dict[str, Chart]:
        scores = (Quantity(name, metric_title(name), ".1%" if name in SHARES else ".3f") for name in metrics)
        return {own.title: score_by_text(own, f"{text_title} (log scale)", [*genera, OTHER_GENUS]) for own in scores}

    credit = " FineWeb-2 (Penedo et al. 2025) has no English, and only stands in for a model's training data."
    return Figure(
        "score-by-text",
        "Each language's score against its amount of text",
        "The line is the score that a language's own text predicts. The languages farthest above and below it are "
        "ringed and named, and the largest genera have colours. Languages without an amount are left out."
        + credit
        * has_documents,
        source._replace(table=pa.Table.from_pylist(drawn)) if drawn else source,
        ["model", "dataset"],
        charts,
        exported_by=(),
        n_exported_charts=len(metrics),
    )


def _line(row: Row) -> float | None:
    """Returns the height of the fitted line, which for a share stops at 0 and 1."""
    return row["expected"] if row["metric"] not in SHARES or 0 <= row["expected"] <= 1 else None


def _effects(connection: DuckDBPyConnection) -> Table:
    source = run(connection, "from resource_effects where own_slope is not null order by all")
    body = [
        [
            *(row["model"], row["dataset"], metric_title(row["metric"])),
            *(_slope(row, "own"), _slope(row, "relatives")),
            {True: "yes", False: "not clear", None: None}[row["has_relatives_effect"]],
            *(cell(row[name], two_decimals) for name in ("r2_own", "r2_with_relatives")),
            Cell(count(row["n_languages"]), _left_out(row), row["n_languages"]),
        ]
        for row in rows_of(source)
    ]
    return Table(
        "resource-table",
        "What ten times the text goes with",
        "The change in the score for ten times a language's own text, and for ten times the text of its genus with its "
        "own held fixed: in points, or in bits per byte. The 95% intervals are over whole genera, and q allows for all "
        "the rows. Inexact amounts alone give relatives a small slope, so their effect is claimed only from a fifth of "
        "the own slope. R² is the share of the variance that is explained.",
        source,
        [
            *("Model", "Data set", "Score", "Own text", "Relatives' text", "Effect of relatives"),
            *("R², own", "R², with relatives", "Languages"),
        ],
        body,
        n_text_columns=3,
    )


def _slope(row: Row, whose: str) -> Cell | None:
    slope, low, high, q = (row[f"{whose}_{name}"] for name in ("slope", "slope_low", "slope_high", "q"))
    if slope is None:
        return None
    ends = "no interval" if low is None else " to ".join(difference_text(end, row["metric"]) for end in (low, high))
    return Cell(difference_text(slope, row["metric"]), ends if q is None else f"{ends}\n{q_text(q)}", slope)


def _left_out(row: Row) -> str:
    counts = {"more without an amount": row["n_without_amount"], "without a genus": row["n_without_genus"]}
    return "\n".join(f"{count(n)} {reason}" for reason, n in counts.items() if n)
