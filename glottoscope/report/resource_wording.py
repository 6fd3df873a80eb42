"""The report speaks of amounts of text, and of the scores that follow them, in these words."""

from duckdb import DuckDBPyConnection

from glottoscope.warehouse.rows import rows
from glottoscope.warehouse.wording import SHARES, difference_text

METRICS = {"accuracy": SHARES["accuracy"], "bits_per_byte": "Bits per byte"} | SHARES
# A language is far from the fitted line if its residual is over this many standard deviations of the residuals.
FAR = "abs(residual) > greatest(1.5 * stddev_pop(residual) over (partition by model, dataset, metric), 1e-6)"


def is_fineweb(connection: DuckDBPyConnection) -> bool:
    """Returns whether the amounts are FineWeb-2's documents, and not the study's own."""
    return bool(rows(connection, "from language_resources where source = 'fineweb2' limit 1"))


def metric_title(metric: str) -> str:
    return METRICS.get(metric, metric)


def change_in(metric: str, difference: float) -> str:
    """Writes a difference with its metric, as in "+4.9 points of accuracy" or "−0.120 bits per byte"."""
    return f"{difference_text(difference, metric)}{' points of' * (metric in SHARES)} {metric_title(metric).lower()}"
