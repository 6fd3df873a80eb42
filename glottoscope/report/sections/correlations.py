"""This section follows the structure paper's section 5: whether distances in the model follow typology."""

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Chart, Figure, Section, Table
from glottoscope.report.charts.dots import Quantity, differences
from glottoscope.report.charts.heatmaps import MODELS, Side, correlation_heatmap
from glottoscope.report.charts.lines import Correlation, depth_axis, layer_lines, r_lines
from glottoscope.report.charts.look import ROWS, named, p_tip, tip
from glottoscope.report.queries import distinct, rows_of, run, run_shown, thinned
from glottoscope.report.sections.probes_and_trees import probe_against_tree, probe_tree_pairs
from glottoscope.report.wording import FEATURE_SETS, r_cell
from glottoscope.warehouse.rows import Row, grouped, rows
from glottoscope.warehouse.wording import ALPHA, few, q_text, signed

_MAX_LINE_ROWS = 100_000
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
        _means_of_rows_and_columns(connection),
        _rows_and_columns(connection),
        probe_against_tree(connection),
        probe_tree_pairs(connection),
        _fact_rankings(connection),
        _carry_over(connection),
    ]
    if not connection.sql("from typology_correlations where r is not null limit 1").fetchall():
        blocks.append(
            "There are no correlations with typology. They need a model's weights (`hub`), and `words`, "
            "`sentences`, `pos`, `treebanks` or `facts` under `data`, in three or more languages; or right and wrong "
            "answers to the same questions in five or more."
        )
    unused = """
        select feature_set from typological_distances
        except select feature_set from typology_correlations where r is not null order by all
    """
    if own := [row["feature_set"] for row in rows(connection, unused) if row["feature_set"] not in FEATURE_SETS]:
        blocks.append(f"Your distances {few(own)} are correlated with nothing: too few of their pairs have results.")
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
    found = run_shown(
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
            n_exported_charts=2,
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
        run_shown(connection, query, ["model", "model_b"]),
        ["signal", "feature_set", "metric", "model_b"],
        lambda: {"": differences("Difference", ".2f", "+.2f", [tip("n_languages", "Languages", ",")])},
        dict.fromkeys(("value_a", "value_b", "difference", "low", "high"), 4),
    )


def _means_of_rows_and_columns(connection: DuckDBPyConnection) -> Figure:
    query = """
        select model, signal, scope, feature_set, layer, avg(r order by language) as r from typology_correlations
        where scope != 'matrix' and r is not null group by all order by all
    """
    names = _OBSERVED | _own_feature_sets(connection)
    mean = Quantity("r", "Mean raw r", ".2f")
    return Figure(
        "r-by-scope",
        "Mean row and column correlations, by layer",
        "Structure paper, Figures 14 to 21. Each line is the mean over the languages of the next figure's raw r. It is "
        "no test: sentence length and shared subwords give random weights such lines too.",
        run_shown(connection, query),
        ["model", "signal", "scope"],
        lambda: {"": layer_lines(named(alt.Chart(ROWS), "feature_set", names), [*names.values()], mean)},
        _DECIMALS,
        exported_by=("scope",),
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
        exported_by=("scope",),
        n_exported_charts=2,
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


def _carry_over(connection: DuckDBPyConnection) -> Table:
    names = _OBSERVED | _own_feature_sets(connection)
    source = run(connection, "from typology_correlations where signal = 'carry_over' and r is not null order by all")
    body = []
    for model, own in grouped(rows_of(source), "model").items():
        cells = {row["feature_set"]: _carry_over_cell(row) for row in own}
        body.append([model, *map(cells.get, names)])
    return Table(
        "r-of-carry-over",
        "Correlation of shared right answers with typological distance (partial r)",
        "Positive r means that nearer languages get the same questions right, beyond what accuracy and difficulty "
        "explain. The partial r also allows for a shared script and for how alike the prompts are spelled. A model's "
        "data sets are pooled, at the lowest threshold. q is not corrected for the number of models and features.",
        source,
        ["Model", *names.values()],
        body,
    )


def _carry_over_cell(row: Row) -> Cell:
    test = "not tested" if row["q_partial"] is None else q_text(row["q_partial"])
    details = [test, f"raw {signed(row['r'])}", f"{row['n_languages']} languages"]
    return Cell("–" if row["r_partial"] is None else signed(row["r_partial"]), "\n".join(details))
