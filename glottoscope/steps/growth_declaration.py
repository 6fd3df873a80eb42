"""What a step declares so that it can grow item by item. `growth.py` runs it."""

import hashlib
import json
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from glottoscope.columns import Column, schema
from glottoscope.notes import Notes
from glottoscope.row_sets import look_up
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.reuse import DIGEST
from glottoscope.steps.task import Task

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

DIGEST_FIELD = schema(
    item_digest=Column(pa.int64(), "A digest of what the model read, by which the row is found and used again.")
).field(0)

Rows = Callable[[str], pa.Table]  # a corpus by its key


@dataclass(frozen=True, eq=False)
class Pass:
    """One way of running the model. Whichever of its steps comes first saves the others' rows too."""

    load: Callable[[Task, Collection[Any]], "LoadedModel"]  # for the steps that ask for these outputs
    # `run` gets each output's items, which can be all of the study's, and yields each output's rows a batch at a time.
    # A table holds all the rows of its items, and may have items to spare.
    run: Callable[[Task, "LoadedModel", Mapping[Any, pa.Table]], Iterable[Mapping[Any, pa.Table]]]


def lone_pass(
    load: Callable[[Task], "LoadedModel"], run: Callable[[Task, "LoadedModel", pa.Table], Iterable[pa.Table]]
) -> Pass:
    """Returns a pass that serves one step, whose `run` turns that step's items into its rows."""
    return Pass(
        lambda task, _: load(task), lambda task, model, items: ({None: rows} for rows in run(task, model, items[None]))
    )


@dataclass(frozen=True)
class Growth:
    keys: tuple[str, ...]  # the columns that name an item, in the items and in the step's rows; `language` is one
    reads: tuple[str, ...]  # the items' columns that its rows depend on
    items: Callable[[Rows], pa.Table]
    # `usable` returns the items that the model can read, without loading its weights. It may add a column ALIKE: items
    # that share a value there get exactly the same rows.
    usable: Callable[[Inputs, pa.Table, Notes], pa.Table]
    model_pass: Pass
    bytes_per_item: Callable[[Inputs], int]
    output: Hashable = None  # what the step asks of a pass that it shares; no two of its steps ask the same
    row_groups_by: tuple[str, ...] = ()  # each row group has one value of these
    most_per_language: int | None = None  # if `usable` keeps no more

    def digested(self, rows: Rows) -> pa.Table:
        return with_item_digests(self.items(rows), self.reads)

    def with_digests(self, rows: pa.Table, items: pa.Table) -> pa.Table:
        """Returns the step's rows, each with its item's digest, or null if it has no item."""
        return rows.append_column(DIGEST_FIELD, look_up(rows, items, self.keys, DIGEST, "left outer")[DIGEST])


def with_item_digests(items: pa.Table, reads: tuple[str, ...]) -> pa.Table:
    read = zip(*(items[name].to_pylist() for name in reads), strict=True)
    hashes = b"".join(hashlib.blake2b(json.dumps(own).encode(), digest_size=8).digest() for own in read)
    return items.append_column(DIGEST, pa.array(np.frombuffer(hashes, "<i8")))
