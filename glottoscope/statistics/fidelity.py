"""Intervals on fidelity and accuracy."""

import numpy as np
import pandas as pd
import pyarrow as pa

from glottoscope.statistics.bootstrap import interval, resampled_ratio
from glottoscope.statistics.grids import as_table, grids, membership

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
}
_SCHEMA = pa.schema(
    dict.fromkeys(("model", "dataset", "level", "member"), pa.string())
    | {f"{figure}_{end}": pa.float64() for figure in FIGURES for end in ("low", "high")}
)


def fidelity_intervals(outcomes: pd.DataFrame) -> pa.Table:
    """One row per model, data set and level: the whole model, each genus, each language."""
    frames = []
    for (model, dataset), grid in grids(outcomes, FIGURES.values()).items():
        levels = {"model": np.full(len(grid.codes), ""), "genus": grid.genera, "language": grid.languages}
        for level, labels in levels.items():
            members, sums = membership(labels)
            columns = {
                "model": model,
                "dataset": dataset,
                "level": level,
                "member": [str(m) or None for m in members],
            }
            bounds: dict[str, np.ndarray] = {}
            for figure, outcome in FIGURES.items():
                part, whole = sums @ (grid.outcomes[outcome] == 1), sums @ (grid.outcomes[outcome] >= 0)
                low, high = interval(resampled_ratio(part, whole), (whole > 0).sum(axis=1))
                bounds |= {f"{figure}_low": low, f"{figure}_high": high}
            frames.append(pd.DataFrame(columns | bounds))
    return as_table(pd.concat(frames) if frames else [], _SCHEMA)
