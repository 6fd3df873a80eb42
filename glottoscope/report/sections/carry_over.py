"""These blocks give a reviewer what lies behind the genus lift: its interval, its controls and its genera."""

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Chart, Figure, Table
from glottoscope.report.charts.look import COLOURS, ROWS, WIDTH, interval_tips, rule_at_zero, tip
from glottoscope.report.queries import rows_of, run, run_shown
from glottoscope.report.wording import cell
from glottoscope.warehouse.rows import Row
from glottoscope.warehouse.wording import percent, points


def lift_blocks(connection: DuckDBPyConnection) -> list[Block]:
    return [_table(connection), _by_genus(connection)]


def _table(connection: DuckDBPyConnection) -> Table:
    query = """
        select
            model, dataset, threshold, genus_lift, genus_lift_low, genus_lift_high, genus_lift_partial,
            target_share, source_share
        from switch_scores where genus_lift is not null or target_share is not null order by all
    """
    source = run(connection, query)
    body = [
        [
            *(row["model"], row["dataset"], str(row["threshold"])),
            *(_lift(row), cell(row["genus_lift_partial"], points)),
            *(cell(row[name], percent) for name in ("target_share", "source_share")),
        ]
        for row in rows_of(source)
    ]
    return Table(
        "lift-table",
        "What lies behind the switch scores",
        "The lift's 95% interval is over questions, for these languages. It can lie above 0 without evidence of a "
        "genus effect, since only q asks whether other groups of languages would do as well. The partial lift also "
        "allows for a shared script and for how alike the prompts are spelled. The last two columns say how much of "
        "the differences among the switch scores between genera goes with the target genus, and with the source.",
        source,
        [
            *("Model", "Data set", "Threshold", "Genus lift (points)", "Partial lift (points)"),
            *("Explained by target (%)", "Explained by source (%)"),
        ],
        body,
        n_text_columns=2,
    )


def _lift(row: Row) -> Cell | None:
    if row["genus_lift"] is None:
        return None
    low, high = row["genus_lift_low"], row["genus_lift_high"]
    return Cell(points(row["genus_lift"]), "no interval" if low is None else f"{points(low)} to {points(high)}")


def _by_genus(connection: DuckDBPyConnection) -> Figure:
    return Figure(
        "genus-lifts",
        "The lift of each genus",
        "This is at the lowest threshold, with the number of languages in brackets. Lines are 95% intervals over "
        "questions, so about one in twenty misses 0 by chance.",
        run_shown(connection, "from genus_lifts where lift is not null order by all"),
        ["model", "dataset"],
        lambda: {"": _dots()},
        exported_by=(),
    )


def _dots() -> Chart:
    y = alt.Y("name:N", title=None, sort=alt.EncodingSortField("lift", "max", "descending"))
    base = (
        alt.Chart(ROWS)
        .transform_calculate(name="datum.genus + ' (' + datum.n_languages + ')'")
        .encode(y=y.axis(ticks=False, domain=False))
    )
    dots = base.mark_circle(size=70, opacity=1, color=COLOURS[0]).encode(
        x=alt.X("lift:Q", title="Lift (points)")
        .scale(nice=False, padding=20)
        .axis(labelExpr="format(100 * datum.value, '~f')", tickCount=8),
        tooltip=[tip("genus", "Genus"), tip("lift", "Lift", "+.1%"), *interval_tips("lift_low", "lift_high", "+.1%")],
    )
    lines = base.mark_rule(strokeWidth=2, color=COLOURS[0]).encode(x=alt.X("lift_low:Q"), x2=alt.X2("lift_high:Q"))
    return alt.layer(rule_at_zero(x="zero:Q"), lines, dots).properties(width=WIDTH, height={"step": 20})
