"""Steps that run the model item by item, and so only on the items that no stored result has.

Each row carries a digest of what the model read. New items are saved as they are done, as results of their own
(see `parts.py`). The partition is then put together from all results with the same recipe.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import pyarrow as pa

from glottoscope.notes import Notes
from glottoscope.steps.declaration import Estimate, Step
from glottoscope.steps.estimates import Size, size_of, size_of_rows, weights_to_download
from glottoscope.steps.growth_declaration import Growth
from glottoscope.steps.inputs import NEEDS_WEIGHTS
from glottoscope.steps.partitions import STORED, Partitions
from glottoscope.steps.parts import Missing, run_in_parts, write_part
from glottoscope.steps.reuse import Source, Wanted
from glottoscope.steps.task import Task
from glottoscope.workspace.checksums import is_intact
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.results import Result, new_path


def _wanted(partitions: Partitions, step: Step, is_forced: bool, notes: Notes) -> Wanted:
    """Returns the step's items, with the stored rows that each can get.

    Rows of two precisions are never mixed: with `dtype: auto`, a GPU's rows serve on a CPU only if they are complete.
    """
    from glottoscope.models.loading import actual_dtype

    growth, checkpoint, stored = _growth(step), partitions.inputs.pin.checkpoint, _stored(partitions, step, is_forced)
    items = growth.usable(partitions.inputs, growth.digested(partitions.inputs.rows), notes)
    options = []
    for dtype in dict.fromkeys([actual_dtype(checkpoint.dtype), *(own.stamp.details.get("dtype") for own in stored)]):
        options.append(wanted := Wanted(items, growth.keys))
        for result in stored:
            is_useful = wanted.waiting and result.stamp.details.get("dtype") == dtype
            if is_useful and _is_sound(result, partitions.workspace):
                wanted.take_from(result)
        if not wanted.waiting:
            return wanted
    return min(options, key=lambda own: len(own.waiting)) if partitions.inputs.is_gone else options[0]


def _is_sound(result: Result, workspace: Workspace) -> bool:
    if is_intact(result.path, workspace, read_again=True):
        return True
    logging.getLogger(__name__).warning("%s is damaged, so none of its rows is used again", result.path)
    return False


def _stored(partitions: Partitions, step: Step, is_forced: bool) -> list[Result]:
    """Returns the results to take rows from. A forced run takes only forced parts, which no other run takes."""
    found = partitions.with_same_recipe(step)
    return [own for own in found if own.stamp.details.get("is_forced_part", False) == is_forced]


def _growth(step: Step) -> Growth:
    assert step.growth is not None
    return step.growth


def _due_in_its_pass(partitions: Partitions, step: Step, is_forced: bool) -> list[Step]:
    """Returns the step, and the others of its pass that have to be made."""
    shared = [own for own in partitions.steps if own.growth and own.growth.model_pass is _growth(step).model_pass]
    return [own for own in shared if own is step or is_forced or partitions.staleness(own) not in (None, STORED)]


def grow(partitions: Partitions, step: Step, task: Task) -> Iterator[pa.Table]:
    """Yields the step's rows, and runs the model only on the items that no stored result has."""
    wanted = _wanted(partitions, step, task.is_forced, task.notes)
    if wanted.waiting and not partitions.inputs.is_gone:
        # The device is given back before the partition is put together.
        with ExitStack() as held:
            _run_missing(partitions, step, replace(task, held=held), wanted)
    else:
        task.notes.leave_out(NEEDS_WEIGHTS, sum(map(len, wanted.waiting.values())))
        details = wanted.sources[0].result.stamp.details if wanted.sources else {}
        task.notes.details |= {name: details[name] for name in ("device", "dtype", "start_token") if name in details}
    task.held.push(partial(_remove_used_parts, wanted.sources))
    yield from wanted.row_groups(_growth(step).row_groups_by)


def _run_missing(partitions: Partitions, asked: Step, task: Task, wanted: Wanted) -> None:
    model_pass = _growth(asked).model_pass
    steps = {_growth(own).output: own for own in _due_in_its_pass(partitions, asked, task.is_forced)}
    missing = {
        output: items
        for output, step in steps.items()
        if (items := (wanted if step is asked else _wanted(partitions, step, task.is_forced, Notes())).missing())
    }
    network = model_pass.load(task, missing.keys())
    notes = Notes(details=network.describe() | {"is_part": True, "is_forced_part": task.is_forced})

    def save(step: Step, rows: pa.Table) -> None:
        path, rows = new_path(partitions.workspace, step.name), rows.select(step.schema.names).cast(step.schema)
        part = write_part(path, task.scratch, rows, partitions.recipe(step), notes)
        if step is asked:
            wanted.take_from(part)

    targets = {
        output: Missing(items, _growth(steps[output]).keys, partial(save, steps[output]))
        for output, items in missing.items()
    }
    run_in_parts(partial(model_pass.run, task, network), targets, network.is_on_cpu, len(wanted), asked.name)
    assert not wanted.waiting, f"{asked.name} gave no rows for {len(wanted.waiting)} items that it called usable"


def _remove_used_parts(sources: list[Source], error: type[BaseException] | None, *_: object) -> None:
    for source in () if error else sources:
        if source.is_used_whole and source.result.stamp.details.get("is_part"):
            source.result.path.unlink(missing_ok=True)


def estimate(partitions: Partitions, step: Step) -> Estimate:
    """Estimates what is left to do of any step, without the tokens that an earlier step of its pass reads anyway."""
    if step.growth is None:
        return step.estimate(partitions.inputs)
    due = _due_in_its_pass(partitions, step, partitions.inputs.is_forced)
    whole, left = _sizes(partitions, step)
    counted = max((_sizes(partitions, own)[1].tokens for own in due[: due.index(step)]), default=0)
    size, downloads = _growth(step).bytes_per_item(partitions.inputs), weights_to_download(partitions.inputs)
    return Estimate(
        max(0, left.tokens - counted), 0, whole.items * size, left.items * size, downloads if left.items else {}
    )


def _sizes(partitions: Partitions, step: Step) -> tuple[Size, Size]:
    """Returns the size of all the items, and that of those that are not stored."""
    inputs, is_forced = partitions.inputs, partitions.inputs.is_forced
    whole = size_of(inputs, *step.corpora, most=_growth(step).most_per_language)
    is_at_hand = not any(inputs.corpora[key].files.missing for key in step.corpora if key in inputs.corpora)
    if not is_at_hand or not _stored(partitions, step, is_forced):
        return whole, whole
    missing = _wanted(partitions, step, is_forced, Notes()).missing()
    return whole, size_of_rows(partitions.inputs, step.corpora[0], missing)
