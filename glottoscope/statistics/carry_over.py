"""The genus lift is taken apart here, into the excess of each pair of languages and the lift of each genus."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from glottoscope.statistics.bootstrap import interval, question_weights, ratio
from glottoscope.statistics.excess import LANGUAGES_FOR_A_PARABOLA, pair_excess, summed_excess
from glottoscope.statistics.grids import Grid, as_table
from glottoscope.statistics.spelling import shared_spelling
from glottoscope.statistics.switch import kept_grids

_TEXT, _FLOAT = pa.string(), pa.float64()
_EXCESS = pa.schema(
    dict.fromkeys(("model", "dataset", "language_a", "language_b"), _TEXT) | {"excess": _FLOAT, "n_trials": _FLOAT}
)
_PAIRS = pa.schema([*_EXCESS, ("same_script", _FLOAT), ("prompt_overlap", _FLOAT)])
_GENERA = pa.schema(
    dict.fromkeys(("model", "dataset", "genus"), _TEXT)
    | dict.fromkeys(("lift", "lift_low", "lift_high"), _FLOAT)
    | {"n_languages": pa.int64()}
)
_DECIMALS = 9


def carry_over(verdicts: pd.DataFrame, kept: pd.DataFrame, spelling: pd.DataFrame) -> pa.Table:
    """Returns both orders of each pair of languages that has trials. `kept` has one threshold."""
    tables = [_PAIRS.empty_table()]
    with_prompts = set(spelling.dropna(subset="overlap").groupby(["model", "dataset"]).groups)
    for key, grid in kept_grids(verdicts, kept):
        rows = _pairs(grid).assign(**key)
        overlap, scripts = shared_spelling(spelling, key["model"], key["dataset"], grid)
        pairs = np.triu_indices(len(overlap), 1)
        rows["excess"] = ratio(rows["excess"].to_numpy(), rows["n_trials"].to_numpy())
        rows["same_script"] = sum(scripts, np.zeros_like(overlap))[pairs]
        rows["prompt_overlap"] = overlap[pairs] if (key["model"], key["dataset"]) in with_prompts else np.nan
        rows = rows[rows["n_trials"] > 0].round(_DECIMALS)
        mirrored = rows.rename(columns={"language_a": "language_b", "language_b": "language_a"})
        tables += [as_table(rows, _PAIRS), as_table(mirrored, _PAIRS)]
    return pa.concat_tables(tables).sort_by([(name, "ascending") for name in _PAIRS.names[:4]])


def excess_by_pair(verdicts: pd.DataFrame, kept: pd.DataFrame) -> pa.Table:
    """Returns each pair of languages once, with its whole excess and its trials. `kept` has one threshold."""
    rows = (_pairs(grid).assign(**key).round({"excess": 7}) for key, grid in kept_grids(verdicts, kept))
    return pa.concat_tables([_EXCESS.empty_table(), *(as_table(own, _EXCESS) for own in rows)])


def _pairs(grid: Grid) -> pd.DataFrame:
    languages = np.unique(grid.languages)
    a, b = np.triu_indices(len(languages), 1)
    excess, trials = summed_excess(grid.outcomes["is_correct"], grid.languages)
    return pd.DataFrame({"language_a": languages[a], "language_b": languages[b], "excess": excess, "n_trials": trials})


def genus_lifts(verdicts: pd.DataFrame, kept: pd.DataFrame) -> pa.Table:
    """Returns a row for each genus that has two or more languages. `kept` has one threshold."""
    tables = [as_table(_lifts(grid).assign(**key), _GENERA) for key, grid in kept_grids(verdicts, kept)]
    return pa.concat_tables([_GENERA.empty_table(), *tables])


def _lifts(grid: Grid) -> pd.DataFrame:
    """Returns each genus's excess per trial, less that between all genera. It is NaN wherever `genus_lift` is."""
    genera = grid.genera[np.unique(grid.languages, return_index=True)[1]]
    names, sizes = np.unique(genera, return_counts=True)
    rows = pd.DataFrame({"genus": names[sizes > 1], "n_languages": sizes[sizes > 1]})
    a, b = np.triu_indices(len(genera), 1)
    is_within = (genera[a] == names[sizes > 1, None]) & (genera[a] == genera[b])
    groups = sparse.csr_array(np.vstack([is_within, genera[a] != genera[b]]), dtype=float)
    blocks = [
        (groups @ excess, groups @ trials)
        for excess, trials in pair_excess(grid.outcomes["is_correct"], grid.languages)
    ]
    if not blocks or len(genera) - sizes.max() < 2:
        return rows
    by_question, trials = np.hstack([own for own, _ in blocks]), sum(own for _, own in blocks)
    if np.square(by_question).sum() < 1e-9:  # the fit explains every verdict
        return rows
    n_questions = by_question.shape[1]
    per_trial = ratio(question_weights(n_questions) @ by_question.T, np.asarray(trials))
    lifts = per_trial[:, :-1] - per_trial[:, -1:]
    rows["lift"] = lifts[0]
    if len(genera) >= LANGUAGES_FOR_A_PARABOLA:
        rows["lift_low"], rows["lift_high"] = interval(lifts, n_questions)
    return rows.round(_DECIMALS)
