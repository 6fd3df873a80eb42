"""The order of a migration, and its preview for a dry run."""

import atexit
import shutil
import tempfile
from pathlib import Path

from glottoscope.corpora.formats import FORMATS
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.migration.folders import record_folders
from glottoscope.planning.migration.journals import add_checksums, rekey_journals, share_journal
from glottoscope.planning.migration.pins import upgrade_pins
from glottoscope.planning.migration.results import (
    blank_stamp,
    is_without_budget,
    rewrite,
    stamp_of_any_format,
    upgraded_stamp,
)
from glottoscope.progress import progress
from glottoscope.workspace.checksums import is_sealed
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.results import Result
from glottoscope.workspace.store import peek_stamp

_FIRST_FORMAT_WITH = {"dbt": 2, "superseded": 3, "remembered": 4}
_CHANGED_FOLDERS = ("parquet", "superseded", "journals", "pins", "remembered")


def migrate(workspace: Workspace) -> None:
    if not workspace.needs_migration:
        return
    with workspace.working_on("migration") as scratch:
        if workspace.needs_migration:  # another run may have done it meanwhile
            _refuse_others_folders(workspace)
            # This comes first, so that an earlier Glottoscope never writes into a workspace that is half upgraded.
            workspace.mark(is_migrating=True)
            _upgrade_files(workspace.create(), scratch, is_preview=False)
            workspace.mark()


def preview(workspace: Workspace) -> Workspace:
    """Migrates a temporary folder of links to the workspace's files. A rename replaces the link, not its file."""
    _refuse_others_folders(workspace)
    root = Path(tempfile.mkdtemp(prefix="glottoscope-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    for name in _CHANGED_FOLDERS:
        for path in filter(Path.is_file, (workspace.root / name).glob("**/*")):
            _link(path, root / path.relative_to(workspace.root))
    for path in (workspace.warehouse, workspace.report, *workspace.root.glob("cache/*/*")):
        _link(path, root / path.relative_to(workspace.root))
    (root / "tmp").mkdir()
    _upgrade_files(stand_in := Workspace(root, is_writable=True), root / "tmp", is_preview=True)
    stand_in.mark()
    return Workspace(root, stands_in_for=workspace.root)


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.symlink_to(source)


def _refuse_others_folders(workspace: Workspace) -> None:
    for name, since in _FIRST_FORMAT_WITH.items():
        if (workspace.root / name).exists() and workspace.format_version < since:
            raise GlottoscopeError(
                f"{workspace.root / name} is not Glottoscope's, which now needs that name. Move or rename it."
            )


def _upgrade_files(workspace: Workspace, scratch: Path, is_preview: bool) -> None:
    root = workspace.root
    for journal in sorted(root.glob("journals/*/*.jsonl")):
        add_checksums(journal)
    paths = [*root.glob("parquet/*/model=*/data.parquet"), *root.glob("superseded/*/*.parquet")]
    # Only the stamps as they were say under which keys the replies were saved.
    rekey_journals(workspace, [path for path in paths if "generations" in path.relative_to(root).parts])
    paths = sorted([*paths, *filter(Path.exists, map(workspace.corpus, FORMATS))])
    with progress("Upgrading the workspace", len(paths), "files") as bar:
        for path in paths:
            _upgrade_file(path, workspace, scratch, is_preview)
            bar.update()
    upgrade_pins(workspace)
    record_folders(workspace)


def _upgrade_file(path: Path, workspace: Workspace, scratch: Path, is_preview: bool) -> None:
    old = peek_stamp(path)
    if old is None or (is_sealed(path) and upgraded_stamp(old, path) == old and not is_without_budget(old)):
        return
    if stamp_of_any_format(path) is None:
        # A damaged file stays for the run to name and replace, but without its secrets.
        if upgraded_stamp(old, path) != old:
            blank_stamp(path)
        return
    share_journal(Result(path, old), workspace)
    rewrite(Result(path, old), workspace, scratch, with_vectors=not is_preview)
