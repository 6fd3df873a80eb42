"""The part of a language's view that sets all models' scores side by side."""

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Cell, Row
from glottoscope.report.language_scores import (
    METRICS,
    difference_cell,
    heading,
    is_above_guess,
    outcome_cell,
    score_cell,
)
from glottoscope.report.queries import grouped, literal, rows
from glottoscope.report.templating import template
from glottoscope.report.wording import SHARES, percent

_KEYS = ("model", "dataset", "language", "metric")


def side_by_side(connection: DuckDBPyConnection) -> dict[str, str]:
    """Returns for each language the HTML of a table for each data set and metric, with a row for each model."""
    differences = grouped(rows(connection, "from language_differences"), *_KEYS)
    scores = rows(connection, "from language_scores left join (select model, is_untrained from models) using (model)")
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
            tables=[_table(*key, found) for key, found in grouped(own, "dataset", "metric").items()],
            query=f"from language_scores where language = {literal(language)}",
        )
        for language, own in sorted(grouped(scores, "language").items())
    }


def _table(dataset: str, metric: str, scores: list[Row]) -> Row:
    """Returns a table's title, columns and cells, without the columns that no model has."""
    baselines = {row["change"]["baseline"] for row in scores if row["change"]}
    cells = {
        row["model"]: {
            "Model": Cell(row["model"], "random weights" * bool(row["is_untrained"])),
            "Score": score_cell(row),
            "Above guessing?": _guess_cell(row),
            "Difference": row["change"] and difference_cell(row["change"]),
            "Is it clear?": outcome_cell(row["change"]) if row["change"] else "Baseline" * (row["model"] in baselines),
        }
        for row in scores
    }
    columns = [name for name in cells[scores[0]["model"]] if any(own[name] for own in cells.values())]
    return {"dataset": dataset, "heading": heading(metric), "columns": columns, "cells": cells}


def _guess_cell(row: Row) -> Cell | None:
    if row["guess"] is None:
        return None
    text = "No" if not is_above_guess(row) else "By luck" if row["is_untrained"] else "Yes"
    return Cell(text, f"guessing: {percent(row['guess'])}")
