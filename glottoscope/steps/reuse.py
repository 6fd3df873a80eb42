"""Putting a step's rows together from the stored results that hold them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from glottoscope.row_sets import distinct_rows, in_chunks, look_up, split_by
from glottoscope.steps.packing import unpacked
from glottoscope.workspace.results import Result, open_result

DIGEST = "item_digest"
ALIKE = "alike"


class Source(NamedTuple):
    result: Result
    taken: pa.Table  # keys and digests as it has them, and in `item` the number of the item that gets those rows
    is_used_whole: bool


class Wanted:
    """Items, and which stored rows each will get. Items with one value of ALIKE, or else DIGEST, get the same."""

    def __init__(self, items: pa.Table, keys: tuple[str, ...]) -> None:
        self._items, self._columns = items, [*keys, DIGEST]
        self.sources: list[Source] = []
        self.waiting: dict[int | None, list[int]] = defaultdict(list)  # a group of alike items -> their numbers
        groups = items[ALIKE if ALIKE in items.column_names else DIGEST].to_pylist()
        self._group_of: dict[int, int] = dict(zip(items[DIGEST].to_pylist(), groups, strict=True))
        for number, group in enumerate(groups):
            self.waiting[group].append(number)

    def __len__(self) -> int:
        return len(self._items)

    def take_from(self, result: Result) -> None:
        with open_result(result) as file:
            if DIGEST not in file.schema_arrow.names or not result.stamp.n_rows:
                return
            batches = file.iter_batches(columns=self._columns)
            held = distinct_rows(pa.concat_tables(distinct_rows(pa.table(batch)) for batch in batches))
        groups = [self._group_of.get(own) for own in held[DIGEST].to_pylist()]
        if pairs := [(at, number) for at, group in enumerate(groups) for number in self.waiting.pop(group, ())]:
            places, numbers = np.array(pairs).T
            self.sources.append(Source(result, held.take(places).append_column("item", [numbers]), None not in groups))

    def missing(self) -> pa.Table:
        """Returns one item for each group that no result has."""
        return self._items.take(pa.array(sorted(numbers[0] for numbers in self.waiting.values()), pa.int64()))

    def row_groups(self, columns: tuple[str, ...]) -> Iterator[pa.Table]:
        """Yields the stored rows in tables of a bounded size, each with one value of these columns."""
        for rows in in_chunks(self._rows()):
            yield from split_by(rows, columns)

    def _rows(self) -> Iterator[pa.Table]:
        """Yields the stored rows under the keys of the items that get them, in an order that no kill changes."""
        keys = self._items.select(self._columns).combine_chunks()
        for source in sorted(self.sources, key=lambda source: source.taken["item"].to_numpy().min()):
            with open_result(source.result) as file:
                for stored in in_chunks(map(file.read_row_group, range(file.num_row_groups))):
                    pairs = look_up(stored, source.taken, self._columns, "item", "inner")
                    is_whole = np.array_equal(pairs["row"], np.arange(len(stored)))
                    rows = unpacked(stored if is_whole else stored.take(pairs["row"]))
                    items = keys.take(pairs["item"])
                    yield pa.table(
                        {name: (items if name in self._columns else rows)[name] for name in rows.column_names}
                    )
