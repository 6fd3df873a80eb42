"""Heatmaps, with related languages side by side and their groups named."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import altair as alt

from glottoscope.report.blocks import Chart
from glottoscope.report.charts.axes import Kind, look_up, named_axis
from glottoscope.report.charts.lines import Correlation
from glottoscope.report.charts.look import FAINT, PAPER, ROWS, tip

# With more columns than this, a cell has no room for its number. A percentage needs less, without its sign.
MOST_LABELLED = 20
_MOST_WITH_PERCENTAGES = 36
# With more languages than this, only their families are named.
_MOST_NAMED = 90


class Side(NamedTuple):
    column: str
    kind: Kind
    title: str
    is_titled: bool = True  # false where the labels speak for themselves


class Shade(NamedTuple):
    column: str
    title: str
    label_format: str
    scale: alt.Scale


MODELS = Side("model", "models", "Model", is_titled=False)


def share(column: str, title: str) -> Shade:
    return Shade(column, title, ".0%", alt.Scale(scheme="yellowgreenblue", domain=[0, 1]))


def amount(column: str, title: str, label_format: str) -> Shade:
    return Shade(column, title, label_format, alt.Scale(scheme="yellowgreenblue", zero=False))


def around_zero(column: str, title: str, label_format: str) -> Shade:
    """Returns a shade that is equally dark at equal distances from 0, however lopsided the values are."""
    extent = f"extent(pluck(data('rows'), '{column}'))"
    reach = f"(max(-{extent}[0], {extent}[1]) || 1)"
    scale = alt.Scale(scheme="blueorange", domain=alt.ExprRef(f"[-{reach}, {reach}]"))
    return Shade(column, title, label_format, scale)


def heatmap(
    y: Side,
    x: Side,
    shade: Shade,
    n_columns: int,
    tips: Sequence[alt.Tooltip] = (),
    is_mirrored: bool = False,
) -> Chart:
    """Draws a heatmap with cells sized for `n_columns`. With `is_mirrored`, each row fills two opposite cells."""
    is_percentage, is_roomy = shade.label_format.endswith("%"), n_columns <= MOST_LABELLED
    is_labelled = is_roomy or (is_percentage and n_columns <= _MOST_WITH_PERCENTAGES)
    is_named = n_columns <= _MOST_NAMED or x.kind != "languages"
    width = 42 if is_roomy else 24 if is_labelled else max(9 if is_named else 3, min(20, 860 // n_columns))
    height = min(width, 19 if x == MODELS else 28)
    font_size = min(12, height)

    base = alt.Chart(ROWS)
    if is_mirrored:
        both = {y.column: f"[datum.{y.column}, datum.{x.column}]", x.column: f"reverse(datum.{y.column})"}
        base = base.transform_calculate(**both).transform_flatten(list(both))
    base = look_up(look_up(base, y.column, y.kind), x.column, x.kind)
    exact = ".1%" if is_percentage else ".4~f"
    names = [tip(f"{side.column}_name", side.title) for side in (y, x)]
    tips = [*names, tip(shade.column, shade.title, exact), *tips]
    if not is_named:
        return _by_family(base, y, x, shade, tips).properties(width={"step": width}, height={"step": width})
    columns = alt.X(
        f"{x.column}_key:N",
        title=x.title if x.is_titled else None,
        axis=named_axis(labelAngle=-45 if width >= 18 else -90, labelFontSize=font_size),
    )
    cells = base.encode(x=columns, y=_rows(y, font_size))
    layers = [_cells(cells, shade, tips, is_labelled)]
    if is_roomy:
        layers.append(_marks(cells, shade, alt.Text(f"{shade.column}:Q", format=shade.label_format)))
    elif is_labelled:
        in_percent = cells.transform_calculate(percent=f"100 * datum.{shade.column}")
        layers.append(_marks(in_percent, shade, alt.Text("percent:Q", format=".0f")))
    if x.kind == y.kind:
        layers.append(_group_starts(base, x).mark_rule(color=FAINT, strokeWidth=0.7).encode(x=columns.bandPosition(0)))
    layers += _row_groups(base, y, font_size)
    return alt.layer(*layers).properties(width={"step": width}, height={"step": height})


def _by_family(base: alt.Chart, y: Side, x: Side, shade: Shade, tips: list[alt.Tooltip]) -> Chart:
    """Names the families that have the room for it."""
    row, column = alt.Y(f"{y.column}_key:N", axis=None), alt.X(f"{x.column}_key:N", axis=None)
    rows, columns = (_group_starts(base, side, "family").transform_filter("datum.size > 2") for side in (y, x))
    names = rows.mark_text(x="width", dx=6, align="left", baseline="top", color=FAINT, fontSize=11)
    return alt.layer(
        _cells(base.encode(x=column, y=row), shade, tips, False),
        _group_starts(base, y, "family").mark_rule(color=FAINT, strokeWidth=0.4).encode(y=row.bandPosition(0)),
        _group_starts(base, x, "family").mark_rule(color=FAINT, strokeWidth=0.4).encode(x=column.bandPosition(0)),
        names.encode(y=row.bandPosition(0), text=alt.Text(f"{y.column}_family:N")),
        columns.mark_text(y="height", dx=-6, angle=270, align="right", baseline="top", color=FAINT, fontSize=11).encode(
            x=column.bandPosition(0), text=alt.Text(f"{x.column}_family:N")
        ),
    ).properties(usermeta={"isFixed": True})


def language_pairs(n_languages: int, shade: Shade, count: alt.Tooltip) -> Chart:
    """Draws a symmetric matrix, from rows in which language_a is before language_b."""
    y = Side("language_a", "languages", "Language", is_titled=False)
    x = Side("language_b", "languages", "Compared with", is_titled=False)
    return heatmap(y, x, shade, n_languages, [count], is_mirrored=True)


def correlation_heatmap(y: Side, r: Correlation) -> Chart:
    """Draws r by layer, with a dot where it is significant."""
    shade = Shade(r.column, r.title, ".2f", alt.Scale(scheme="blueorange", domain=[-1, 1]))
    base = look_up(alt.Chart(ROWS), y.column, y.kind)
    layer = alt.X("layer:O", title="Layer").axis(labelAngle=0, ticks=False, domain=False)
    cells = base.encode(x=layer, y=_rows(y, 12))
    return alt.layer(
        _cells(cells, shade, [tip(f"{y.column}_name", y.title), *r.all_tips()], True),
        _marks(cells.transform_filter(f"datum.{r.column}_is_significant"), shade, alt.TextValue("●")),
        *_row_groups(base, y, 12),
    ).properties(width={"step": 22}, height={"step": 24}, description=f"● {r.test}", usermeta={"needs": [r.column]})


def _rows(y: Side, font_size: int) -> alt.Y:
    title = y.title if y.is_titled else None
    return alt.Y(f"{y.column}_key:N", title=title, axis=named_axis(labelFontSize=font_size))


def _cells(cells: alt.Chart, shade: Shade, tips: list[alt.Tooltip], is_spaced: bool) -> alt.Chart:
    legend = alt.Legend(
        format="%" if shade.label_format.endswith("%") else "~f",
        orient="top",
        direction="horizontal",
        gradientLength=alt.ExprRef("room < 600 ? 130 : 240"),
        gradientThickness=12,
        tickCount=5,
    )
    # Undefined cells are drawn blank, so that their row and column stay on the axes.
    return cells.mark_rect(invalid="show", stroke=PAPER, strokeWidth=int(is_spaced)).encode(
        color=alt.Color(f"{shade.column}:Q", title=shade.title, scale=shade.scale, legend=legend),
        tooltip=tips,
    )


def _marks(cells: alt.Chart, shade: Shade, text: alt.typing.ChannelText) -> alt.Chart:
    ink = alt.ExprRef(f"luminance(scale('color', datum.{shade.column})) < 0.26 ? 'white' : 'black'")
    known = cells.transform_filter(f"isValid(datum.{shade.column})")
    return known.mark_text(fontSize=11, fill=ink).encode(text=text)


def _group_starts(base: alt.Chart, side: Side, level: str = "group") -> alt.Chart:
    key = f"{side.column}_key"
    ops: dict[Literal["min", "distinct"], str] = {"min": key, "distinct": "size"}
    fields = [alt.AggregatedFieldDef(op, key, **{"as": name}) for op, name in ops.items()]
    return base.transform_aggregate(fields, [f"{side.column}_{level}"])


def _row_groups(base: alt.Chart, y: Side, font_size: int) -> list[alt.Chart]:
    if y.kind == "models":
        return []
    starts, row = _group_starts(base, y), _rows(y, font_size)
    names = starts.mark_text(x="width", dx=6, align="left", color=FAINT, fontSize=font_size, fontStyle="italic")
    return [
        starts.mark_rule(color=FAINT, strokeWidth=0.7).encode(y=row.bandPosition(0)),
        names.encode(y=row, text=alt.Text(f"{y.column}_group:N")),
    ]
