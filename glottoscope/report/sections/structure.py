"""These sections follow the structure paper's sections 3.3 and 3.4: probes and trees, language by language."""

import json
import unicodedata

import altair as alt
import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.corpora.brackets import parse_tree
from glottoscope.report.blocks import Chart, Figure, Section
from glottoscope.report.charts.dots import Quantity
from glottoscope.report.charts.heatmaps import Side, amount, around_zero, heatmap, share
from glottoscope.report.charts.lines import layer_lines
from glottoscope.report.charts.look import INK, ROWS, folded, series_colour, tip
from glottoscope.report.queries import distinct, run, run_shown, thinned

_MAX_CELLS = 100_000
_MAX_EXAMPLES = 8_000


def probe_section(connection: DuckDBPyConnection) -> Section:
    query = """
        select model, layer, source_language, target_language, accuracy, majority_accuracy, n_test,
            accuracy - majority_accuracy as gain
        from probe_transfer
    """
    source, note = thinned(connection, query, _MAX_CELLS)
    found = run(connection, f"from {source} order by model, layer, source_language, target_language")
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
        lambda: {shade.title: heatmap(y, x, shade, len(distinct(found, x.column)), tips) for shade in shades},
        exported_by=(),
    )
    return Section("probes", "Probes", [figure], ("probes",))


def tree_section(connection: DuckDBPyConnection) -> Section:
    figures = [_tree_distances(connection), _bracket_f1(connection), _examples(connection)]
    return Section("trees", "Trees", [*figures], ("trees",))


def _tree_distances(connection: DuckDBPyConnection) -> Figure:
    query = "select * exclude (bracket_f1, left_branching_f1, right_branching_f1) from tree_distances"
    source, note = thinned(connection, query, _MAX_CELLS)
    found = run(connection, f"from {source} order by model, measure, layer, input_language, gold_language")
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
        lambda: {shade.title: heatmap(y, x, shade, len(distinct(found, x.column)), tips) for shade in shades},
        exported_by=(),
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
    return Figure(
        "bracket-f1",
        "Agreement of induced trees with gold trees",
        "Unlabelled span F1 in one language, without punctuation, beside that of trees which always branch one way.",
        run_shown(connection, query),
        ["model", "measure", "language_name"],
        lambda: {"": layer_lines(folded(names), list(names.values()), Quantity("value", "Bracket F1", ".1%"))},
    )


def _examples(connection: DuckDBPyConnection) -> Figure:
    query = """
        select model, measure, name as language_name, layer, text, induced_tree, gold_tree
        from tree_examples join languages using (language)
    """
    source, note = thinned(connection, query, _MAX_EXAMPLES)
    result = run(connection, f"from {source} order by model, measure, language_name, layer")
    found = result.table
    for column in ("induced_tree", "gold_tree"):
        texts = found[column].to_pylist()
        parsed = {text: json.dumps(parse_tree(text), ensure_ascii=False, separators=(",", ":")) for text in set(texts)}
        found = found.drop_columns(column).append_column(column, pa.array(map(parsed.get, texts), pa.string()))
    directions = pa.array(map(_is_right_to_left, found["text"].to_pylist()), pa.bool_())
    return Figure(
        "tree-example",
        "An induced tree beside its gold tree",
        "Structure paper, Figure 1. The same short sentence in every language. Induced trees are "
        f"binary; a gold phrase is a word with its dependents.{note}",
        result._replace(table=found.drop_columns("text").append_column("is_right_to_left", directions)),
        ["model", "measure", "language_name", "layer"],
        lambda: {"": _tree_drawing()},
        exported_by=(),
        draws_trees=True,
    )


def _is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _tree_drawing() -> Chart:
    """Draws the lines and words that trees.js or `tree_rows` has placed, in pixels."""
    base = alt.Chart(ROWS).encode(x=alt.X("x:Q", scale=None), y=alt.Y("y:Q", scale=None))
    lines = base.transform_filter("datum.part == 'line'").mark_rule(strokeWidth=1.5, strokeCap="square")
    words = base.transform_filter("datum.part == 'word'").mark_text(fontSize=15, baseline="top", color=INK)
    names = base.transform_filter("datum.part == 'name'").mark_text(
        fontSize=13, fontWeight="bold", align="left", color=INK
    )
    return alt.layer(
        lines.encode(x2=alt.X2("x2:Q"), y2=alt.Y2("y2:Q"), color=series_colour(["Induced", "Gold"]).legend(None)),
        words.encode(text=alt.Text("text:N")),
        names.encode(text=alt.Text("text:N")),
    ).properties(width=100, height=50, usermeta={"isFixed": True})
