"""Which models do no better than guessing on a data set. The terminal and the report claim nothing about those."""

from duckdb import DuckDBPyConnection
from scipy.special import bdtrc

_ALPHA = 0.05
_SCORES = """
    select model, dataset, coalesce(is_untrained, false), round(value * n)::integer, n, guess, count(*) over ()
    from language_scores left join models using (model) where metric = 'accuracy' and guess is not null
"""


def guessers(connection: DuckDBPyConnection) -> set[tuple[str, str]]:
    """Returns each model and data set with choices where the model is untrained, or above `guess` in no language.

    Among 200 languages, a few intervals lie above `guess` by luck. So the test is the exact binomial one, with
    Bonferroni's correction for all the scores of the study that have a `guess`.
    """
    asked, informed = set(), set()
    for model, dataset, is_untrained, n_right, n, guess, n_tests in connection.sql(_SCORES).fetchall():
        asked.add((model, dataset))
        if not is_untrained and bdtrc(n_right - 1, n, guess) < _ALPHA / n_tests:
            informed.add((model, dataset))
    return asked - informed
