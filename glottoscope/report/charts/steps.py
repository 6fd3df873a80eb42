"""Each language's score over the steps of a training run, and steering's figures over a setting."""

from typing import Literal

import altair as alt

from glottoscope.report.blocks import Chart
from glottoscope.report.charts.lines import BLANK, HEIGHT, title_from_rows
from glottoscope.report.charts.look import (
    COLOURS,
    GREY,
    PAPER,
    ROWS,
    WIDTH,
    interval_tips,
    series_colour,
    tip,
)

# What became of a language by the last checkpoint, in the order in which the lines are drawn.
TRENDS = {
    "No clear change": GREY,
    "Clearly better": COLOURS[0],
    "Worse than its best step": COLOURS[1],
    "Clearly worse": COLOURS[5],
}
_MARGIN = 34  # in pixels, to the left of the first step. A baseline or plain entry stands there.
_TIPS = [
    *(tip("language_name", "Language"), tip("model", "Model"), tip("step", "Step", ",.15~g")),
    *(tip("value", "Score", ".4~r"), *interval_tips("low", "high", ".4~r"), tip("trend", "By the last step")),
]


def _beside_a_margin(kind: Literal["linear", "symlog"]) -> alt.Scale:
    return alt.Scale(type=kind, nice=False, zero=False, range=[_MARGIN, alt.ExprRef("width - 10")])


def _steps(is_logarithmic: bool) -> alt.Chart:
    # A run may have a step 0, for which a true logarithm has no place.
    scale = _beside_a_margin("symlog" if is_logarithmic else "linear")
    label = "format(datum.value, abs(datum.value) < 10000 ? ',~f' : '~s')"
    axis = alt.Axis(grid=False, labelExpr=label, tickCount=6, labelOverlap=True)
    if is_logarithmic:
        axis["values"] = [0, *(10**power for power in range(16))]
        axis["tickCount"] = 17
    return alt.Chart(ROWS).encode(
        x=alt.X("step:Q", title="Step", scale=scale, axis=axis), detail=alt.Detail("language:N")
    )


def _height(field: str) -> alt.Y:
    return alt.Y(f"{field}:Q", title=None).scale(zero=False, padding=10, nice=False).axis(tickCount=6)


def lines_with_bands(field: str, rule: str, is_logarithmic: bool) -> Chart:
    """Draws a line and its band for each value of `field`, among the rows that meet `rule`."""
    colour = alt.Color(f"{field}:N", title=None).scale(range=COLOURS).legend(symbolType="stroke", symbolStrokeWidth=3)
    base = (
        _steps(is_logarithmic)
        .transform_filter(rule)
        .transform_joinaggregate(n_steps="count()", first_step="min(step)", groupby=[field])
        .encode(color=colour)
    )
    start = base.transform_filter("datum.step == datum.first_step && isValid(datum.baseline_value)")
    start_tips = [_TIPS[0], tip("baseline", "Baseline"), tip("baseline_value", "Score", ".4~r")]
    return alt.layer(
        title_from_rows("score"),
        base.mark_area(opacity=0.14).encode(y=_height("low"), y2=alt.Y2("high:Q")),
        base.transform_filter("datum.n_steps == 1")
        .mark_rule(strokeWidth=1.5)
        .encode(y=_height("low"), y2=alt.Y2("high:Q")),
        start.mark_rule(strokeWidth=1.5, strokeDash=[3, 3]).encode(
            y=_height("value"), x2=alt.X2Value(8), y2=alt.Y2("baseline_value:Q")
        ),
        base.mark_line(strokeWidth=2).encode(y=_height("value")),
        base.mark_circle(size=alt.ExprRef("datum.n_steps > 25 ? 12 : 45"), opacity=1).encode(
            y=_height("value"), tooltip=_TIPS
        ),
        base.transform_filter("datum.is_left_behind").mark_point(size=170, opacity=1).encode(y=_height("value")),
        start.mark_point(shape="diamond", size=90, opacity=1, fill=PAPER).encode(
            x=alt.XValue(8), y=_height("baseline_value"), tooltip=start_tips
        ),
    ).properties(
        width=WIDTH,
        height=HEIGHT,
        description="band: 95% interval;   diamond: an outside baseline;   ring: a best step that it clearly fell from",
    )


def thin_lines(is_logarithmic: bool) -> Chart:
    """Draws every language's change, coloured by what became of it. Their levels would lie too far apart to show it."""
    scale = alt.Scale(domain=list(TRENDS), range=list(TRENDS.values()))
    base = (
        _steps(is_logarithmic)
        .transform_joinaggregate(first="argmin(step)", last_step="max(step)", groupby=["language"])
        .transform_calculate(change="datum.value - datum.first.value")
        .encode(
            y=_height("change").title("Change since the first step"),
            color=alt.Color("trend:N", title=None, scale=scale),
        )
    )
    lines = base.mark_line(strokeWidth=1, opacity=0.55)
    last = base.transform_filter("datum.step == datum.last_step")
    return alt.layer(
        *(lines.transform_filter(alt.datum.trend == trend) for trend in TRENDS),
        last.mark_circle(size=30, opacity=1).encode(tooltip=_TIPS),
    ).properties(width=WIDTH, height=HEIGHT, description="a line for each language")


def setting_lines(figures: list[str]) -> Chart:
    """Draws the figures of steered entries and their controls over a setting, with the plain entry's beside them."""
    x = alt.X("tag_value:Q", title=BLANK, scale=_beside_a_margin("linear")).axis(grid=False, format="~f", tickCount=6)
    y = alt.Y("value:Q", title="Share of responses").scale(domain=[0, 1]).axis(format="%", tickCount=5)
    tips = [tip("model", "Model"), tip("figure", "Figure"), tip("value", "Share", ".1%")]
    base = alt.Chart(ROWS).encode(x=x, y=y, color=series_colour(figures, field="figure"))
    steered, random, plain = (base.transform_filter(alt.datum.side == side) for side in ("steered", "random", "plain"))
    first = plain.transform_joinaggregate(least="min(tag_value)").transform_filter("datum.tag_value == datum.least")
    return alt.layer(
        title_from_rows("setting", is_upright=False),
        random.mark_line(strokeWidth=1.5, strokeDash=[5, 4]),
        steered.mark_line(strokeWidth=2),
        random.mark_point(size=36, opacity=1, strokeWidth=1.5, fill=PAPER).encode(tooltip=tips),
        steered.mark_circle(size=60, opacity=1).encode(tooltip=tips),
        first.mark_point(shape="diamond", size=90, opacity=1).encode(x=alt.XValue(8), tooltip=tips),
    ).properties(
        width=WIDTH, height=HEIGHT, description="solid: steered;   dashed: a random direction;   diamond: plain"
    )
