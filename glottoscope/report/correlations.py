"""Structure paper, section 5: whether distances in the model follow typology."""

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report import charts
from glottoscope.report.blocks import Block, Figure, Section, Table
from glottoscope.report.charts import ROWS, Correlation, p_tip, tip
from glottoscope.report.heatmaps import MODELS, Side, correlation_heatmap
from glottoscope.report.queries import arrow, grouped, rows, thinned
from glottoscope.report.wording import ALPHA, FEATURE_SETS, r_cell

_MAX_LINE_ROWS = 200_000
_MAX_POINTS = 100_000
_NUMBERS = ("r", "r_partial", "r_surface", "p_pearson", "q_mantel", "q_partial")
_FIGURES = f"""{", ".join(_NUMBERS)}, n_pairs, n_languages,
    q_mantel < {ALPHA} as r_is_significant, q_partial < {ALPHA} as r_partial_is_significant"""
_DECIMALS = dict.fromkeys(_NUMBERS, 3)
_OBSERVED = {key: name for key, name in FEATURE_SETS.items() if not key.endswith("_knn")}
_PREDICTED = {key: name for key, name in FEATURE_SETS.items() if key.endswith("_knn")}


def correlation_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [
        *_by_layer(connection),
        _differences(connection),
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


def _correlations() -> list[Correlation]:
    surface = tip("r_surface", "Tokenizer's r", ".3f")
    partial = [p_tip("q_partial", "q"), tip("r", "Raw r", ".3f"), surface]
    raw = [p_tip("q_mantel", "q (Mantel)"), p_tip("p_pearson", "p (Pearson)"), surface]
    return [
        Correlation("r_partial", "Partial r", f"q < {ALPHA}", partial),
        Correlation("r", "Raw r", f"q < {ALPHA} without the controls", raw, baseline="r_surface"),
    ]


def _own_feature_sets(connection: DuckDBPyConnection) -> dict[str, str]:
    found = rows(connection, "select distinct feature_set from typology_correlations order by all")
    return {row["feature_set"]: row["feature_set"] for row in found if row["feature_set"] not in FEATURE_SETS}


def _by_layer(connection: DuckDBPyConnection) -> list[Figure]:
    found = arrow(
        connection,
        f"""
        select model, signal, feature_set, layer, {_FIGURES} from typology_correlations
        where scope = 'matrix' and layer is not null
        qualify count(r) over (partition by model, signal) > 0 order by all
        """,
    )
    groups = {"": _OBSERVED, ", predicted features": _PREDICTED, ", your distances": _own_feature_sets(connection)}
    lines = {
        r.title + group: charts.r_by_layer(charts.named(alt.Chart(ROWS), "feature_set", names), [*names.values()], r)
        for group, names in groups.items()
        for r in _correlations()
        if names
    }
    return [
        Figure(
            "r-by-layer",
            "Correlation with typological distance, by layer",
            "Positive r means that typologically similar languages are closer in the model. Partial r is what "
            "remains once shared subwords, their positions and scripts are allowed for; it needs about six "
            "languages. Raw r is the structure paper's (Figures 2 to 13), and its dashed line is the r that the "
            "tokenizer gives with no model at all. q is from a one-sided test that permutes whole languages, "
            "corrected over the layers of each line.",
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
            {r.title: correlation_heatmap(MODELS, r) for r in _correlations()},
            _DECIMALS,
        ),
    ]


def _differences(connection: DuckDBPyConnection) -> Figure:
    query = """
        select
            signal, feature_set, metric, model_b, model_a as model, value_a, value_b, difference, n_languages,
            difference_low as low, difference_high as high
        from correlation_differences order by all
    """
    return Figure(
        "r-differences",
        "Paired differences in the median r over layers",
        "Each model less the one that it is compared with, on the languages that both have. Lines are 95% "
        "intervals over languages; one that crosses 0 shows no clear difference.",
        arrow(connection, query),
        ["signal", "feature_set", "metric", "model_b"],
        {"": charts.differences("Difference", ".2f", "+.2f", [tip("n_languages", "Languages", ",")])},
        dict.fromkeys(("value_a", "value_b", "difference", "low", "high"), 4),
    )


def _rows_and_columns(connection: DuckDBPyConnection) -> Figure:
    query = f"""
        select model, signal, scope, feature_set, layer, language, {_FIGURES} from typology_correlations
        where scope != 'matrix' qualify count(r) over (partition by model, signal, scope, feature_set) > 0
    """
    source, note = thinned(connection, query, _MAX_LINE_ROWS)
    side = Side("language", "languages", "Language", is_titled=False)
    return Figure(
        "r-by-language",
        "Row and column correlations",
        "Structure paper, Figures 14 to 21. A row fixes the language that a probe was trained on or that the "
        f"model read; a column fixes the test or gold language. Their partial r needs about 13 languages.{note}",
        arrow(connection, f"from {source} order by model, signal, scope, feature_set, layer, language"),
        ["model", "signal", "scope", "feature_set"],
        {r.title: correlation_heatmap(side, r) for r in _correlations()},
        _DECIMALS,
    )


def _probe_against_tree(connection: DuckDBPyConnection) -> Figure:
    series = ["Tree distance", "Tree distance, less baseline"]
    found = arrow(
        connection,
        f"""
        select *, p_mantel < {ALPHA} as r_is_significant from (
            select model, measure, '{series[0]}' as series, layer, r, p_mantel, n_pairs, n_languages
            from probe_tree_correlations
            union all
            select model, measure, '{series[1]}', layer, r_excess, p_mantel_excess, n_pairs, n_languages
            from probe_tree_correlations
        ) qualify count(r) over (partition by model, measure) > 0 order by all
        """,
    )
    r = Correlation("r", "Pearson's r", f"p < {ALPHA}, uncorrected", [p_tip("p_mantel", "p (Mantel)")])
    return Figure(
        "probe-against-tree",
        "Probe error against tree distance, by layer",
        "Structure paper, Figures 22 to 25. Positive r means that probes transfer worse where trees are "
        "further apart. These Mantel tests are not corrected over layers, so one filled point alone shows "
        "little. Random weights can give a positive r too, since a test language's own tags and trees move both.",
        found,
        ["model", "measure"],
        {"": charts.r_by_layer(alt.Chart(ROWS), series, r)},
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
    names = _OBSERVED | _own_feature_sets(connection)
    found = rows(connection, "from typology_correlations where signal = 'rankc' and r is not null")
    body = []
    for model, own in grouped(found, "model").items():
        cells = {
            row["feature_set"]: r_cell(row, "" if row["q_partial"] is None else f"q = {row['q_partial']:.3f}")
            for row in own
        }
        body.append([model, *map(cells.get, names)])
    return Table(
        "r-of-facts",
        "Correlation of fact rankings with typological distance (partial r)",
        "Positive r means that typologically similar languages rank facts more alike. They have no layer.",
        ["Model", *names.values()],
        body,
    )
