"""The switch scores get their intervals here, and the genus lift is set beside them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from glottoscope.statistics.bootstrap import question_weights, ratio, share_interval
from glottoscope.statistics.grids import Grid, as_table, grids, membership
from glottoscope.statistics.lift import Lift, genus_lift
from glottoscope.statistics.spelling import shared_spelling

SCORES = ("switch_in", "switch_out", "switch_in_with_self")
_LIFT = ("genus_lift", *(f"genus_lift_{name}" for name in Lift._fields[1:]))
_SCHEMA = pa.schema(
    {"model": pa.string(), "dataset": pa.string(), "threshold": pa.int32()}
    | {f"{score}{end}": pa.float64() for score in SCORES for end in ("", "_low", "_high")}
    | dict.fromkeys(_LIFT, pa.float64())
)


def kept_codes(kept: pd.DataFrame) -> dict[tuple[str, str, int], np.ndarray]:
    """Returns the sorted codes that are kept for each model, data set and threshold."""
    groups = kept.groupby(["model", "dataset", "threshold"])["prompt_code"]
    return {(model, dataset, int(n)): np.array(sorted(codes), dtype=str) for (model, dataset, n), codes in groups}


def kept_grids(verdicts: pd.DataFrame, kept: pd.DataFrame) -> Iterator[tuple[dict[str, Any], Grid]]:
    """Yields each model, data set and threshold of `kept`, with the verdicts of its codes."""
    by_model = grids(verdicts, ["is_correct"])
    for (model, dataset, threshold), codes in kept_codes(kept).items():
        yield {"model": model, "dataset": dataset, "threshold": threshold}, by_model[model, dataset].part(codes)


def switch_statistics(verdicts: pd.DataFrame, kept: pd.DataFrame, spelling: pd.DataFrame) -> pa.Table:
    """Returns a row for each model, data set and threshold. `spelling` is from `spelling_by_pair`."""
    rows = []
    for key, grid in kept_grids(verdicts, kept):
        estimates = resampled_scores(grid)
        low, high = share_interval(estimates, len(grid.questions))
        overlap, scripts = shared_spelling(spelling, key["model"], key["dataset"], grid)
        lift = genus_lift(grid.outcomes["is_correct"], grid.languages, grid.genera, [overlap, *scripts])
        row = key | dict(zip(_LIFT, lift, strict=True))
        for column, score in enumerate(SCORES):
            row |= {score: estimates[0, column], f"{score}_low": low[column], f"{score}_high": high[column]}
        rows.append(row)
    return as_table(rows, _SCHEMA)


def resampled_scores(grid: Grid) -> np.ndarray:
    """Returns `SCORES` in each resample, shaped (1 + resamples, 3), by the sums of switch_matrix.sql.

    The codes stay those that passed the threshold in the sample itself.
    """
    weights = question_weights(len(grid.questions)).T
    verdicts = grid.outcomes["is_correct"]
    _, by_language = membership(grid.languages)
    _, by_genus = membership(grid.genera[np.unique(grid.languages, return_index=True)[1]])
    own_right, own_scored = by_language @ (verdicts == 1), by_language @ (verdicts >= 0)
    right, scored = by_genus @ own_right, by_genus @ own_scored

    both, source = (right * right) @ weights, (right * scored) @ weights
    own_both, own_source = (by_genus @ (own_right * own) @ weights for own in (own_right, own_scored))
    within = np.stack([ratio(both - own_both, source - own_source), ratio(both, source)])
    inside, with_self = ratio(np.nansum(within, axis=1), np.isfinite(within).sum(axis=1))
    return np.stack([inside, _mean_between(right, scored, weights), with_self], axis=1)


def _mean_between(right: np.ndarray, scored: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Returns the mean of the cells between two genera in each resample. The counts are shaped (genera, questions).

    Targets that are scored on the same questions in as many codes have one denominator, so they are summed first.
    """
    _, alike = membership(pd.factorize(np.array([row.tobytes() for row in scored], object))[0])
    n_cells = (alike.sum(axis=1) - alike.T).ravel()  # for each source and group of targets, less the source itself
    targets = alike @ right - alike.T[:, :, None] * right[:, None]
    both, source = (
        (right[:, None] * own).reshape(len(n_cells), -1)[n_cells > 0] @ weights
        for own in (targets, scored[alike.argmax(axis=1)])
    )
    # Where the source has no right answer, `both` is 0 too.
    sums = np.divide(both, np.maximum(source, 1), dtype=np.float64).sum(axis=0)
    return ratio(sums, n_cells[n_cells > 0] @ (source > 0))
