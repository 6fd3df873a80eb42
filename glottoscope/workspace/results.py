"""Every result that a workspace holds. One is found by its stamp, whichever model's name it was made under.

A current result lies at its model's documented path, as a plain file that survives any way of copying. One that a
newer result has replaced is moved to `superseded`, and back when it is wanted again.
"""

import logging
import uuid
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.layout import Workspace, move_into_place, share_file
from glottoscope.workspace.store import Stamp, open_parquet, peek_stamp, read_stamp, stamp_in, write_stamped

_DELETED = "n_rows_deleted"


class Result(NamedTuple):
    path: Path
    stamp: Stamp


def result_at(path: Path, workspace: Workspace) -> Result | None:
    """Returns None if the file is missing or damaged."""
    stamp = read_stamp(path, workspace)
    return Result(path, stamp) if stamp else None


def all_results(workspace: Workspace, asset: str) -> list[Result]:
    """Lists an asset's results, newest first, without those that a force has replaced. Some may be damaged."""
    paths = [*workspace.root.glob(f"parquet/{asset}/model=*/data.parquet"), *workspace.superseded(asset).glob("*")]
    found = [Result(path, stamp) for path in sorted(paths) if (stamp := peek_stamp(path))]
    replaced = {id_ for result in found for id_ in result.stamp.details.get("replaces", ())}
    kept = [result for result in found if not replaced or result.stamp.id not in replaced]
    return sorted(kept, key=lambda result: str(result.stamp.created_at), reverse=True)


def open_result(result: Result) -> pq.ParquetFile:
    """Opens that very file, or raises: its path may have been given to another since it was found."""
    file = open_parquet(result.path)
    if (now := stamp_in(file.metadata)) is None or now.id != result.stamp.id:
        file.close()
        raise GlottoscopeError(f"Another run replaced {result.path} while this one wanted it. Run again.")
    return file


def has_columns(result: Result, schema: pa.Schema) -> bool:
    with open_result(result) as file:
        return file.schema_arrow.names == schema.names


def empty(result: Result, schema: pa.Schema, scratch: Path) -> None:
    """Deletes the file's rows. It keeps its stamp's id, by which the results that were made from it know it."""
    if (old := result.stamp).n_rows:
        stamp = replace(old, n_rows=0, details=old.details | {_DELETED: old.n_rows}, kept_id=old.id)
        write_stamped(result.path, scratch, schema, [], lambda _: stamp)


def is_emptied(stamp: Stamp) -> bool:
    return _DELETED in stamp.details


def new_path(workspace: Workspace, asset: str) -> Path:
    return workspace.superseded(asset) / f"{uuid.uuid4().hex}.parquet"


def make_current(result: Result, workspace: Workspace, asset: str, model: str) -> bool:
    """Puts the result at the model's path, and sets aside what was there. Says False if another run has moved it."""
    target = workspace.partition(asset, model)
    with workspace.working_on(f"results-{asset}") as scratch:
        now = peek_stamp(result.path)
        if now is None or now.id != result.stamp.id:
            return False
        is_anothers = result.path.parent != workspace.superseded(asset)
        source = share_file(result.path, scratch / "shared.parquet") if is_anothers else result.path
        if target.exists():
            aside = new_path(workspace, asset)
            if read_stamp(target, workspace) is None:
                logging.getLogger(__name__).warning("%s was damaged. It is replaced, and kept as %s", target, aside)
            move_into_place(target, aside)
        move_into_place(source, target)
    return True


class StoredResults:
    """What has been read of a workspace's results. All models share it, so each footer is read once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.look_again()

    def look_again(self) -> None:
        """Forgets what was read from disk, so that the next question sees new results."""
        self.of = cache(partial(all_results, self._workspace))  # by asset
        self.checked = cache(partial(result_at, workspace=self._workspace))  # by path
        self.found: dict[tuple[str, str], Result | None] = {}  # by asset and model
