"""These figures follow the structure paper's Figures 22 to 25: whether probes transfer worse where trees differ."""

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Figure
from glottoscope.report.charts.dots import Quantity, scatter
from glottoscope.report.charts.lines import Correlation, r_lines
from glottoscope.report.charts.look import ROWS, p_tip, tip
from glottoscope.report.queries import run, run_shown, thinned
from glottoscope.warehouse.wording import ALPHA

_MAX_POINTS = 100_000


def probe_against_tree(connection: DuckDBPyConnection) -> Figure:
    series = ["Tree distance", "Tree distance, less baseline"]
    found = run_shown(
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
        exported_by=(),
    )


def probe_tree_pairs(connection: DuckDBPyConnection) -> Figure:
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
