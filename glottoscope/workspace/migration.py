"""Bringing a workspace of format 1 or 2 to format 3, in place.

Each file changes in one rename, and one that has changed is passed over, so a killed migration goes on where it was.
"""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from glottoscope.analyses import STEPS
from glottoscope.corpora.formats import FORMATS
from glottoscope.progress import progress
from glottoscope.workspace.checksums import is_sealed
from glottoscope.workspace.declaration import Step
from glottoscope.workspace.digests import digest, table_digest
from glottoscope.workspace.growth_declaration import DIGEST_FIELD
from glottoscope.workspace.layout import Workspace, move_into_place, share_file
from glottoscope.workspace.pin_files import read_pin, write_pin
from glottoscope.workspace.results import Result, result_at
from glottoscope.workspace.store import Stamp, open_parquet, read_parquet, read_stamp, write_stamped


def migrate(workspace: Workspace) -> None:
    if not workspace.is_migrating:
        return
    with workspace.working_on("migration") as scratch:
        if not workspace.is_migrating:
            return
        paths = sorted([*workspace.root.glob("parquet/*/model=*/data.parquet"), *map(workspace.corpus, FORMATS)])
        with progress("Upgrading the workspace", len(paths), "files") as bar:
            for path in paths:
                # A damaged file stays as it is, for the run to name and replace.
                if path.exists() and not is_sealed(path) and (result := result_at(path, workspace)):
                    _share_journal(result, workspace, scratch)
                    _rewrite(result, workspace, scratch)
                bar.update()
        for name in [path.stem for path in workspace.root.glob("pins/*.json")]:
            if (value := read_pin(workspace, name, default=...)) is not ...:
                write_pin(workspace, name, value)
        workspace.mark()


def _share_journal(result: Result, workspace: Workspace, scratch: Path) -> None:
    """Replies of local weights and of judges serve every name. A server's own stay with its name."""
    asset, name = result.path.parent.parent.name, result.path.parent.name.removeprefix("model=")
    inputs, saved = result.stamp.inputs, workspace.named_journal(asset, name)
    identity = inputs.get("judge") or (None if "name" in inputs else inputs.get("model"))
    if identity and saved.exists():
        shared = workspace.shared_journal(asset, name, digest(identity))
        if not shared.exists():
            move_into_place(share_file(saved, scratch / shared.name), shared)


def _rewrite(result: Result, workspace: Workspace, scratch: Path) -> None:
    """The same rows and stamp with checksums, and with the digests by which a growing step finds its rows again."""
    step = STEPS.get(result.path.parent.parent.name)
    with open_parquet(result.path) as file:
        schema = file.schema_arrow.remove_metadata()
        tables: Iterable[pa.Table] = map(file.read_row_group, range(file.num_row_groups))
        if step and (growth := step.growth):
            items = growth.digested(lambda key: _corpus_behind(result.stamp, step, key, workspace))
            schema, tables = schema.append(DIGEST_FIELD), (growth.with_digests(rows, items) for rows in tables)
        write_stamped(result.path, scratch, schema, tables, lambda _: result.stamp)


def _corpus_behind(stamp: Stamp, step: Step, key: str, workspace: Workspace) -> pa.Table:
    """With no rows if the stored corpus is no longer the one that the result was made from."""
    if read_stamp(workspace.corpus(key)):
        rows = read_parquet(workspace.corpus(key))
        if table_digest(rows.select(step.columns or rows.column_names)) == stamp.inputs.get(key):
            return rows
    return FORMATS[key].schema.empty_table()
