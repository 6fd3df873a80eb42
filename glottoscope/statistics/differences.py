"""Paired differences between two models: the same codes, the same questions, the same resamples."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from glottoscope.statistics.bootstrap import resampled_ratio, share_interval
from glottoscope.statistics.grids import Grid, as_table, grids
from glottoscope.statistics.switch import SCORES, kept_codes, resampled_scores

# Each figure is the share of true in this column of int_outcomes.
FIGURES = {
    "language_fidelity": "is_same_language",
    "genus_fidelity": "is_same_genus",
    "genus_fidelity_all": "is_same_genus_unchecked",
    "family_fidelity": "is_same_family",
    "accuracy": "is_correct",
    "script_fidelity": "is_same_script",
    "line_pass_rate": "is_line_pass",
    "word_pass_rate": "is_word_pass",
    "accuracy_all": "is_correct_of_all",
    "faithful_accuracy": "is_faithfully_correct",
}
_SCHEMA = pa.schema(
    dict.fromkeys(("dataset", "model_a", "model_b", "metric"), pa.string())
    | {"threshold": pa.int32()}
    | dict.fromkeys(("value_a", "value_b", "difference", "difference_low", "difference_high"), pa.float64())
    | {"n_codes": pa.int64(), "n_questions": pa.int64()}
)
Row = dict[str, Any]


def model_differences(outcomes: pd.DataFrame, verdicts: pd.DataFrame, kept: pd.DataFrame) -> pa.Table:
    """Returns the differences of each pair of models that share prompts of a data set, in both orders."""
    rows: list[Row] = []
    fidelities = [figure for figure in FIGURES if figure != "accuracy"]
    for key, a, b in _pairs(grids(outcomes, [FIGURES[figure] for figure in fidelities])):
        rows += [key | row for figure in fidelities for row in _share_difference(figure, a, b)]

    codes, thresholds = kept_codes(kept), sorted(set(kept["threshold"]))
    for key, a, b in _pairs(grids(verdicts, ["is_correct"])):
        rows += [key | row for row in _share_difference("accuracy", a, b)]
        for threshold in thresholds:
            own = [codes.get((key[side], key["dataset"], threshold), a.codes[:0]) for side in ("model_a", "model_b")]
            shared = np.intersect1d(own[0], own[1])
            if len(shared):
                rows += [
                    key | {"threshold": threshold} | row for row in _switch_differences(a.part(shared), b.part(shared))
                ]

    rows += [mirrored(row) for row in rows]
    return as_table(rows, _SCHEMA)


def _pairs(by_model: dict[tuple[str, str], Grid]) -> Iterator[tuple[Row, Grid, Grid]]:
    for ((model_a, dataset), a), ((model_b, other), b) in combinations(by_model.items(), 2):
        if dataset == other:
            codes, questions = np.intersect1d(a.codes, b.codes), np.intersect1d(a.questions, b.questions)
            if len(codes) and len(questions):
                key = {"dataset": dataset, "model_a": model_a, "model_b": model_b}
                yield key, a.part(codes, questions), b.part(codes, questions)


def _share_difference(figure: str, a: Grid, b: Grid) -> Iterator[Row]:
    first, second = a.outcomes[FIGURES[figure]], b.outcomes[FIGURES[figure]]
    in_both = (first >= 0) & (second >= 0)
    whole = in_both.sum(axis=0)
    part = np.stack([((values == 1) & in_both).sum(axis=0) for values in (first, second)])
    estimates = resampled_ratio(part, whole[None])
    yield from _row(figure, estimates[:, 0], estimates[:, 1], int(in_both.any(axis=1).sum()), int((whole > 0).sum()))


def _switch_differences(a: Grid, b: Grid) -> Iterator[Row]:
    first, second = resampled_scores(a), resampled_scores(b)
    for column, score in enumerate(SCORES):
        yield from _row(score, first[:, column], second[:, column], len(a.codes), len(a.questions))


def _row(metric: str, first: np.ndarray, second: np.ndarray, n_codes: int, n_questions: int) -> Iterator[Row]:
    """Yields the row of one metric, unless it is undefined for either model."""
    difference = first - second
    if np.isfinite(difference[0]):
        (low,), (high,) = share_interval(difference[:, None], n_questions, lowest=-1)
        values = {"value_a": first[0], "value_b": second[0], "difference": difference[0]}
        counts = {"n_codes": n_codes, "n_questions": n_questions}
        yield {"metric": metric, "difference_low": low, "difference_high": high} | values | counts


def mirrored(row: Row) -> Row:
    return row | {
        "model_a": row["model_b"],
        "model_b": row["model_a"],
        "value_a": row["value_b"],
        "value_b": row["value_a"],
        "difference": 0 - row["difference"],
        "difference_low": 0 - row["difference_high"],
        "difference_high": 0 - row["difference_low"],
    }
