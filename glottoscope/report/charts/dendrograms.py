"""A tree of languages, from the rows that `clustering.language_trees` gives."""

import altair as alt

from glottoscope.report.blocks import Chart
from glottoscope.report.charts.axes import look_up
from glottoscope.report.charts.look import COLOURS, GREY, INK, LEGEND_COLUMNS, ROWS, tip

_OTHER = "Other or several"
_LABEL_WIDTH = 130
_TIPS = [tip("language_name", "Language"), tip("genus", "Genus"), tip("parent_height", "Joins at distance", ".3f")]


def _base(genera: list[str]) -> tuple[alt.Chart, alt.Color]:
    lookup = alt.LookupData(alt.InlineData([{"id": name, "own": name} for name in genera]), key="id", fields=["own"])
    base = (
        look_up(alt.Chart(ROWS), "language", "languages")
        .transform_lookup("genus", from_=lookup)
        .transform_calculate(series=f"datum.own || '{_OTHER}'")
    )
    colours = alt.Scale(domain=[*genera, _OTHER], range=[*COLOURS[: len(genera)], GREY])
    return base, alt.Color("series:N", title="Genus", scale=colours).legend(orient="top", columns=LEGEND_COLUMNS)


def tree(genera: list[str], n_languages: int) -> Chart:
    """Draws the tree of languages with its root on the left. Only the `genera` get a colour."""
    base, colour = _base(genera)
    base = base.encode(y=alt.Y("place:Q", axis=None).scale(domain=[1, 0], nice=False))
    x = alt.X("height:Q", title="Distance (1 − centred cosine)").scale(reverse=True).axis(grid=False, tickCount=5)
    lines = base.mark_rule(strokeWidth=1.5, strokeCap="square").encode(color=colour)
    leaves = base.transform_filter("isValid(datum.language)").encode(x=x)
    labels = leaves.transform_calculate(label="datum.language_name + '  ·  ' + datum.language_group")
    return alt.layer(
        lines.encode(x=x, x2=alt.X2("parent_height:Q")),
        lines.encode(x=alt.X("parent_height:Q"), y2=alt.Y2("parent_place:Q")),
        leaves.mark_circle(size=60, opacity=1).encode(color=colour, tooltip=_TIPS),
        labels.mark_text(align="left", dx=8, fontSize=12, color=INK, limit=230).encode(text=alt.Text("label:N")),
    ).properties(width=420, height=max(120, n_languages * (20 if n_languages < 30 else 14)))


def circle(genera: list[str], n_languages: int) -> Chart:
    """Draws the tree with its root in the middle, which fits 200 languages on a page. Positions are in pixels."""
    radius = max(140, round(n_languages * 1.65))
    centre = radius + _LABEL_WIDTH
    base, colour = _base(genera)
    base = base.transform_joinaggregate(top="max(parent_height)").transform_calculate(
        turn="2 * PI * datum.place",
        parent_turn="2 * PI * datum.parent_place",
        outer=f"{radius} * (1 - datum.height / (datum.top || 1))",
        inner=f"{radius} * (1 - datum.parent_height / (datum.top || 1))",
        x=f"{centre} + datum.outer * sin(datum.turn)",
        y=f"{centre} - datum.outer * cos(datum.turn)",
        x2=f"{centre} + datum.inner * sin(datum.turn)",
        y2=f"{centre} - datum.inner * cos(datum.turn)",
    )
    placed = base.encode(x=alt.X("x:Q", scale=None), y=alt.Y("y:Q", scale=None))
    leaves = placed.transform_filter("isValid(datum.language)")
    arcs = base.mark_arc(filled=False, strokeWidth=1.2, x=centre, y=centre).encode(
        theta=alt.Theta("turn:Q", scale=None, stack=None),
        theta2="parent_turn:Q",
        radius=alt.Radius("inner:Q", scale=None, stack=None),
        radius2="inner:Q",
        color=colour,
    )
    is_right = "datum.place < 0.5"
    labels = leaves.mark_text(
        angle=alt.ExprRef(f"360 * datum.place + ({is_right} ? -90 : 90)"),
        align=alt.ExprRef(f"{is_right} ? 'left' : 'right'"),
        dx=alt.ExprRef(f"{is_right} ? 7 : -7"),
        baseline="middle",
        fontSize=10,
        limit=_LABEL_WIDTH - 10,
        color=alt.ExprRef("datum.own ? ink : faint"),
    )
    return alt.layer(
        arcs,
        placed.mark_rule(strokeWidth=1.2).encode(x2=alt.X2("x2:Q"), y2=alt.Y2("y2:Q"), color=colour),
        leaves.mark_circle(size=56, opacity=1).encode(color=colour, tooltip=_TIPS),
        labels.encode(text=alt.Text("language_name:N")),
    ).properties(width=2 * centre, height=2 * centre, usermeta={"isFixed": True})
