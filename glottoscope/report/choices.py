"""What a selector offers, and what it starts at. templates/choices.js chooses in the same way."""

from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.report.wording import VALUES
from glottoscope.warehouse.rows import natural_order

# These selectors are set once, for the whole page.
PAGE_SELECTORS = ("model", "dataset")


class Choice(NamedTuple):
    value: Any
    label: str


def choices_of(name: str, values: list[Any]) -> list[Choice]:
    labels = VALUES.get(name, {})
    ranks = {value: rank for rank, value in enumerate(labels)}
    ordered = sorted(values, key=lambda value: (ranks.get(value, len(ranks)), natural_order(str(value))))
    return [Choice(value, "" if value is None else labels.get(value, str(value))) for value in ordered]


def offered(name: str, rows: pa.Table) -> list[Choice]:
    return choices_of(name, rows[name].unique().to_pylist())


def preferred(name: str, rows: pa.Table) -> Any:
    """Returns the value that a selector starts at. Without one, the page takes the middle layer or the first value."""
    if name.endswith("genus"):
        return max(pc.value_counts(rows[name]).to_pylist(), key=lambda found: found["counts"])["values"]
    return "English" if name == "language_name" else None


def first_choice(name: str, choices: list[Choice], wanted: Any) -> Choice:
    default = choices[len(choices) // 2 if name == "layer" else 0]
    return next((choice for choice in choices if wanted is not None and choice.value == wanted), default)
