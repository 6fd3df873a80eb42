"""Ranked facts, which go beyond the papers."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Figure, Section
from glottoscope.report.charts.heatmaps import MODELS, Side, amount, heatmap, language_pairs, share
from glottoscope.report.charts.look import tip
from glottoscope.report.queries import distinct, run_shown


def facts_section(connection: DuckDBPyConnection) -> Section:
    return Section("facts", "Facts", [_accuracy(connection), _consistency(connection)], ("facts",))


def _accuracy(connection: DuckDBPyConnection) -> Figure:
    found = run_shown(connection, "from fact_accuracy order by all")
    language = Side("language", "languages", "Language", is_titled=False)
    tips = [tip("chance_accuracy", "By chance", ".1%"), tip("n_facts", "Facts", ",")]
    return Figure(
        "fact-accuracy",
        "Facts ranked right",
        "The share of facts whose gold answer the model ranks strictly first among the candidates.",
        found,
        ["dataset"],
        lambda: {"": heatmap(language, MODELS, share("accuracy", "Accuracy"), len(distinct(found, "model")), tips)},
        exported_by=(),
    )


def _consistency(connection: DuckDBPyConnection) -> Figure:
    found = run_shown(connection, "from fact_consistency where language_a < language_b order by all")
    return Figure(
        "fact-consistency",
        "Consistency of facts between languages",
        "RankC (Qi et al. 2023) for each pair of languages, which are grouped by genus.",
        found,
        ["model"],
        lambda: {
            "": language_pairs(
                len(distinct(found, "language_a")) + 1, amount("rankc", "RankC", ".2f"), tip("n_facts", "Facts", ",")
            )
        },
    )
