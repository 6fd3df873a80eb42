"""Steps that run the model item by item, and so only on the items that no stored result has.

Each row carries a digest of what the model read. New items are saved language by language, as results of their own
(parts), so a killed pass loses one language. The partition is then put together from all results with the same recipe.
"""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from glottoscope.columns import Column, schema
from glottoscope.notes import Notes
from glottoscope.progress import progress
from glottoscope.study import Model
from glottoscope.workspace.checksums import is_intact
from glottoscope.workspace.declaration import Estimate, Step
from glottoscope.workspace.estimates import size_of, size_of_rows, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.results import Result, new_path
from glottoscope.workspace.reuse import DIGEST, Source, Wanted
from glottoscope.workspace.row_sets import in_chunks, look_up, split_by
from glottoscope.workspace.store import write_parquet
from glottoscope.workspace.task import Task

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

DIGEST_FIELD = schema(
    item_digest=Column(pa.int64(), "A digest of what the model read, by which the row is found and used again.")
).field(0)

Rows = Callable[[str], pa.Table]  # a corpus by its key


@dataclass(frozen=True)
class Growth:
    keys: tuple[str, ...]  # the columns that name an item, in the items and in the step's rows; `language` is one
    reads: tuple[str, ...]  # the items' columns that its rows depend on
    items: Callable[[Rows], pa.Table]
    # The items that the model can read, from a model without weights. Those with one value in a column ALIKE, if it
    # adds that, get exactly the same rows.
    usable: Callable[[Project, Model, "LoadedModel", pa.Table, Notes], pa.Table]
    load: Callable[[Task], "LoadedModel"]
    run: Callable[[Task, "LoadedModel", pa.Table], Iterable[pa.Table]]
    bytes_per_item: Callable[[Project, Model], int]
    row_groups_by: tuple[str, ...] = ()  # each row group has one value of these

    def digested(self, rows: Rows) -> pa.Table:
        items = self.items(rows)
        read = zip(*(items[name].to_pylist() for name in self.reads), strict=True)
        hashes = b"".join(hashlib.blake2b(json.dumps(own).encode(), digest_size=8).digest() for own in read)
        return items.append_column(DIGEST, pa.array(np.frombuffer(hashes, "<i8")))

    def with_digests(self, rows: pa.Table, items: pa.Table) -> pa.Table:
        """The step's rows, each with its item's digest, or null if it has no item."""
        return rows.append_column(DIGEST_FIELD, look_up(rows, items, self.keys, DIGEST, "left outer")[DIGEST])


def growing_step(name: str, description: str, rows: pa.Schema, growth: Growth, **declared: Any) -> Step:
    step = Step(
        name,
        description,
        rows.append(DIGEST_FIELD),
        lambda task: _grow(task, growth),
        settings=Project.weights,
        estimate=lambda project, model: _estimate(project, model, step, growth),
        growth=growth,
        **declared,
    )
    return step


def _wanted(project: Project, model: Model, step: Step, stored: list[Result], notes: Notes) -> Wanted:
    """Rows of two precisions are never mixed: with `dtype: auto`, a GPU's serve here only if they are complete."""
    from glottoscope.models.loading import actual_dtype, load_outline

    growth, checkpoint = step.growth, project.pin(model).checkpoint
    assert growth is not None
    items = growth.usable(project, model, load_outline(checkpoint), growth.digested(project.rows), notes)
    options = []
    for dtype in dict.fromkeys([actual_dtype(checkpoint.dtype), *(own.stamp.details.get("dtype") for own in stored)]):
        options.append(wanted := Wanted(items, growth.keys))
        for result in stored:
            is_useful = wanted.waiting and result.stamp.details.get("dtype") == dtype
            if is_useful and _is_sound(result, project):
                wanted.take_from(result)
        if not wanted.waiting:
            return wanted
    return options[0]


def _is_sound(result: Result, project: Project) -> bool:
    if is_intact(result.path, project.workspace, read_again=True):
        return True
    logging.getLogger(__name__).warning("%s is damaged, so none of its rows is used again", result.path)
    return False


def _stored(project: Project, model: Model, step: Step, is_forced: bool) -> list[Result]:
    """A forced run takes only the parts that a forced run left, and nothing else takes those."""
    found = project.with_same_recipe(step, model)
    return [own for own in found if own.stamp.details.get("is_forced_part", False) == is_forced]


def _grow(task: Task, growth: Growth) -> Iterator[pa.Table]:
    project, model, step = task.project, task.model, task.step
    wanted = _wanted(project, model, step, _stored(project, model, step, task.is_forced), task.notes)
    task.notes.details["n_items_used_again"] = sum(len(source.taken) for source in wanted.sources)
    if wanted.waiting:
        # The device is given back before the partition is put together.
        with ExitStack() as held:
            _run_missing(replace(task, held=held), growth, wanted)
    elif wanted.sources:
        details = wanted.sources[0].result.stamp.details
        task.notes.details |= {name: details[name] for name in ("device", "dtype") if name in details}
    task.held.push(partial(_remove_used_parts, wanted.sources))
    for rows in in_chunks(wanted.rows()):
        yield from split_by(rows, growth.row_groups_by)


def _run_missing(task: Task, growth: Growth, wanted: Wanted) -> None:
    project, step, missing = task.project, task.step, wanted.missing()
    network, recipe = growth.load(task), project.recipe(step, task.model)
    notes = Notes(details=network.describe() | {"is_part": True, "is_forced_part": task.is_forced})
    with progress(step.name, len(missing), "items") as bar:
        for items in split_by(missing, ("language",)):
            tables = (growth.with_digests(rows, items) for rows in in_chunks(growth.run(task, network, items)))
            path = new_path(project.workspace, step.name)
            wanted.take_from(Result(path, write_parquet(path, task.scratch, step.schema, tables, recipe, notes)))
            bar.update(len(items))
    assert not wanted.waiting, f"{step.name} gave no rows for {len(wanted.waiting)} items that it had called usable"


def _remove_used_parts(sources: list[Source], error: type[BaseException] | None, *_: object) -> None:
    for source in () if error else sources:
        if source.is_used_whole and source.result.stamp.details.get("is_part"):
            source.result.path.unlink(missing_ok=True)


def _estimate(project: Project, model: Model, step: Step, growth: Growth) -> Estimate:
    whole = left = size_of(project, model, *step.corpora)
    is_at_hand = not any(project.corpora[key].files.missing for key in step.corpora if key in project.corpora)
    if is_at_hand and (stored := _stored(project, model, step, model.name in project.forced)):
        left = size_of_rows(project, model, step.corpora[0], _wanted(project, model, step, stored, Notes()).missing())
    size = growth.bytes_per_item(project, model)
    downloads = weights_to_download(project, model) if left.items else {}
    return Estimate(left.tokens, 0, whole.items * size, left.items * size, downloads)
