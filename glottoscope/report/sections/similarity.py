"""This section follows the structure paper's section 3.1: how close the vectors of translations are."""

from collections import Counter

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Chart, Figure, Result, Section
from glottoscope.report.charts import dendrograms
from glottoscope.report.charts.heatmaps import MOST_LABELLED, amount, around_zero, language_pairs, share
from glottoscope.report.charts.look import COLOURS, tip
from glottoscope.report.clustering import language_trees
from glottoscope.report.queries import distinct, run, thinned
from glottoscope.warehouse.rows import grouped, rows

_PAIRS = "from language_similarity where language_a < language_b"
# These limits allow three or four layers of 10 models in 200 languages. A tree takes less room than its pairs.
_MAX_PAIRS = 500_000
_MAX_TREE_PAIRS = 1_000_000
_MAX_RELATIVES = 100_000
# With more languages than this, the tree opens as a circle, and each genus gets a heatmap of its own.
_MANY = 60
_UNITS = ("sentence", "word")


def similarity_section(connection: DuckDBPyConnection) -> Section:
    source, note = thinned(connection, _PAIRS, _MAX_PAIRS)
    figures = {unit: _similarity(connection, source, unit, note) for unit in _UNITS}
    lacking = [unit for unit, figure in figures.items() if not figure.source.table]
    if len(lacking) == len(_UNITS):
        return Section("similarity", "Similarity", [], ("similarity",))
    blocks: list[Block] = [f"There are no {unit} vectors. Add `{unit}s` under `data` in the study." for unit in lacking]
    blocks += [_tree(connection), *figures.values()]
    if any(len(distinct(figure.source, "language_a")) >= _MANY for figure in figures.values()):
        blocks.append(_within_genus(connection))
    return Section("similarity", "Similarity", blocks, ("similarity",))


def _tree(connection: DuckDBPyConnection) -> Figure:
    source, note = thinned(connection, _PAIRS, _MAX_TREE_PAIRS)
    pairs = run(
        connection, f"select model, unit, layer, language_a, language_b, centered_cosine from {source} order by all"
    )
    genus_of = {row["language"]: row["genus"] for row in rows(connection, "select language, genus from languages")}
    nodes = Result(pairs.query, language_trees(pairs.table, genus_of))
    languages = distinct(nodes, "language")
    sizes = Counter(sorted(filter(None, map(genus_of.get, languages))))
    genera = [genus for genus, _ in sizes.most_common(len(COLOURS))]

    def charts() -> dict[str, Chart]:
        both = {"Tree": dendrograms.tree(genera, len(languages)), "Circle": dendrograms.circle(genera, len(languages))}
        return dict(reversed(both.items())) if len(languages) > _MANY else both

    return Figure(
        "language-tree",
        "The languages as the model groups them",
        "Languages are joined by the centred cosine of their translations, nearest first (average linkage). The "
        "largest genera have a colour. The tree is no test: shared subwords and scripts group languages even with "
        f"random weights, and so does being little known to the model.{note}",
        nodes,
        ["model", "unit", "layer"],
        charts,
        dict.fromkeys(("place", "parent_place"), 4),
        exported_by=("unit",),
    )


def _heatmaps(n_languages: int, items: str) -> dict[str, Chart]:
    shades = [
        amount("cosine", "Cosine", ".3f"),
        around_zero("centered_cosine", "Centred cosine", ".2f"),
        share("retrieval", "Retrieval"),
    ]
    return {shade.title: language_pairs(n_languages, shade, tip("n_items", items, ",")) for shade in shades}


def _similarity(connection: DuckDBPyConnection, source: str, unit: str, note: str) -> Figure:
    query = f"select * exclude (unit) from {source} where unit = '{unit}'"
    found = run(connection, f"{query} order by model, layer, language_a, language_b")
    n_languages = len(distinct(found, "language_a")) + 1
    return Figure(
        f"{unit}-similarity",
        f"Similarity of translated {unit}s",
        "Structure paper, section 3.1. Languages are grouped by family and genus, and the cosines' colours are "
        f"scaled to each layer. A few large dimensions push raw cosines towards 1, which centring removes.{note}",
        found,
        ["model", "layer"],
        lambda: _heatmaps(n_languages, f"{unit.capitalize()}s"),
        {} if n_languages <= MOST_LABELLED else {"cosine": 4, "centered_cosine": 3, "retrieval": 3},
        exported_by=(),
    )


def _within_genus(connection: DuckDBPyConnection) -> Figure:
    query = """
        select pairs.*, a.genus from language_similarity as pairs
        join languages as a on language_a = a.language join languages as b on language_b = b.language
        where language_a < language_b and a.genus = b.genus
    """
    source, note = thinned(connection, query, _MAX_RELATIVES)
    found = run(connection, f"from {source} order by model, unit, genus, layer, language_a, language_b")
    members = grouped(rows(connection, f"select distinct genus, language_a from {source}"), "genus")
    return Figure(
        "genus-similarity",
        "Similarity within a genus",
        f"A part of the heatmap above, with room for each language's name.{note}",
        found,
        ["model", "unit", "genus", "layer"],
        lambda: _heatmaps(max(map(len, members.values())) + 1, "Items"),
    )
