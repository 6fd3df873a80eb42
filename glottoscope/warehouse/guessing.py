"""Which models do no better than guessing on a data set. The terminal and the report claim nothing about those."""

import math
from collections import defaultdict

from duckdb import DuckDBPyConnection
from scipy.special import bdtrc

from glottoscope.warehouse.rows import Row, once

_ALPHA = 0.05
_SCORES = """
    select model, dataset, coalesce(is_untrained, false), round(value * n_items)::integer, n_items, guess,
        count(*) over ()
    from language_scores left join models using (model) where metric = 'accuracy' and guess is not null
"""


@once
def guessers(connection: DuckDBPyConnection) -> set[tuple[str, str]]:
    """Returns each model and data set with choices where the model is untrained, or above `guess` in no language.

    Among 200 languages, a few intervals lie above `guess` by luck. So each language gets an exact binomial test, and
    Simes's rule joins them: some k of the p-values must lie below k × 0.05 ÷ the study's number of such tests.
    """
    ratios: dict[tuple[str, str], list[float]] = defaultdict(list)
    for model, dataset, is_untrained, n_right, n, guess, n_tests in connection.sql(_SCORES).fetchall():
        ratios[model, dataset].append(math.inf if is_untrained else bdtrc(n_right - 1, n, guess) / (_ALPHA / n_tests))
    return {key for key, own in ratios.items() if not any(ratio < k for k, ratio in enumerate(sorted(own), 1))}


def rests_on_guessing(difference: Row, guessing: set[tuple[str, str]]) -> bool:
    """Tells whether a clear difference is one of accuracy in which the better of the two models only guesses."""
    better = difference["model" if difference["outcome"] == "better" else "baseline"]
    return "accuracy" in difference["metric"] and (better, difference["dataset"]) in guessing
