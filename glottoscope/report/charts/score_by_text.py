"""This chart shows each language's score against its amount of text, with the fitted line and the outliers' names."""

import math
from typing import NamedTuple

import altair as alt

from glottoscope.report.blocks import Chart
from glottoscope.report.charts.dots import Quantity
from glottoscope.report.charts.look import COLOURS, GREY, INK, ROWS, WIDTH, axis_format, series_shape, tip
from glottoscope.warehouse.rows import Row

OTHER_GENUS = "Another genus"
_HEIGHT = 420
_PADDING = 24
# Only ticks at 1 and 3 times a power of ten have room for a label, such as 0.01, 30k or 1B.
_SHORT_NUMBER = (
    "!test(/^[13]/, format(datum.value, '.0e')) ? '' : "
    "datum.value < 1 ? format(datum.value, '~r') : replace(format(datum.value, '~s'), 'G', 'B')"
)
_LETTER, _LINE = 5.8, 13  # the width of a name's letter and the height of its line, in pixels


class Box(NamedTuple):
    """A box has its centre and half its width and height, in pixels."""

    x: float
    y: float
    half_width: float = 3
    half_height: float = 3

    def overlaps(self, other: "Box") -> bool:
        is_level = abs(self.y - other.y) < self.half_height + other.half_height
        return is_level and abs(self.x - other.x) < self.half_width + other.half_width


def score_by_text(score: Quantity, text_title: str, genera: list[str]) -> Chart:
    """Draws the rows that have `score`. Their `series` is one of `genera`, and `label_places` gives `dx` and `dy`."""
    x = alt.X("amount:Q", title=text_title).scale(type="log", nice=False, padding=_PADDING)
    base = alt.Chart(ROWS).transform_filter(alt.FieldValidPredicate(field=score.column, valid=True))
    base = base.encode(x=x.axis(tickCount=8, labelExpr=_SHORT_NUMBER, grid=False))
    y = alt.Y(f"{score.column}:Q", title=score.title).scale(zero=False, nice=False, padding=_PADDING)
    colours = [GREY if genus == OTHER_GENUS else COLOURS[at] for at, genus in enumerate(genera)]
    dots = base.mark_point(filled=True, size=50, opacity=0.85).encode(
        y=y.axis(format=axis_format(score.number_format)),
        color=alt.Color("series:N", title=None).scale(domain=genera, range=colours),
        shape=series_shape(genera),
        tooltip=[
            *(tip("name", "Language"), tip("genus", "Genus"), tip("amount", "Amount of text", ",~r"), score.tip()),
            tip("expected", "Predicted from its text", score.number_format),
        ],
    )
    line = base.transform_filter("isValid(datum.line)").mark_line(color=INK, strokeWidth=1.5).encode(y=alt.Y("line:Q"))
    far = base.transform_filter("datum.is_named").encode(y=alt.Y(f"{score.column}:Q"))
    rings = far.mark_point(size=130, color=INK, strokeWidth=1, opacity=1)
    names = far.transform_filter("isValid(datum.dx)").mark_text(
        fontSize=11, color=INK, dx=alt.ExprRef("datum.dx"), dy=alt.ExprRef("datum.dy")
    )
    layers = alt.layer(line, rings, names.encode(text=alt.Text("name:N")), dots, usermeta={"needs": [score.column]})
    return layers.properties(width=WIDTH, height=_HEIGHT)


def label_places(found: list[Row]) -> list[Row]:
    """Returns one chart's rows with `dx` and `dy`, the offset in pixels of the name of each that `is_named`.

    A name goes to the side of its dot where it covers least, as Vega-Lite has no such layout of its own. The
    farthest languages come first, and a name that could only cover another is left to the tooltip.
    """
    heights = [row["value"] for row in found] + [row["line"] for row in found if row["line"] is not None]
    xs = _pixels([math.log10(row["amount"]) for row in found], WIDTH)
    dots = [Box(x, _HEIGHT - y) for x, y in zip(xs, _pixels(heights, _HEIGHT), strict=False)]
    names: list[Box] = []

    def cost(box: Box) -> int:
        is_outside = not box.half_width <= box.x <= WIDTH - box.half_width
        return 100 * is_outside + 100 * sum(map(box.overlaps, names)) + sum(map(box.overlaps, dots))

    placed = []
    for row, dot in sorted(zip(found, dots, strict=True), key=lambda own: -abs(own[0]["value"] - own[0]["expected"])):
        offsets: Row = {"dx": None, "dy": None}
        if row["is_named"]:
            half = _LETTER * len(row["name"]) / 2
            sides = [(half + 9, 0), (-half - 9, 0), *((dx, dy) for dx in (0, half, -half) for dy in (-13, 13))]
            best = min((Box(dot.x + dx, dot.y + dy, half, _LINE / 2) for dx, dy in sides), key=cost)
            if not any(map(best.overlaps, names)):
                names.append(best)
                offsets = {"dx": round(best.x - dot.x), "dy": round(best.y - dot.y)}
        placed.append(row | offsets)
    return placed


def _pixels(values: list[float], length: int) -> list[float]:
    low, span = min(values), (max(values) - min(values)) or 1
    return [_PADDING + (length - 2 * _PADDING) * (value - low) / span for value in values]
