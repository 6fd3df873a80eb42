"""Structure paper, sections 3.1, 3.3 and 3.4: vectors, probes and trees, language by language."""

import json
import unicodedata

import altair as alt
import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.report import charts
from glottoscope.report.blocks import Chart, Figure, Section
from glottoscope.report.charts import ROWS, tip
from glottoscope.report.heatmaps import (
    MOST_LABELLED,
    Side,
    amount,
    around_zero,
    heatmap,
    language_pairs,
    share,
)
from glottoscope.report.queries import arrow, thinned
from glottoscope.trees.brackets import parse_tree

# Enough for 10 models of 31 layers with word vectors in 107 languages and sentence vectors in 39.
_MAX_PAIRS = 2_000_000
_MAX_CELLS = 100_000
_MAX_EXAMPLES = 8_000


def similarity_section(connection: DuckDBPyConnection) -> Section:
    source, note = thinned(connection, "from language_similarity where language_a < language_b", _MAX_PAIRS)
    figures = [_similarity(connection, source, unit, note) for unit in ("word", "sentence")]
    lines = []
    if any(figure.rows for figure in figures):
        lines += [
            f"There are no {unit} vectors. Add `{unit}s` under `data` in the study."
            for unit, figure in zip(("word", "sentence"), figures, strict=True)
            if not figure.rows
        ]
    return Section("similarity", "Similarity", [*lines, *figures], "similarity")


def _similarity(connection: DuckDBPyConnection, source: str, unit: str, note: str) -> Figure:
    query = f"select * exclude (unit) from {source} where unit = '{unit}'"
    found = arrow(connection, f"{query} order by model, layer, language_a, language_b")
    shades = [
        amount("cosine", "Cosine", ".3f"),
        around_zero("centered_cosine", "Centred cosine", ".2f"),
        share("retrieval", "Retrieval"),
    ]
    count = tip("n_items", f"{unit.capitalize()}s", ",")
    has_labels = len(found["language_a"].unique()) < MOST_LABELLED
    return Figure(
        f"{unit}-similarity",
        f"Similarity of translated {unit}s",
        "Structure paper, section 3.1. Languages are grouped by genus, and the cosines' colours are scaled "
        "to each layer. A few large dimensions push raw cosines towards 1, which centring removes. "
        f"Retrieval is the share of {unit}s whose translation is nearest in both directions.{note}",
        found,
        ["model", "layer"],
        {shade.title: language_pairs(found, shade, count) for shade in shades},
        {} if has_labels else {"cosine": 4, "centered_cosine": 3, "retrieval": 3},
    )


def probe_section(connection: DuckDBPyConnection) -> Section:
    query = """
        select model, layer, source_language, target_language, accuracy, majority_accuracy, n_test,
            accuracy - majority_accuracy as gain
        from probe_transfer
    """
    source, note = thinned(connection, query, _MAX_CELLS)
    found = arrow(connection, f"from {source} order by model, layer, source_language, target_language")
    y, x = (
        Side("source_language", "languages", "Trained on"),
        Side("target_language", "languages", "Tested on"),
    )
    shades = [
        share("accuracy", "Accuracy"),
        around_zero("gain", "Accuracy above the majority baseline", ".0%"),
    ]
    tips = [tip("majority_accuracy", "Majority baseline", ".1%"), tip("n_test", "Test words", ",")]
    figure = Figure(
        "probe-transfer",
        "Transfer of part-of-speech probes",
        "Structure paper, section 3.3. Languages are grouped by genus. The baseline always guesses the "
        f"commonest label of the training language.{note}",
        found,
        ["model", "layer"],
        {shade.title: heatmap(y, x, shade, len(found[x.column].unique()), tips) for shade in shades},
    )
    return Section("probes", "Probes", [figure], "probes")


def tree_section(connection: DuckDBPyConnection) -> Section:
    figures = [_tree_distances(connection), _bracket_f1(connection), _examples(connection)]
    return Section("trees", "Trees", [*figures], "trees")


def _tree_distances(connection: DuckDBPyConnection) -> Figure:
    query = "select * exclude (bracket_f1, left_branching_f1, right_branching_f1) from tree_distances"
    source, note = thinned(connection, query, _MAX_CELLS)
    found = arrow(connection, f"from {source} order by model, measure, layer, input_language, gold_language")
    y, x = Side("input_language", "languages", "Read in"), Side("gold_language", "languages", "Gold trees in")
    shades = [
        amount("distance", "Tree distance", ".1f"),
        around_zero("excess_distance", "Tree distance, less baseline", ".1f"),
        amount("normalized_distance", "Tree distance per node", ".2f"),
    ]
    tips = [tip("baseline_distance", "Random baseline", ".2f"), tip("n_sentences", "Sentences", ",")]
    return Figure(
        "tree-distances",
        "Edit distance from induced trees to gold trees",
        "Structure paper, section 3.4. Languages are grouped by genus. Raw distance largely follows sentence "
        f"length; less the baseline of random trees, a value below 0 is nearer than chance.{note}",
        found,
        ["model", "measure", "layer"],
        {shade.title: heatmap(y, x, shade, len(found[x.column].unique()), tips) for shade in shades},
    )


def _bracket_f1(connection: DuckDBPyConnection) -> Figure:
    names = {
        "bracket_f1": "Induced trees",
        "left_branching_f1": "Left-branching",
        "right_branching_f1": "Right-branching",
    }
    query = f"""
        select model, measure, name as language_name, layer, {", ".join(names)}
        from tree_distances join languages on input_language = language
        where input_language = gold_language and bracket_f1 is not null order by all
    """
    series = list(names.values())
    chart = (
        charts.named(alt.Chart(ROWS, width=640, height=280).transform_fold(list(names)), "key", names)
        .mark_line(strokeWidth=2, point=alt.OverlayMarkDef(size=25))
        .encode(
            x=charts.layer_axis(),
            y=alt.Y("value:Q", title="Bracket F1").axis(format="%", tickCount=6),
            color=charts.series_colour(series),
            tooltip=[tip("series", "Trees"), tip("layer", "Layer", "d"), tip("value", "F1", ".1%")],
        )
    )
    return Figure(
        "bracket-f1",
        "Agreement of induced trees with gold trees",
        "Unlabelled span F1 in one language, without punctuation, beside that of trees which always branch one way.",
        arrow(connection, query),
        ["model", "measure", "language_name"],
        {"": chart},
    )


def _examples(connection: DuckDBPyConnection) -> Figure:
    query = """
        select model, measure, name as language_name, layer, text, induced_tree, gold_tree
        from tree_examples join languages using (language)
    """
    source, note = thinned(connection, query, _MAX_EXAMPLES)
    found = arrow(connection, f"from {source} order by model, measure, language_name, layer")
    for column in ("induced_tree", "gold_tree"):
        texts = found[column].to_pylist()
        parsed = {text: json.dumps(parse_tree(text), ensure_ascii=False, separators=(",", ":")) for text in set(texts)}
        found = found.drop_columns(column).append_column(column, pa.array(map(parsed.get, texts), pa.string()))
    directions = pa.array(map(_is_right_to_left, found["text"].to_pylist()), pa.bool_())
    return Figure(
        "tree-example",
        "An induced tree beside its gold tree",
        "Structure paper, section 3.4. The same short sentence in every language. Induced trees are "
        f"binary; a gold phrase is a word with its dependents.{note}",
        found.drop_columns("text").append_column("is_right_to_left", directions),
        ["model", "measure", "language_name", "layer"],
        {"": _tree_drawing()},
        draws_trees=True,
    )


def _is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _tree_drawing() -> Chart:
    """Draws the lines and words that trees.js places, in pixels."""
    base = alt.Chart(ROWS).encode(x=alt.X("x:Q", scale=None), y=alt.Y("y:Q", scale=None))
    lines = base.transform_filter("datum.part == 'line'").mark_rule(strokeWidth=1.5, strokeCap="square")
    words = base.transform_filter("datum.part == 'word'").mark_text(fontSize=15, baseline="top")
    names = base.transform_filter("datum.part == 'name'").mark_text(fontSize=13, fontWeight="bold", align="left")
    return alt.layer(
        lines.encode(x2="x2:Q", y2="y2:Q", color=charts.series_colour(["Induced", "Gold"]).legend(None)),
        words.encode(text="text:N"),
        names.encode(text="text:N"),
    ).properties(width=100, height=50)
