"""Ranked facts, which go beyond the papers."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Figure, Section
from glottoscope.report.charts import tip
from glottoscope.report.heatmaps import MODELS, Side, amount, heatmap, language_pairs, share
from glottoscope.report.queries import arrow


def facts_section(connection: DuckDBPyConnection) -> Section:
    return Section("facts", "Facts", [_accuracy(connection), _consistency(connection)], "facts")


def _accuracy(connection: DuckDBPyConnection) -> Figure:
    found = arrow(connection, "from fact_accuracy order by all")
    language = Side("language", "languages", "Language", is_titled=False)
    tips = [tip("chance_accuracy", "By chance", ".1%"), tip("n_facts", "Facts", ",")]
    return Figure(
        "fact-accuracy",
        "Facts ranked right",
        "The share of facts whose gold answer the model ranks strictly first among the candidates.",
        found,
        ["dataset"],
        {"": heatmap(language, MODELS, share("accuracy", "Accuracy"), len(found["model"].unique()), tips)},
    )


def _consistency(connection: DuckDBPyConnection) -> Figure:
    found = arrow(connection, "from fact_consistency where language_a < language_b order by all")
    return Figure(
        "fact-consistency",
        "Consistency of facts between languages",
        "RankC (Qi et al. 2023) is 1 where two languages rank every fact's candidates alike, rightly or not.",
        found,
        ["model"],
        {"": language_pairs(found, amount("rankc", "RankC", ".2f"), tip("n_facts", "Facts", ","))},
    )
