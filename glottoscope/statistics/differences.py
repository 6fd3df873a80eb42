"""Paired differences between two models: the same codes, the same questions, the same resamples."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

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
_TEXTS = pa.list_(pa.string())
_LABELS = ("codes", "questions", "languages", "genera")
_PACKED = pa.schema(
    {"model": pa.string(), "dataset": pa.string()}
    | dict.fromkeys(_LABELS, _TEXTS)
    | {"outcomes": pa.map_(pa.string(), pa.binary()), "kept": pa.map_(pa.int32(), _TEXTS)}
)
Row = dict[str, Any]


class _Unpacked(NamedTuple):
    grid: Grid
    kept: dict[int, list[str]]  # the codes at each threshold, if the grid is of verdicts


def packed_grids(outcomes: pd.DataFrame, verdicts: pd.DataFrame, kept: pd.DataFrame) -> pa.Table:
    """Returns a row for each model's and data set's grid of outcomes, and another for its grid of verdicts."""
    codes, rows = kept_codes(kept), []
    columns = [column for column in FIGURES.values() if column != "is_correct"]
    for key, grid in (*grids(outcomes, columns).items(), *grids(verdicts, ["is_correct"]).items()):
        rows.append(
            {
                "model": key[0],
                "dataset": key[1],
                "outcomes": {name: own.tobytes() for name, own in grid.outcomes.items()},
            }
            | {name: getattr(grid, name).tolist() for name in _LABELS}
            | {
                "kept": {
                    at[2]: own.tolist() for at, own in codes.items() if at[:2] == key and "is_correct" in grid.outcomes
                }
            }
        )
    return pa.Table.from_pylist(rows, _PACKED)


def model_differences(packed: pa.Table, pairs: Collection[tuple[str, str]]) -> pa.Table:
    """Returns the differences of those pairs of models that share prompts of a data set, in both orders."""
    by_model: dict[str, dict[tuple[str, ...], _Unpacked]] = defaultdict(dict)
    for own in packed.to_pylist(maps_as_pydicts="strict"):
        by_model[own["model"]][own["dataset"], *own["outcomes"]] = _unpack(own)
    rows: list[Row] = []
    for model_a, model_b in map(sorted, pairs):
        for key in sorted(by_model[model_a].keys() & by_model[model_b].keys()):
            names = {"dataset": key[0], "model_a": model_a, "model_b": model_b}
            rows += [names | row for row in _differences(by_model[model_a][key], by_model[model_b][key])]
    rows += [mirrored(row) for row in rows]
    return as_table(rows, _SCHEMA)


def _unpack(row: Row) -> _Unpacked:
    codes, questions, languages, genera = (np.array(row[name], dtype=str) for name in _LABELS)
    outcomes = {name: np.frombuffer(own, np.int8).reshape(len(codes), -1) for name, own in row["outcomes"].items()}
    return _Unpacked(Grid(codes, questions, languages, genera, outcomes), row["kept"])


def _differences(first: _Unpacked, second: _Unpacked) -> Iterator[Row]:
    codes = np.intersect1d(first.grid.codes, second.grid.codes)
    questions = np.intersect1d(first.grid.questions, second.grid.questions)
    if not len(codes) or not len(questions):
        return
    a, b = first.grid.part(codes, questions), second.grid.part(codes, questions)
    for figure, column in FIGURES.items():
        if column in a.outcomes:
            yield from _share_difference(figure, a, b)
    for threshold in sorted(first.kept.keys() & second.kept.keys()):
        if len(shared := np.intersect1d(first.kept[threshold], second.kept[threshold])):
            yield from ({"threshold": threshold} | row for row in _switch_differences(a.part(shared), b.part(shared)))


def _share_difference(figure: str, a: Grid, b: Grid) -> Iterator[Row]:
    first, second = a.outcomes[FIGURES[figure]], b.outcomes[FIGURES[figure]]
    in_both = (first >= 0) & (second >= 0)
    if not in_both.any():
        return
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
