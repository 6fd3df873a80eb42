"""Running a pass over the items that are missing, and saving its rows in parts, so that a kill loses little.

A pass gets all its items at once, so that it can fill its batches with texts of one length. A part ends after a batch,
once it has enough items or bytes. Neither depends on the clock or on earlier parts, so a resumed pass makes the same
batches and parts as an undisturbed one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.notes import Notes
from glottoscope.progress import progress
from glottoscope.row_sets import CHUNK_BYTES, distinct_rows, look_up, split_by
from glottoscope.steps.packing import packed
from glottoscope.steps.reuse import DIGEST
from glottoscope.workspace.results import Result
from glottoscope.workspace.store import write_parquet

_CPU_ITEMS, _GPU_ITEMS = 500, 4000  # in a part
_SMALL_STUDY = 4000  # items; a CPU runs and saves them a language at a time

ByOutput = Mapping[Hashable, pa.Table]


class Missing:
    """The items for which one output needs rows, and the function that saves a part of those rows."""

    def __init__(self, items: pa.Table, keys: tuple[str, ...], save: Callable[[pa.Table], None]) -> None:
        self.items, self.keys, self._save = items, keys, save
        self._digests = dict(zip(self._names(items), items[DIGEST].to_pylist(), strict=True))

    def save(self, rows: pa.Table) -> None:
        """Saves the rows with their items' digests, and drops those of items that this output did not ask for."""
        held = distinct_rows(rows.select(self.keys))
        held = held.append_column(DIGEST, pa.array(map(self._digests.get, self._names(held)), pa.int64()))
        rows = rows.append_column(DIGEST, look_up(rows, held, self.keys, DIGEST, "left outer")[DIGEST])
        rows = rows.filter(rows[DIGEST].is_valid()) if rows[DIGEST].null_count else rows
        if len(rows):
            self._save(rows)

    def _names(self, items: pa.Table) -> Iterator[tuple[Any, ...]]:
        return zip(*(items[key].to_pylist() for key in self.keys), strict=True)


def run_in_parts(
    run: Callable[[ByOutput], Iterable[ByOutput]],
    missing: Mapping[Hashable, Missing],
    is_on_cpu: bool,
    n_in_study: int,
    label: str,
) -> None:
    """Runs a pass, and saves all its outputs' rows at the same moments. `n_in_study` counts the stored items too."""
    items = {output: own.items for output, own in missing.items()}
    shares = _by_language(items) if is_on_cpu and n_in_study <= _SMALL_STUDY else [items]
    waiting: dict[Hashable, list[pa.Table]] = defaultdict(list)

    def save() -> None:
        for output in list(waiting):
            missing[output].save(pa.concat_tables(waiting.pop(output)))

    with progress(label, max(map(len, items.values())), "items") as bar:
        for share in shares:
            n_items = n_bytes = 0
            for batch in run(share):
                for output, rows in batch.items():
                    waiting[output].append(rows)
                n_new = max(len(distinct_rows(rows.select(missing[own].keys))) for own, rows in batch.items())
                n_items, n_bytes = n_items + n_new, n_bytes + max(rows.nbytes for rows in batch.values())
                if n_items >= (_CPU_ITEMS if is_on_cpu else _GPU_ITEMS) or n_bytes >= CHUNK_BYTES:
                    save()
                    n_items = n_bytes = 0
                bar.update(n_new)
            save()


def _by_language(items: ByOutput) -> list[ByOutput]:
    shares: dict[str, dict[Hashable, pa.Table]] = defaultdict(dict)
    for output, own in items.items():
        for rows in split_by(own, ("language",)):
            shares[rows["language"][0].as_py()][output] = rows
    return [shares[language] for language in sorted(shares)]


def write_part(path: Path, scratch: Path, rows: pa.Table, recipe: dict[str, Any], notes: Notes) -> Result:
    """Writes the rows in row groups of a bounded size, since each is later read back whole."""
    rows = packed(rows)
    step = max(1, len(rows) * CHUNK_BYTES // rows.nbytes)
    groups = (rows.slice(start, step) for start in range(0, len(rows), step))
    return Result(path, write_parquet(path, scratch, rows.schema, groups, recipe, notes))
