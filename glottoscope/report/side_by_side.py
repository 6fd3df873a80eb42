"""The part of a language's view that sets the models' scores side by side."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Cell
from glottoscope.report.language_scores import difference_cell, heading, is_above_guess, score_cell
from glottoscope.report.shown import of_shown
from glottoscope.report.templating import template
from glottoscope.warehouse.rows import Row, grouped, literal, rows
from glottoscope.warehouse.steering import STEERED
from glottoscope.warehouse.wording import METRICS, SHARES, percent

_KEYS = ("model", "dataset", "language", "metric")


def side_by_side(connection: DuckDBPyConnection) -> dict[str, str]:
    """Returns for each language the HTML of a table for each data set and metric, with a row for each model."""
    query = f"select *, model in {STEERED} as is_steered from language_differences"
    differences = grouped(rows(connection, of_shown(query)), *_KEYS)
    query = "from language_scores left join (select model, is_untrained from models) using (model)"
    scores = rows(connection, of_shown(query))
    ranks = {metric: rank for rank, metric in enumerate(METRICS)}
    scores.sort(
        key=lambda row: (
            row["metric"] not in SHARES,
            row["dataset"],
            ranks.get(row["metric"], len(ranks)),
            row["metric"],
        )
    )
    for row in scores:
        row["change"] = next(iter(differences.get(tuple(row[name] for name in _KEYS), [])), None)
    return {
        language: template("side_by_side.html").render(
            tables=[_table(found) for found in grouped(own, "dataset", "metric").values()],
            query=f"from language_scores where language = {literal(language)}",
        )
        for language, own in sorted(grouped(scores, "language").items())
    }


def _table(scores: list[Row]) -> Row:
    dataset, metric = scores[0]["dataset"], scores[0]["metric"]
    baselines = {row["change"]["baseline"] for row in scores if row["change"]}
    cells = {
        row["model"]: {
            "Model": Cell(row["model"], "random weights" * bool(row["is_untrained"])),
            "Score": _score(row),
            "Difference": difference_cell(row["change"]) if row["change"] else "Baseline" * (row["model"] in baselines),
        }
        for row in scores
    }
    columns = ["Model", "Score", *["Difference"] * bool(baselines)]
    return {"dataset": dataset, "heading": heading(metric), "columns": columns, "cells": cells}


def _score(row: Row) -> Cell | None:
    score = score_cell(row)
    if score is None or row["guess"] is None:
        return score
    verdict = "not clearly above" if not is_above_guess(row) else "by luck above" if row["is_untrained"] else "above"
    counts = score.detail.replace("\n", ", ")
    return Cell(score.text, f"{counts}\n{verdict} guessing ({percent(row['guess'])})")
