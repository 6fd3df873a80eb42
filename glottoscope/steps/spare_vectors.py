"""With `keep_vectors: false`, vectors are deleted once all that reads them is made.

The partition stays as a file with its stamp and no rows, so that what was made from it stays current.
"""

from glottoscope.steps.declaration import Step
from glottoscope.steps.partitions import Partitions
from glottoscope.workspace.results import empty

SPARE = "only to delete its vectors"


def has_spare_vectors(partitions: Partitions, step: Step) -> bool:
    if not step.holds_vectors or partitions.inputs.study.keep_vectors:
        return False
    stamp = partitions.stamp(step)
    return bool(stamp and stamp.n_rows) and all(map(partitions.stamp, partitions.readers(step)))


def delete_spare_vectors(partitions: Partitions, step: Step) -> None:
    """Deletes the partition's vectors if they are spare, and those that the same weights gave for other data."""
    if not has_spare_vectors(partitions, step):
        return
    workspace = partitions.workspace
    # No other name for these weights may be putting its vectors together meanwhile.
    with workspace.working_on(partitions.recipe_lock(step)) as scratch:
        partitions.stored.look_again()
        for result in partitions.with_same_recipe(step) if has_spare_vectors(partitions, step) else ():
            if result.stamp.details.get("is_part"):
                result.path.unlink(missing_ok=True)
            elif result.path == partitions.path(step) or result.path.parent == workspace.superseded(step.name):
                empty(result, step.schema, scratch)
        partitions.stored.look_again()
