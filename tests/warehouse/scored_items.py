"""The tables of scores, made from planted items by the project's own SQL and tests."""

import numpy as np
import pandas as pd

from glottoscope.statistics.paired import paired_tests
from glottoscope.statistics.ratios import ratio_intervals
from glottoscope.study.requirements import METRICS
from glottoscope.warehouse.series import checkpoints
from tests.warehouse.rendered import build, store

N_BYTES = 100


def items(models, languages, parts, metric="bits_per_byte", dataset="texts"):
    """`parts` is shaped (models, languages, items), and holds verdicts, or bits per byte."""
    model, language, item = np.indices(parts.shape).reshape(3, -1)
    whole = 1 if METRICS[metric].is_share else N_BYTES
    codes = pd.Categorical.from_codes(language, languages)
    rows = {"model": pd.Categorical.from_codes(model, models), "language": codes, "prompt_code": codes, "item_id": item}
    rows |= {"part": parts.ravel().astype(float) * whole, "whole": whole, "is_share": METRICS[metric].is_share}
    return pd.DataFrame(rows | {"dataset": dataset, "metric": metric})


def run_tags(series, steps):
    return {f"{series}-{step}": {"series": series, "step": step} for step in steps}


def score(connection, found, tags, baselines=(), unfinished=(), has_intervals=True):
    """Builds the tables. `tags` has the study's models in order, and `unfinished` is of (model, data set, language)."""
    connection.register("found", found).execute("""
        create schema if not exists raw;
        create or replace table int_score_items as select * replace (
            model::text as model, language::text as language, prompt_code::text as prompt_code
        ) from found;
        create or replace table int_guesses (model text, dataset text, language text, metric text, guess double);
        create or replace table int_unfinished (
            model text, dataset text, language text, unfinished_share double, is_unfinished boolean
        );
        create or replace table raw.checkpoints (model text, series text, step double);
        create or replace table raw.baselines (model text, position int, baseline text, series text, step double);
    """).unregister("found")
    for row in unfinished:
        connection.execute("insert into int_unfinished values (?, ?, ?, 0.5, true)", row)
    store(connection, "raw.metrics", pd.DataFrame({"metric": name} | own._asdict() for name, own in METRICS.items()))
    if places := checkpoints(tags):
        store(connection, "raw.checkpoints", pd.DataFrame(places))
    models = [
        (model, at, dict(baselines).get(model), own.get("series"), own.get("step"))
        for at, (model, own) in enumerate(tags.items())
    ]
    connection.from_df(pd.DataFrame(models)).insert_into("raw.baselines")
    ratios = connection.table("int_score_items").filter(f"not is_share and {has_intervals}")
    store(connection, "int_ratio_intervals", ratio_intervals(ratios))
    build(connection, "checkpoints", "language_scores", "int_comparisons", "int_score_pairs")
    store(connection, "int_paired_tests", paired_tests(connection.table("int_score_pairs").df()))
    build(connection, "language_differences", "best_steps")
    return connection
