"""Structure paper, section 5: whether distances in the model follow typology."""

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report import charts
from glottoscope.report.blocks import Block, Cell, Figure, Section, Table
from glottoscope.report.charts import ROWS, p_tip, tip
from glottoscope.report.heatmaps import MODELS, Side, correlation_heatmap, significance_tips
from glottoscope.report.queries import arrow, grouped, rows, thinned
from glottoscope.report.wording import ALPHA, FEATURE_SETS, signed

_MAX_LINE_ROWS = 300_000
_MAX_POINTS = 100_000
_FIGURES = f"r, n_pairs, p_pearson, p_mantel, q_mantel, q_mantel < {ALPHA} as is_significant"
_DECIMALS = dict.fromkeys(("r", "p_pearson", "p_mantel", "q_mantel"), 3)
_OBSERVED = {key: name for key, name in FEATURE_SETS.items() if not key.endswith("_knn")}
_PREDICTED = {key: name for key, name in FEATURE_SETS.items() if key.endswith("_knn")}


def correlation_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [
        *_by_layer(connection),
        _rows_and_columns(connection),
        _probe_against_tree(connection),
        _probe_tree_pairs(connection),
        _fact_rankings(connection),
    ]
    if not connection.sql("from typology_correlations where r is not null limit 1").fetchall():
        blocks.append(
            "There are no correlations with typology. They need a model's weights (`hub`), and `words`, "
            "`sentences`, `pos`, `treebanks` or `facts` under `data`, in three or more languages."
        )
    return Section("typology", "Typology", blocks)


def _by_layer(connection: DuckDBPyConnection) -> list[Figure]:
    found = arrow(
        connection,
        f"""
        select model, signal, feature_set, layer, {_FIGURES} from typology_correlations
        where scope = 'matrix' and layer is not null
        qualify count(r) over (partition by model, signal) > 0 order by all
        """,
    )
    lines = {
        title: charts.r_by_layer(
            charts.named(alt.Chart(ROWS), "feature_set", names),
            list(names.values()),
            f"q < {ALPHA}",
            [tip("series", "Features"), *significance_tips()],
        )
        for title, names in {"Observed features": _OBSERVED, "Predicted features": _PREDICTED}.items()
    }
    return [
        Figure(
            "r-by-layer",
            "Correlation with typological distance, by layer",
            "Structure paper, Figures 2 to 13. Positive r means that typologically similar languages are "
            "closer in the model. q is from a one-sided Mantel test, corrected over the layers of each "
            "line; the paper's p, in the tooltip, takes pairs of languages as independent, which they are "
            "not.",
            found,
            ["model", "signal"],
            dict(lines),
            _DECIMALS,
        ),
        Figure(
            "r-by-model",
            "Correlation with typological distance, across models",
            "The same figures, with the models side by side.",
            found if len(found["model"].unique()) > 1 else found[:0],
            ["signal", "feature_set"],
            {"": correlation_heatmap(MODELS)},
            _DECIMALS,
        ),
    ]


def _rows_and_columns(connection: DuckDBPyConnection) -> Figure:
    query = f"""
        select model, signal, scope, feature_set, layer, language, {_FIGURES} from typology_correlations
        where scope != 'matrix' qualify count(r) over (partition by model, signal, scope, feature_set) > 0
    """
    source, note = thinned(connection, query, _MAX_LINE_ROWS)
    return Figure(
        "r-by-language",
        "Row and column correlations",
        "Structure paper, Figures 14 to 21. A row fixes the language that a probe was trained on or that the "
        f"model read; a column fixes the test or gold language.{note}",
        arrow(connection, f"from {source} order by model, signal, scope, feature_set, layer, language"),
        ["model", "signal", "scope", "feature_set"],
        {"": correlation_heatmap(Side("language", "languages", "Language", is_titled=False))},
        _DECIMALS,
    )


def _probe_against_tree(connection: DuckDBPyConnection) -> Figure:
    series = ["Tree distance", "Tree distance, less baseline"]
    found = arrow(
        connection,
        f"""
        select *, p_mantel < {ALPHA} as is_significant from (
            select model, measure, '{series[0]}' as series, layer, r, p_mantel, n_pairs
            from probe_tree_correlations
            union all
            select model, measure, '{series[1]}', layer, r_excess, p_mantel_excess, n_pairs
            from probe_tree_correlations
        ) qualify count(r) over (partition by model, measure) > 0 order by all
        """,
    )
    test = f"p < {ALPHA}, uncorrected"
    return Figure(
        "probe-against-tree",
        "Probe error against tree distance, by layer",
        "Structure paper, Figures 22 to 25. Positive r means that probes transfer worse where trees are "
        "further apart. These Mantel tests are not corrected over layers, so one filled point alone shows "
        "little.",
        found,
        ["model", "measure"],
        {"": charts.r_by_layer(alt.Chart(ROWS), series, test, [p_tip("p_mantel", "p (Mantel)")])},
    )


def _probe_tree_pairs(connection: DuckDBPyConnection) -> Figure:
    query = """
        select
            trees.model, measure, trees.layer, source.name as source, target.name as target,
            if(source.genus = target.genus, 'Same genus', 'Other pairs') as series,
            1 - accuracy as error, distance, excess_distance
        from tree_distances as trees
        join probe_transfer as probes
            on trees.model = probes.model and trees.layer = probes.layer
            and input_language = source_language and gold_language = target_language
        join languages as source on source_language = source.language
        join languages as target on target_language = target.language
        where source_language != target_language
    """
    source, note = thinned(connection, query, _MAX_POINTS)
    distances = {"distance": "Tree distance", "excess_distance": "Tree distance, less baseline"}
    return Figure(
        "probe-tree-pairs",
        "Probe error against tree distance, at one layer",
        f"One point per ordered pair of different languages.{note}",
        arrow(connection, f"from {source} order by model, measure, layer, source, target"),
        ["model", "measure", "layer"],
        {title: _scatter(column, title) for column, title in distances.items()},
        dict.fromkeys(("error", *distances), 3),
    )


def _scatter(column: str, title: str) -> alt.Chart:
    series = ["Other pairs", "Same genus"]
    return (
        alt.Chart(ROWS, width=520, height=340)
        .mark_point(filled=True, size=55, opacity=0.8)
        .encode(
            x=alt.X(f"{column}:Q", title=title).scale(zero=False).axis(tickCount=8),
            y=alt.Y("error:Q", title="Probe error").scale(zero=False).axis(format="%", tickCount=8),
            color=charts.series_colour(series),
            shape=alt.Shape("series:N", title=None).scale(domain=series, range=["circle", "square"]),
            tooltip=[
                tip("source", "From"),
                tip("target", "To"),
                tip(column, title, ".3f"),
                tip("error", "Probe error", ".1%"),
            ],
        )
    )


def _fact_rankings(connection: DuckDBPyConnection) -> Table:
    found = rows(connection, "from typology_correlations where signal = 'rankc' and r is not null")
    body = []
    for model, own in grouped(found, "model").items():
        cells = {row["feature_set"]: Cell(signed(row["r"]), f"q = {row['q_mantel']:.3f}") for row in own}
        body.append([model, *map(cells.get, _OBSERVED)])
    return Table(
        "r-of-facts",
        "Correlation of fact rankings with typological distance",
        "Positive r means that typologically similar languages rank facts more alike. They have no layer.",
        ["Model", *_OBSERVED.values()],
        body,
    )
