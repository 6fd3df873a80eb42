"""This finding says what clearly got better and worse in each series of checkpoints."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Finding
from glottoscope.report.language_scores import heading
from glottoscope.warehouse.training import trainings
from glottoscope.warehouse.wording import few

MOST_SERIES = 2  # that the finding spells out


def training_finding(connection: DuckDBPyConnection) -> Iterator[Finding]:
    if not (found := trainings(connection)):
        return
    text = " ".join(own.text for own in found[:MOST_SERIES])
    if rest := found[MOST_SERIES:]:
        text += f" The section Training also has {few([own.series for own in rest])}."
    view = {"training-curves.series": found[0].series}
    if change := found[0].first_change:
        view["training-curves.score"] = f"{heading(change['metric'])} on {change['dataset']}"
    yield Finding("Over training", text, "training-curves", view)
