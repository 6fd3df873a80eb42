"""Lines over layers, or over a tag."""

from typing import Any, NamedTuple

import altair as alt

from glottoscope.report.blocks import Chart
from glottoscope.report.charts.dots import Quantity
from glottoscope.report.charts.look import (
    COLOURS,
    INK,
    PAPER,
    ROWS,
    WIDTH,
    axis_format,
    interval_tips,
    rule_at_zero,
    series_colour,
    series_shape,
    tip,
)

HEIGHT = 320
# This title keeps the room for one that `title_from_rows` draws, so that a legend below does not cover it.
BLANK = "\N{NO-BREAK SPACE}"


class Correlation(NamedTuple):
    """This describes a column of r, which has a column COLUMN_is_significant beside it."""

    column: str
    title: str
    test: str
    tips: list[alt.Tooltip]
    baseline: str | None = None  # a column to draw as a dashed line

    def all_tips(self) -> list[alt.Tooltip]:
        counts = [tip("n_languages", "Languages", ","), tip("n_pairs", "Pairs", ",")]
        return [tip("layer", "Layer", "d"), tip(self.column, self.title, ".3f"), *self.tips, *counts]


def layer_axis() -> alt.X:
    scale = alt.Scale(nice=False, zero=False, padding=10)
    # Among two or three layers, Vega puts ticks at halves despite tickMinStep.
    whole = "datum.value % 1 ? '' : datum.label"
    return alt.X("layer:Q", title="Layer", scale=scale).axis(format="d", tickMinStep=1, grid=False, labelExpr=whole)


def depth_axis() -> alt.X:
    return (
        alt.X("depth:Q", title="Share of the model's depth").scale(nice=False, padding=10).axis(format="%", grid=False)
    )


def r_lines(
    base: alt.Chart,
    series: list[str],
    r: Correlation,
    field: str = "series",
    x: alt.X | None = None,
    has_band: bool = False,
) -> Chart:
    """Draws a line for each value of `field`. A band comes from COLUMN_low and COLUMN_high."""
    base = base.encode(x=layer_axis() if x is None else x, color=series_colour(series, field=field))
    values = base.encode(y=alt.Y(f"{r.column}:Q", title=r.title).axis(tickCount=8))
    low, high, is_significant = f"{r.column}_low", f"{r.column}_high", f"datum.{r.column}_is_significant"
    tips = [tip(field, "Line"), *r.all_tips()]
    key = [f"● {r.test}", "○ not significant"]
    layers = [rule_at_zero(y="zero:Q")]
    if has_band:
        band = base.mark_area(opacity=0.14 if len(series) < 5 else 0.06).encode(
            y=alt.Y(f"{low}:Q"), y2=alt.Y2(f"{high}:Q")
        )
        layers.append(band)
        tips[3:3] = interval_tips(low, high, ".3f")
        key.append("band: 95% interval")
    if r.baseline:
        layers.append(base.mark_line(strokeWidth=1.5, strokeDash=[5, 4]).encode(y=alt.Y(f"{r.baseline}:Q")))
        key.append("dashed: surface baseline")
    elif r.column == "r_partial":
        key.append("0: surface baseline")
    points = values.encode(tooltip=tips)
    # All filled points come last, so that no line's hollow point can cover one.
    layers += [
        values.mark_line(strokeWidth=2),
        points.transform_filter(f"!{is_significant}").mark_point(size=36, opacity=1, strokeWidth=1.5, fill=PAPER),
        points.transform_filter(is_significant).mark_circle(size=72, opacity=1),
    ]
    return alt.layer(*layers).properties(
        width=WIDTH, height=HEIGHT, description=";   ".join(key), usermeta={"needs": [r.column]}
    )


def layer_lines(base: alt.Chart, series: list[str], y: Quantity, field: str = "series") -> Chart:
    base = base.encode(
        x=layer_axis(),
        y=alt.Y(f"{y.column}:Q", title=y.title).axis(format=axis_format(y.number_format), tickCount=6),
        color=series_colour(series, field=field),
    )
    points = base.mark_point(filled=True, size=45, opacity=1).encode(
        shape=series_shape(series, field), tooltip=[tip(field, "Line"), tip("layer", "Layer", "d"), y.tip()]
    )
    return alt.layer(base.mark_line(strokeWidth=2), points).properties(width=WIDTH, height=HEIGHT)


def title_from_rows(field: str, is_upright: bool = True) -> alt.Chart:
    """Draws the title of the y axis, or of the x axis, as a mark, so that it can come from the chosen rows."""
    place: dict[str, Any] = {"x": -52, "y": HEIGHT / 2, "angle": 270, "limit": HEIGHT}
    if not is_upright:
        place = {"x": alt.ExprRef("width / 2"), "y": HEIGHT + 36}
    titles = alt.Chart(ROWS).transform_aggregate(n="count()", groupby=[field])
    return titles.mark_text(fontSize=13, color=INK, **place).encode(text=alt.Text(f"{field}:N"))


def tag_lines(is_logarithmic: bool) -> Chart:
    """Draws a figure over a tag's values. A series with two models at one value gets no line.

    The rows have the fields model, series, tag, tag_value, figure, value, low and high.
    """
    kind: dict[str, Any] = {"type": "log"} if is_logarithmic else {"zero": False}
    scale = alt.Scale(nice=False, padding=14, **kind)
    base = (
        alt.Chart(ROWS)
        .transform_calculate(tag_value="toNumber(datum.tag_value)")
        .transform_filter("datum.tag_value > 0" if is_logarithmic else "true")
        .transform_joinaggregate(n_here="count()", groupby=["series", "tag_value"])
        .transform_joinaggregate(most_at_one_place="max(n_here)", groupby=["series"])
        .encode(
            x=alt.X("tag_value:Q", title=BLANK, scale=scale).axis(grid=False, format=",.12~g", tickCount=6),
            color=alt.Color("series:N", title=None).scale(range=COLOURS),
        )
    )
    y = alt.Y("value:Q", title=None).scale(zero=False, padding=10).axis(tickCount=6)
    tips = [tip("model", "Model"), tip("tag_value", "Tag", ",.12~g"), tip("value", "Value", ".3f")]
    return alt.layer(
        title_from_rows("tag", is_upright=False),
        title_from_rows("figure"),
        base.transform_filter("datum.most_at_one_place == 1").mark_line(strokeWidth=2).encode(y=y),
        base.mark_rule(strokeWidth=1.5).encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q")),
        base.mark_circle(size=70, opacity=1).encode(y=y, tooltip=[*tips, *interval_tips("low", "high", ".3f")]),
    ).properties(width=WIDTH, height=HEIGHT)
