"""Charts with a row for each language or genus. A long list of languages is wrapped into columns."""

import altair as alt

from glottoscope.report.blocks import Chart
from glottoscope.report.charts.axes import Kind, look_up, named_axis
from glottoscope.report.charts.dots import Quantity
from glottoscope.report.charts.look import (
    COLOURS,
    FAINT,
    INK,
    LEGEND_COLUMNS,
    PAPER,
    ROWS,
    WIDTH,
    axis_format,
    folded,
    interval_tips,
    series_colour,
    tip,
)

_ROW_HEIGHT = 15
_LABEL_WIDTH = 130


def ranked(
    value: Quantity,
    series: list[str] | None,
    tips: list[alt.Tooltip],
    has_interval: bool = False,
    has_guess: bool = False,
) -> Chart:
    """Draws a bar for each language, highest first. If `series` lists that field's values, it colours the bars.

    With `has_guess`, the field guess is marked, and a bar is grey unless its interval is above it.
    """
    base = alt.Chart().encode(y=_language_rows())
    is_share = value.number_format.endswith("%")
    x = alt.X(
        f"{value.column}:Q",
        title=value.title,
        scale=alt.Scale(domain=[0, 1]) if is_share else alt.Scale(),
        axis=alt.Axis(format=axis_format(value.number_format), tickCount=alt.ExprRef("ceil(child_width / 70)")),
    )
    low, high = f"{value.column}_low", f"{value.column}_high"
    tips = [*_language_tips(), value.tip(), *(interval_tips(low, high, value.number_format) * has_interval), *tips]
    colour = (
        series_colour(series, "Script").legend(orient="top", columns=LEGEND_COLUMNS)
        if series
        else alt.ColorValue(COLOURS[4])
    )
    guesses = []
    if has_guess:
        is_guessing = f"isValid(datum.guess) && !(datum.{low} > datum.guess)"
        colour = alt.ColorValue(COLOURS[4], condition={"test": is_guessing, "value": "#c4c9cf"})
        marks = base.transform_filter("isValid(datum.guess)").mark_tick(
            color=COLOURS[5], thickness=2, opacity=1, size=_ROW_HEIGHT
        )
        guesses = [marks.encode(x=alt.X("guess:Q"))]
    layers = [
        base.mark_bar(invalid="show").encode(x=x, color=colour),
        *guesses,
        *(
            [base.mark_rule(invalid="show", color=INK).encode(x=alt.X(f"{low}:Q"), x2=alt.X2(f"{high}:Q"))]
            * has_interval
        ),
        base.mark_text(x="width", dx=4, align="left", fontSize=10, color=FAINT).encode(text=alt.Text("number:N")),
        base.mark_text(x=3, align="left", fontSize=10, color=FAINT).encode(text=alt.Text("absence:N")),
        # The whole row shows the tooltip, because a bar of length 0 cannot be pointed at.
        base.mark_bar(x=0, x2="width", opacity=0.001).encode(tooltip=tips),
    ]
    field = f"datum.{value.column}"
    labelled = alt.Chart(ROWS).transform_calculate(
        number=f"isValid({field}) ? format({field}, '{value.number_format}') : ''",
        absence=f"isValid({field}) ? '' : 'undefined'",
    )
    return _wrapped(labelled, layers, f"isValid({field}) ? -{field} : MAX_VALUE").properties(
        usermeta={"needs": [value.column]}
    )


def stacked_by_language(names: dict[str, str], colours: list[str]) -> Chart:
    """Stacks the shares in the columns `names`. The languages with most of the first share are on top."""
    series = list(names.values())
    bars = (
        alt.Chart()
        .transform_calculate(rank=f"indexof({list(names)}, datum.key)")
        .mark_bar()
        .encode(
            y=_language_rows(),
            x=alt.X("value:Q", title="Share of prompts")
            .scale(domain=[0, 1])
            .axis(format="%", tickCount=alt.ExprRef("ceil(child_width / 70)")),
            color=alt.Color("series:N", title=None)
            .scale(domain=series, range=colours)
            .legend(orient="top", columns=LEGEND_COLUMNS),
            order=alt.Order("rank:Q"),
            tooltip=[
                *_language_tips(),
                tip("series", "Kind"),
                tip("value", "Share", ".1%"),
                tip("n_prompts", "Prompts", ","),
            ],
        )
    )
    return _wrapped(folded(names), [bars], f"-datum.{next(iter(names))}")


def layers_by_language(value: Quantity) -> Chart:
    """Draws a share at each layer. The languages whose share gets highest are on top."""
    cells = (
        alt.Chart()
        .mark_rect(invalid="show")
        .encode(
            y=_language_rows(),
            x=alt.X("layer:O", title="Layer").axis(
                labelAngle=0, labelOverlap=True, labelSeparation=4, ticks=False, domain=False
            ),
            color=alt.Color(f"{value.column}:Q", title=value.title)
            .scale(scheme="yellowgreenblue", domain=[0, 1])
            .legend(format="%", orient="top", gradientLength=200),
            tooltip=[*_language_tips(), tip("layer", "Layer", "d"), value.tip()],
        )
    )
    base = alt.Chart(ROWS).transform_joinaggregate(best=f"max({value.column})", groupby=["language"])
    return _wrapped(base, [cells], "isValid(datum.best) ? -datum.best : 1")


def _language_rows() -> alt.Y:
    return alt.Y("row:O", axis=None)


def _language_tips() -> list[alt.Tooltip]:
    return [tip("language_name", "Language"), tip("language_group", "Genus")]


def _wrapped(base: alt.Chart, layers: list[alt.Chart], order: str) -> Chart:
    """Wraps the languages into columns, by rising `order`. The chart's layers get the field `row`.

    Whoever draws the chart sets the parameter n_columns and a column's width, which depend on the rows and the room.
    """
    placed = (
        look_up(base, "language", "languages")
        .transform_calculate(order=order)
        .transform_window(place="dense_rank()", sort=[alt.SortField("order"), alt.SortField("language_key")])
        .transform_joinaggregate(n_places="max(place)")
        .transform_calculate(
            row="(datum.place - 1) % ceil(datum.n_places / n_columns)",
            column="floor((datum.place - 1) / ceil(datum.n_places / n_columns))",
        )
    )
    names = (
        alt.Chart()
        .transform_aggregate(n="count()", groupby=["row", "language_name"])
        .mark_text(x=-4, align="right", fontSize=11, color=INK, limit=_LABEL_WIDTH)
        .encode(y=_language_rows(), text=alt.Text("language_name:N"))
    )
    return alt.FacetChart(
        data=ROWS,
        transform=placed.transform,
        facet=alt.FacetMapping(column=alt.FacetFieldDef(field="column", type="ordinal", header=None)),
        spec=alt.layer(*layers, names).properties(height={"step": _ROW_HEIGHT}),
        spacing=12,
    )


def answered_in(column: str, kind: Kind, series: list[str]) -> Chart:
    """Draws a bar per value of `column`, from the fields series, rank, share, response_genus and n_responses.

    The last two of `series` are the genera without a colour of their own, and the responses without a genus.
    """
    colours = [*COLOURS[: len(series) - 2], "#555c64", "#c4c9cf"]
    base = (
        look_up(alt.Chart(ROWS), column, kind)
        .transform_stack(
            ["start", "end"], "share", [column], sort=[alt.SortField("rank"), alt.SortField("share", "descending")]
        )
        .encode(y=alt.Y(f"{column}_key:N", title=None, axis=named_axis()))
    )
    x = alt.X("start:Q", title="Share of responses").scale(domain=[0, 1]).axis(format="%")
    bars = base.mark_bar(stroke=PAPER, strokeWidth=0.3).encode(
        x=x,
        x2=alt.X2("end:Q"),
        color=alt.Color("series:N", title="Answered in").scale(domain=series, range=colours),
        tooltip=[
            *(tip("model", "Model"), tip("prompt_genus", "Asked for"), tip("response_genus", "Answered in")),
            *(tip("share", "Share", ".1%"), tip("n_responses", "Responses", ",")),
        ],
    )
    names = base.transform_filter(f"datum.rank == {len(series) - 2} && datum.share * width > 36").mark_text(
        align="left", dx=4, fontSize=11, color="white", limit=alt.ExprRef("datum.share * width - 6")
    )
    return alt.layer(bars, names.encode(x=x, text=alt.Text("response_genus:N"))).properties(
        width=WIDTH, height={"step": 17 if kind == "genera" else 28}
    )
