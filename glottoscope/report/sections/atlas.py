"""Each language beside English: what it costs, how well it is predicted, and how well it is aligned."""

import altair as alt
import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Chart, Figure, Result, Section, Table
from glottoscope.report.charts import bars
from glottoscope.report.charts.dots import Quantity, scatter
from glottoscope.report.charts.lines import layer_lines
from glottoscope.report.charts.look import ROWS, tip
from glottoscope.report.findings import BESIDE_ENGLISH, BEST_ALIGNED
from glottoscope.report.profile_figures import FIGURES, profile_cell, quantity
from glottoscope.report.queries import distinct, rows_of, run, run_shown, thinned
from glottoscope.report.wording import cell, script_title, two_decimals
from glottoscope.warehouse.rows import rows
from glottoscope.warehouse.wording import count

_N_SCRIPTS = 5
_OTHER = "Another script"
_MAX_CELLS = 100_000


def atlas_section(connection: DuckDBPyConnection) -> Section:
    blocks: list[Block] = [
        _medians(connection),
        _ranking(
            connection,
            "token-costs",
            "What each language costs in subwords",
            "The premium (Petrov et al. 2023) is undefined where the tokenizer lacks over 10% of the characters, "
            "since such text only looks cheap.",
            ["premium", "unknown_share"],
        ),
        _ranking(
            connection,
            "language-modeling",
            "How well the model predicts each language",
            "Compare languages by information parity (Tsvetkov and Kipnis 2024). A script that takes three bytes "
            "a letter looks better than it is by bits per byte.",
            ["information_parity", "bits_per_byte"],
        ),
        _ranking(
            connection,
            "alignment-by-language",
            "How well each language lines up with English",
            f"Kargaran et al. 2024.{_n_sentences(connection)}",
            ["mexa_max", "mexa_mean"],
        ),
        _alignment_by_layer(connection),
        _alignment_map(connection),
        profile_scatter(
            connection,
            "atlas-scatter",
            "One figure against another",
            "A point for each language but English. It is no test, as related languages are not independent.",
            [
                *(("premium", "mexa_max"), ("information_parity", "mexa_max")),
                *(("premium", "information_parity"), ("syntax_distance", "mexa_max")),
            ],
        ),
    ]
    return Section("atlas", "Beside English", blocks, ("tokenization", "modeling", "alignment"))


def _n_sentences(connection: DuckDBPyConnection) -> str:
    found = rows(connection, "select min(n_items) as n from english_alignment having n < 100")
    return "".join(
        f" Published figures are for 100 sentences. With {row['n']}, as here, the task is easier." for row in found
    )


def _medians(connection: DuckDBPyConnection) -> Table:
    best = f"select model, layer as best_layer from ({BEST_ALIGNED})"
    source = run(connection, f"from ({BESIDE_ENGLISH}) left join ({best}) using (model) order by model")
    names = ("premium", "information_parity", "mexa_max")
    body = [
        [
            *(row["model"], *(profile_cell(row, name) for name in names)),
            cell(row["best_layer"], count),
            (highest := cell(row["highest_premium"], two_decimals)) and highest._replace(detail=row["costliest"]),
            count(row["n_without_premium"]),
        ]
        for row in rows_of(source)
    ]
    columns = [
        "Model",
        *(FIGURES[name].heading for name in names),
        "Best layer overall",
        "Highest premium",
        "Languages with no premium",
    ]
    caption = (
        "Medians over the n languages other than English that have the figure. "
        "The best layer is the one with the highest mean alignment. Information parity also rises where a model gets "
        "worse at English, so compare models by their bits per byte."
    )
    return Table("atlas-table", "The median language", caption, source, columns, body)


def _with_scripts(connection: DuckDBPyConnection, columns: list[str], rule: str = "true") -> tuple[Result, list[str]]:
    """Returns the sentences' languages for each model with one of these figures. `series` names the common scripts."""
    known = " + ".join(f"count({name}) over (partition by model)" for name in columns)
    found = run_shown(
        connection,
        f"select model, language, name, script, {', '.join(columns)} from language_profile\n"
        f"where {rule} qualify {known} > 0 order by model, language",
    )
    query = f"""
        select script from ({found.query}) where script is not null
        group by script order by count(distinct language) desc, script limit {_N_SCRIPTS}
    """
    names = {row["script"]: script_title(row["script"]) for row in rows(connection, query)}
    series = [names.get(script, _OTHER) for script in found.table["script"].to_pylist()]
    table = found.table.append_column("series", pa.array(series, pa.string()))
    return found._replace(table=table), [*names.values(), *([_OTHER] if _OTHER in series else [])]


def _ranking(connection: DuckDBPyConnection, figure_id: str, title: str, caption: str, columns: list[str]) -> Figure:
    found, scripts = _with_scripts(connection, columns, "n_tokens is not null")

    def charts() -> dict[str, Chart]:
        return {
            FIGURES[name].title: bars.ranked(quantity(name), scripts, [tip("script", "Script")]) for name in columns
        }

    return Figure(figure_id, title, caption, found, ["model"], charts, exported_by=())


def profile_scatter(
    connection: DuckDBPyConnection, figure_id: str, title: str, caption: str, pairs: list[tuple[str, str]]
) -> Figure:
    """Returns a scatter plot of languages, which offers the `pairs` of an x and a y that some model has."""
    pairs = [
        (x, y)
        for x, y in pairs
        if connection.sql(f"from language_profile where {x} + {y} is not null and language != 'en' limit 1").fetchall()
    ]
    columns = list(dict.fromkeys(name for pair in pairs for name in pair)) or ["premium"]
    has_pair = " or ".join(f"{x} + {y} is not null" for x, y in pairs) or "false"
    found, scripts = _with_scripts(connection, columns, f"language != 'en' and ({has_pair})")

    def charts() -> dict[str, Chart]:
        return {
            f"{FIGURES[y].title}, against {FIGURES[x].title[0].lower()}{FIGURES[x].title[1:]}": scatter(
                quantity(x), quantity(y), scripts, [tip("name", "Language")]
            )
            for x, y in pairs
        }

    return Figure(figure_id, title, caption, found, ["model"], charts, exported_by=())


def _alignment_by_layer(connection: DuckDBPyConnection) -> Figure:
    query = """
        select model, layer, avg(mexa order by language) as mexa, count(mexa) as n_languages from english_alignment
        where language != 'en' and mexa is not null group by all order by all
    """
    found, mean = run_shown(connection, query), Quantity("mexa", "Mean alignment", ".1%")
    return Figure(
        "alignment-by-layer",
        "Alignment with English, by layer and model",
        "The mean over the languages other than English.",
        found,
        [],
        lambda: {"": layer_lines(alt.Chart(ROWS), distinct(found, "model"), mean, "model")},
        exported_by=(),
    )


def _alignment_map(connection: DuckDBPyConnection) -> Figure:
    query = "select model, layer, language, mexa from english_alignment where language != 'en' and mexa is not null"
    source, note = thinned(connection, query, _MAX_CELLS)
    found = run(connection, f"from {source} order by all")
    return Figure(
        "alignment-map",
        "Alignment with English, by layer and language",
        f"Languages are in the order of their best layer.{note}",
        found,
        ["model"],
        lambda: {"": bars.layers_by_language(Quantity("mexa", "Alignment", ".1%"))},
        {"mexa": 4},
        exported_by=(),
    )
