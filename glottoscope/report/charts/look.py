"""The look that all charts share."""

from itertools import cycle, islice
from typing import Any

import altair as alt

ROWS = alt.NamedData("rows")
WIDTH = 600
# In pixels: the room that a saved chart has, and how a long list of languages is wrapped into columns.
LAYOUT = {"room": 1100, "minColumn": 270, "labels": 180, "maxBars": 460, "languagesPerColumn": 52}
LEGEND_COLUMNS = alt.ExprRef("room < 600 ? 2 : 6")
# Charts take these colours from parameters, so that one chart serves both themes.
THEMES = {
    "light": {"ink": "#1c2128", "faint": "#59636e", "grid": "#e6e9ec", "paper": "#ffffff"},
    "dark": {"ink": "#e6edf3", "faint": "#a3adb8", "grid": "#30363d", "paper": "#14181d"},
}
INK, FAINT, PAPER = (alt.ExprRef(name) for name in ("ink", "faint", "paper"))
# The first six are Okabe and Ito's, which people with any common colour blindness can tell apart.
COLOURS = [
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#7b52c7", "#999933", "#a8375f", "#44cbb4", "#8c613c", "#f28e9b"),
]
GREY = "#8d949c"
_SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down"]
_TEXT = {
    "labelFontSize": 12,
    "titleFontSize": 13,
    "titleFontWeight": "normal",
    "labelLimit": 280,
    "labelColor": {"expr": "ink"},
    "titleColor": {"expr": "ink"},
}
CONFIG = {
    "font": "Helvetica, Arial, 'Liberation Sans', sans-serif",
    "padding": 8,
    "aria": False,  # the page gives the values as a table
    "background": {"expr": "paper"},
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 16, "subtitleFontSize": 12, "subtitleColor": "#555", "offset": 14},
    "axis": _TEXT
    | {"gridColor": {"expr": "grid"}, "domainColor": GREY, "tickColor": GREY, "titlePadding": 10, "maxExtent": 300},
    "legend": _TEXT | {"titleLimit": 280, "symbolLimit": 60, "symbolOpacity": 1},
    "scale": {"invalid": {"color": {"value": "transparent"}}},
}


def tip(field: str, title: str, number_format: str = "") -> alt.Tooltip:
    if number_format:
        return alt.Tooltip(f"{field}:Q", title=title, format=number_format)
    return alt.Tooltip(f"{field}:N", title=title)


def p_tip(field: str, title: str) -> alt.Tooltip:
    """Returns the tooltip of a p-value, with the digits that tell 0.0496 from 0.05."""
    return tip(field, title, ".4~r")


def interval_tips(low: str, high: str, number_format: str) -> list[alt.Tooltip]:
    return [tip(low, "95% interval from", number_format), tip(high, "to", number_format)]


def axis_format(number_format: str) -> str:
    return "~%" if number_format.endswith("%") else "~f"


def rule_at_zero(**channel: Any) -> alt.Chart:
    return alt.Chart(alt.InlineData([{"zero": 0}])).mark_rule(color=FAINT).encode(**channel)


def series_colour(series: list[str], title: str | None = None, field: str = "series") -> alt.Color:
    scale = alt.Scale(domain=series, range=list(islice(cycle(COLOURS), len(series))))
    return alt.Color(f"{field}:N", title=title, scale=scale)


def series_shape(series: list[str], field: str = "series") -> alt.Shape:
    scale = alt.Scale(domain=series, range=list(islice(cycle(_SHAPES), len(series))))
    return alt.Shape(f"{field}:N", title=None, scale=scale)


def named(chart: alt.Chart, column: str, names: dict[str, str]) -> alt.Chart:
    """Keeps the rows whose `column` is in `names`, and adds that name as `series`."""
    source = alt.InlineData([{"id": key, "series": name} for key, name in names.items()])
    lookup = alt.LookupData(source, key="id", fields=["series"])
    return chart.transform_lookup(column, from_=lookup).transform_filter("isValid(datum.series)")


def folded(names: dict[str, str]) -> alt.Chart:
    """Folds each column in `names` into a row, with the fields key, value and series."""
    return named(alt.Chart(ROWS).transform_fold(list(names)), "key", names)
