"""The look that all charts share, and those that are not heatmaps."""

from typing import Any, NamedTuple

import altair as alt

from glottoscope.report.axes import Kind, look_up, named_axis
from glottoscope.report.blocks import Chart

ROWS = alt.NamedData("rows")
# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"]
_SHAPES = ["circle", "square", "triangle-up", "diamond"]
_TEXT = {"labelFontSize": 12, "titleFontSize": 13, "titleFontWeight": 500, "labelLimit": 280}
CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "padding": 12,
    "customFormatTypes": True,
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "fontSize": 16,
        "subtitleFontSize": 12,
        "subtitleColor": "#555",
        "offset": 14,
    },
    "axis": _TEXT | {"gridColor": "#e8e8e8", "titlePadding": 10, "maxExtent": 300},
    "legend": _TEXT | {"titleLimit": 280},
    "scale": {"invalid": {"color": {"value": "white"}}},
}


def tip(field: str, title: str, number_format: str = "") -> alt.Tooltip:
    if number_format:
        return alt.Tooltip(f"{field}:Q", title=title, format=number_format)
    return alt.Tooltip(f"{field}:N", title=title)


def p_tip(field: str, title: str) -> alt.Tooltip:
    return alt.Tooltip(f"{field}:Q", title=title, formatType="pValue")


def rule_at_zero(**channel: Any) -> alt.Chart:
    return alt.Chart(alt.InlineData([{"zero": 0}])).mark_rule(color="#555").encode(**channel)


def series_colour(series: list[str], title: str | None = None) -> alt.Color:
    return alt.Color("series:N", title=title).scale(domain=series, range=COLOURS[: len(series)])


def named(chart: alt.Chart, column: str, names: dict[str, str]) -> alt.Chart:
    """Keeps the rows whose `column` is in `names`, and adds that name as `series`."""
    source = alt.InlineData([{"id": key, "series": name} for key, name in names.items()])
    lookup = alt.LookupData(source, key="id", fields=["series"])
    return chart.transform_lookup(column, from_=lookup).transform_filter("isValid(datum.series)")


def shares_by_model(names: dict[str, str], title: str) -> Chart:
    """Dots with intervals, from the columns in `names` and their _low and _high."""
    series = list(names.values())
    base = (
        named(look_up(alt.Chart(ROWS), "model", "models").transform_fold(list(names)), "key", names)
        .transform_filter("isValid(datum.value)")
        .transform_calculate(low="datum[datum.key + '_low']", high="datum[datum.key + '_high']")
        .encode(
            y=alt.Y("model_key:N", title=None, axis=named_axis(grid=True, tickBand="extent")).scale(padding=0),
            yOffset=alt.YOffset("series:N").scale(domain=series, padding=1),
            color=series_colour(series),
            tooltip=[tip("model", "Model"), tip("value", title, ".1%"), *_interval_tips(".1%")],
        )
    )
    dots = base.mark_point(filled=True, size=70, opacity=1).encode(
        x=alt.X("value:Q", title=title).scale(domain=[0, 1]).axis(format="%", tickCount=10),
        shape=alt.Shape("series:N", title=None).scale(domain=series, range=_SHAPES[: len(series)]),
    )
    lines = base.mark_rule(strokeWidth=2).encode(x="low:Q", x2="high:Q")
    return alt.layer(lines, dots).properties(width=560, height={"step": 15 * len(series), "for": "position"})


def differences(title: str, value_format: str, difference_format: str, tips: list[alt.Tooltip]) -> Chart:
    base = look_up(alt.Chart(ROWS), "model", "models").encode(
        y=alt.Y("model_key:N", title=None, axis=named_axis()),
        color=alt.value(COLOURS[0]),
        tooltip=[
            tip("model", "Model"),
            tip("value_a", "Its figure", value_format),
            tip("value_b", "The other's", value_format),
            tip("difference", title, difference_format),
            *_interval_tips(difference_format),
            *tips,
        ],
    )
    x = alt.X("difference:Q", title=title).scale(padding=20).axis(tickCount=8)
    return alt.layer(
        rule_at_zero(x="zero:Q"),
        base.mark_rule(strokeWidth=2).encode(x="low:Q", x2="high:Q"),
        base.mark_circle(size=70, opacity=1).encode(x=x),
    ).properties(width=560, height={"step": 28})


def _interval_tips(number_format: str) -> list[alt.Tooltip]:
    return [tip("low", "95% interval from", number_format), tip("high", "to", number_format)]


def stacked_shares(column: str, kind: Kind, series: list[str], colours: list[str]) -> alt.Chart:
    """One bar per value of `column`, from the fields series, rank, share, response_genus and n_responses."""
    return (
        look_up(alt.Chart(ROWS), column, kind)
        .mark_bar(stroke="white", strokeWidth=0.3)
        .encode(
            y=alt.Y(f"{column}_key:N", title=None, axis=named_axis()),
            x=alt.X("share:Q", title="Share of responses").scale(domain=[0, 1]).axis(format="%", tickCount=10),
            color=alt.Color("series:N", title="Answered in").scale(domain=series, range=colours),
            order="rank:Q",
            tooltip=[
                tip("prompt_genus", "Asked in"),
                tip("response_genus", "Answered in"),
                tip("share", "Share", ".1%"),
                tip("n_responses", "Responses", ","),
            ],
        )
        .properties(width=560, height={"step": 17 if kind == "genera" else 28})
    )


def layer_axis() -> alt.X:
    return (
        alt.X("layer:Q", title="Layer")
        .scale(nice=False, zero=False, padding=10)
        .axis(format="d", tickMinStep=1, grid=False)
    )


class Correlation(NamedTuple):
    """A column of r, which has a column COLUMN_is_significant beside it."""

    column: str
    title: str
    test: str
    tips: list[alt.Tooltip]
    baseline: str | None = None  # a column to draw as a dashed line

    def all_tips(self) -> list[alt.Tooltip]:
        counts = [tip("n_languages", "Languages", ","), tip("n_pairs", "Pairs", ",")]
        return [tip("layer", "Layer", "d"), tip(self.column, self.title, ".3f"), *self.tips, *counts]


def r_by_layer(base: alt.Chart, series: list[str], r: Correlation) -> Chart:
    """One line per `series`."""
    base = base.encode(
        x=layer_axis().title(f"Layer  (● {r.test};  ○ not significant)"),
        y=alt.Y(f"{r.column}:Q", title=r.title).axis(tickCount=8),
        color=series_colour(series),
        tooltip=[tip("series", "Line"), *r.all_tips()],
    )
    centre = alt.when(f"datum.{r.column}_is_significant").then(alt.value("transparent")).otherwise(alt.value("white"))
    layers = [
        rule_at_zero(y="zero:Q"),
        base.mark_line(strokeWidth=2),
        base.mark_circle(size=64, opacity=1),
        base.mark_circle(size=26, opacity=1).encode(color=centre),
    ]
    if r.baseline:
        layers.insert(1, base.mark_line(strokeWidth=1, strokeDash=[4, 4]).encode(y=f"{r.baseline}:Q"))
    return alt.layer(*layers).properties(width=640, height=320)
