"""This finding says how far the amount of text explains which languages do well."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Finding
from glottoscope.report.resource_wording import METRICS, change_in, is_fineweb, metric_title
from glottoscope.warehouse.guessing import guessers
from glottoscope.warehouse.rows import Row, rows
from glottoscope.warehouse.wording import ALPHA, count, counted, difference_text, few

_TESTED = """
    from resource_effects
    where own_q is not null and model not in (select model from models where is_untrained) order by all
"""


def resource_finding(connection: DuckDBPyConnection) -> Iterator[Finding]:
    """Yields at most one finding. Its claims rest on q-values, which allow for every model, data set and metric."""
    guessing = guessers(connection)
    tested = [
        row
        for row in rows(connection, _TESTED)
        if (row["model"], row["dataset"]) not in guessing or "accuracy" not in row["metric"]
    ]
    if not tested:
        return
    # The example is the test of the main metric with the most languages, and not the one with the steepest slope.
    ranks = {metric: rank for rank, metric in enumerate(METRICS)}
    tested.sort(key=lambda row: (ranks.get(row["metric"], len(ranks)), -row["n_languages"]))
    clear = [row for row in tested if row["own_q"] < ALPHA]
    caveat = "These are associations"
    if is_fineweb(connection):
        caveat += ", and the text is counted in FineWeb-2, which only stands in for a model's training data"
    text = " ".join(filter(None, [_own_text(clear, len(tested)), _relatives(tested), f"{caveat}."]))
    shown = (clear or tested)[0]
    view = {"model": shown["model"], "dataset": shown["dataset"], "score-by-text.chart": metric_title(shown["metric"])}
    yield Finding("The amount of text", text, "score-by-text", view)


def _own_text(clear: list[Row], n_tests: int) -> str:
    if not clear:
        return f"There is no clear evidence that scores follow the amount of text ({counted(n_tests, 'test')})."
    row = clear[0]
    ends = " to ".join(difference_text(row[f"own_slope_{end}"], row["metric"]) for end in ("low", "high"))
    text = (
        f"For {_test(row)}, ten times the text in a language goes with {change_in(row['metric'], row['own_slope'])} "
        f"(95% interval {ends}). That explains {row['r2_own']:.0%} of the variance among "
        f"{count(row['n_languages'])} languages."
    )
    if n_tests > 1:
        n_better = sum((own["own_slope"] < 0) == (own["metric"] == "bits_per_byte") for own in clear)
        worse = f", and with a worse one in {len(clear) - n_better}" * (n_better < len(clear))
        text += f" More text clearly goes with a better score in {n_better} of {n_tests} tests{worse}."
    return text


def _relatives(tested: list[Row]) -> str:
    tested = [row for row in tested if row["has_relatives_effect"] is not None]
    found = [row for row in tested if row["has_relatives_effect"]]
    if not found:
        tests = counted(len(tested), "test")
        return f"There is no clear evidence that the text of related languages matters ({tests})." if tested else ""
    cases = [f"{change_in(row['metric'], row['relatives_slope'])} for {_test(row)}" for row in found]
    rest = len(tested) - len(found)
    return (
        f"The text of related languages matters: with a language's own held fixed, ten times the text in its genus "
        f"goes with {few(cases, 2)}."
    ) + f" That is not clear in the other {counted(rest, 'test')}." * bool(rest)


def _test(row: Row) -> str:
    return f"{row['model']} on {row['dataset']}"
