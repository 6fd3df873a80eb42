"""This section follows the structure paper's section 5: whether distances in the model follow typology."""

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Chart, Figure, Section, Table
from glottoscope.report.charts.dots import Quantity, differences, scatter
from glottoscope.report.charts.heatmaps import MODELS, Side, correlation_heatmap
from glottoscope.report.charts.lines import Correlation, depth_axis, r_lines
from glottoscope.report.charts.look import ROWS, named, p_tip, tip
from glottoscope.report.queries import distinct, grouped, rows, rows_of, run, thinned
from glottoscope.report.wording import ALPHA, FEATURE_SETS, q_text, r_cell

_MAX_LINE_ROWS = 100_000
_MAX_POINTS = 100_000
_NUMBERS = ("r", "r_partial", "r_surface", "p_pearson", "q_mantel", "q_partial")
_FIGURES = f"""{", ".join(_NUMBERS)}, n_pairs, n_languages,
            q_mantel < {ALPHA} and r > 0 as r_is_significant,
            q_partial < {ALPHA} and r_partial > 0 as r_partial_is_significant"""
_DECIMALS = dict.fromkeys(("r", "r_partial", "r_surface", "r_low", "r_high", "r_partial_low", "r_partial_high"), 3)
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
    surface = tip("r_surface", "Surface baseline", ".3f")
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
    found = run(
        connection,
        f"""
        select
            model, signal, feature_set, layer, r_low, r_high, r_partial_low, r_partial_high,
            layer / nullif(max(layer) over (partition by model), 0) as depth,
            {_FIGURES}
        from typology_correlations where scope = 'matrix' and layer is not null
        qualify count(r) over (partition by model, signal, feature_set) > 0 order by all
        """,
    )
    models = distinct(found, "model")
    correlations = _correlations()

    def by_model() -> dict[str, Chart]:
        axes = {"": None, ", by depth": depth_axis()} if len(models) > 1 else {"": None}
        return {
            r.title + suffix: r_lines(alt.Chart(ROWS), models, r, "model", x, has_band=True)
            for suffix, x in axes.items()
            for r in correlations
        }

    groups = {"": _OBSERVED, ", predicted features": _PREDICTED, ", your distances": _own_feature_sets(connection)}

    def by_features() -> dict[str, Chart]:
        return {
            r.title + group: r_lines(named(alt.Chart(ROWS), "feature_set", names), [*names.values()], r)
            for group, names in groups.items()
            for r in correlations
            if names
        }

    return [
        Figure(
            "r-lines",
            "Correlation with typological distance, by layer and model",
            "Positive r means that typologically similar languages are closer in the model. The partial r needs "
            "about six languages. The raw r is the structure paper's (Figures 2 to 13): set it beside the surface "
            "baseline. q is from a one-sided test over languages, corrected over the layers of each line. Among "
            "many lines, some have significant points by chance: the findings allow for that. "
            "The band is a cautious interval over languages, so it can reach below 0 at a significant point. "
            "Models with the same weights lie on one line.",
            found,
            ["signal", "feature_set"],
            by_model,
            _DECIMALS,
            exported_by=("signal",),
            n_exported_charts=2,
        ),
        Figure(
            "r-by-layer",
            "Correlation with each kind of typological distance, by layer",
            "The same figures for one model, with a line for each set of features.",
            found,
            ["model", "signal"],
            by_features,
            _DECIMALS,
            exported_by=(),
        ),
        Figure(
            "r-by-model",
            "Correlation with typological distance, across models",
            "The same figures as a heatmap, which is easier to read with many models.",
            found if len(models) > 1 else found._replace(table=found.table[:0]),
            ["signal", "feature_set"],
            lambda: {r.title: correlation_heatmap(MODELS, r) for r in correlations},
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
        "intervals over languages; one that crosses 0 shows no clear difference, and one in twenty of those "
        "between equal models can miss it.",
        run(connection, query),
        ["signal", "feature_set", "metric", "model_b"],
        lambda: {"": differences("Difference", ".2f", "+.2f", [tip("n_languages", "Languages", ",")])},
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
        f"model read; a column fixes the test or gold language. Their partial r needs about 13 languages. "
        f"With so few pairs, judge a row beside that of an `untrained` model.{note}",
        run(connection, f"from {source} order by model, signal, scope, feature_set, layer, language"),
        ["model", "signal", "scope", "feature_set"],
        lambda: {r.title: correlation_heatmap(side, r) for r in _correlations()},
        _DECIMALS,
    )


def _probe_against_tree(connection: DuckDBPyConnection) -> Figure:
    series = ["Tree distance", "Tree distance, less baseline"]
    found = run(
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
        lambda: {"": r_lines(alt.Chart(ROWS), series, r)},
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
    error, series = Quantity("error", "Probe error", ".1%"), ["Other pairs", "Same genus"]
    tips = [tip("source", "From"), tip("target", "To")]
    return Figure(
        "probe-tree-pairs",
        "Probe error against tree distance, at one layer",
        f"One point per ordered pair of different languages.{note}",
        run(connection, f"from {source} order by model, measure, layer, source, target"),
        ["model", "measure", "layer"],
        lambda: {
            title: scatter(Quantity(column, title, ".3f"), error, series, tips) for column, title in distances.items()
        },
        dict.fromkeys(("error", *distances), 3),
    )


def _fact_rankings(connection: DuckDBPyConnection) -> Table:
    names = _OBSERVED | _own_feature_sets(connection)
    source = run(connection, "from typology_correlations where signal = 'rankc' and r is not null order by all")
    found = rows_of(source)
    body = []
    for model, own in grouped(found, "model").items():
        cells = {
            row["feature_set"]: r_cell(row, "" if row["q_partial"] is None else q_text(row["q_partial"])) for row in own
        }
        body.append([model, *map(cells.get, names)])
    return Table(
        "r-of-facts",
        "Correlation of fact rankings with typological distance (partial r)",
        "Positive r means that typologically similar languages rank facts more alike. They have no layer. "
        "q is not corrected for the number of models and features.",
        source,
        ["Model", *names.values()],
        body,
    )
