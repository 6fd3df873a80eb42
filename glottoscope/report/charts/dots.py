"""Dots with their intervals, and scatter plots."""

from typing import NamedTuple

import altair as alt

from glottoscope.report.blocks import Chart
from glottoscope.report.charts.axes import look_up, named_axis
from glottoscope.report.charts.look import (
    COLOURS,
    ROWS,
    WIDTH,
    axis_format,
    folded,
    interval_tips,
    named,
    rule_at_zero,
    series_colour,
    series_shape,
    tip,
)


class Quantity(NamedTuple):
    column: str
    title: str
    number_format: str

    def tip(self) -> alt.Tooltip:
        return tip(*self)


def shares_by_model(names: dict[str, str], title: str) -> Chart:
    """Draws each model's shares in the columns `names`, with intervals from their _low and _high columns."""
    series = list(names.values())
    base = (
        look_up(folded(names), "model", "models")
        .transform_filter("isValid(datum.value)")
        .transform_calculate(low="datum[datum.key + '_low']", high="datum[datum.key + '_high']")
        .encode(
            y=alt.Y("model_key:N", title=None, axis=named_axis(grid=True, tickBand="extent")).scale(padding=0),
            yOffset=alt.YOffset("series:N").scale(domain=series, padding=1),
            color=series_colour(series),
        )
    )
    dots = base.mark_point(filled=True, size=70, opacity=1).encode(
        x=alt.X("value:Q", title=title).scale(domain=[0, 1]).axis(format="%"),
        shape=series_shape(series),
        tooltip=[
            *(tip("model", "Model"), tip("series", "Figure"), tip("value", "Share", ".1%")),
            *interval_tips("low", "high", ".1%"),
        ],
    )
    lines = base.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"))
    return alt.layer(lines, dots).properties(width=WIDTH, height={"step": 15 * len(series), "for": "position"})


def differences(title: str, value_format: str, difference_format: str, tips: list[alt.Tooltip]) -> Chart:
    base = look_up(alt.Chart(ROWS), "model", "models").encode(y=alt.Y("model_key:N", title=None, axis=named_axis()))
    difference = Quantity("difference", title, difference_format)
    own = [
        tip("model", "Model"),
        tip("value_a", "Its figure", value_format),
        tip("value_b", "The other's", value_format),
    ]
    return _around_zero(base, difference, alt.Scale(padding=20), [*own, *tips])


def correlations(column: str, names: dict[str, str], readings: list[str], tips: list[alt.Tooltip]) -> Chart:
    """Draws an r with its interval for each value of `column` and each of the `readings` in the field `reading`."""
    axis = alt.Axis(ticks=False, domain=False, grid=True, tickBand="extent")
    base = named(alt.Chart(ROWS), column, names).encode(
        y=alt.Y("series:N", title=None, sort=list(names.values()), axis=axis).scale(padding=0),
        yOffset=alt.YOffset("reading:N").scale(domain=readings, padding=1),
        color=series_colour(readings, field="reading"),
    )
    dots = base.mark_point(filled=True, size=70, opacity=1).encode(
        x=alt.X("r:Q", title="Spearman's r").scale(domain=[-1, 1]),
        shape=series_shape(readings, "reading"),
        tooltip=[tip("series", "Figure"), tip("r", "Spearman's r", ".2f"), *interval_tips("low", "high", ".2f"), *tips],
    )
    lines = base.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"))
    height = {"step": 20 * len(readings), "for": "position"}
    return alt.layer(rule_at_zero(x="zero:Q"), lines, dots).properties(width=WIDTH, height=height)


def _around_zero(base: alt.Chart, x: Quantity, scale: alt.Scale, tips: list[alt.Tooltip]) -> Chart:
    return alt.layer(
        rule_at_zero(x="zero:Q"),
        base.mark_rule(strokeWidth=2, color=COLOURS[0]).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q")),
        base.mark_circle(size=70, opacity=1, color=COLOURS[0]).encode(
            x=alt.X(f"{x.column}:Q", title=x.title, scale=scale),
            tooltip=[tips[0], x.tip(), *interval_tips("low", "high", x.number_format), *tips[1:]],
        ),
    ).properties(width=WIDTH, height={"step": 28})


def scatter(x: Quantity, y: Quantity, series: list[str], tips: list[alt.Tooltip]) -> Chart:
    return (
        alt.Chart(ROWS, width=WIDTH, height=360, usermeta={"needs": [x.column, y.column]})
        .mark_point(filled=True, size=55, opacity=0.8)
        .encode(
            x=alt.X(f"{x.column}:Q", title=x.title)
            .scale(zero=False)
            .axis(format=axis_format(x.number_format), tickCount=8),
            y=alt.Y(f"{y.column}:Q", title=y.title).scale(zero=False).axis(format=axis_format(y.number_format)),
            color=series_colour(series),
            shape=series_shape(series),
            tooltip=[*tips, x.tip(), y.tip()],
        )
    )
