"""The layout says where things are in the workspace folder, and who may write them."""

import errno
import filecmp
import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, Timeout

from glottoscope import locks
from glottoscope.errors import GlottoscopeError

FORMAT_VERSION = 4
MARKER = "workspace.json"
_OWN_FOLDERS = (
    "parquet",
    "superseded",
    "journals",
    "pins",
    "remembered",
    "cache",
    "dbt",
    "dagster",
    "logs",
    "locks",
    "tmp",
)


@dataclass(frozen=True)
class Workspace:
    """Nothing stored here holds the workspace's own path, so it can be moved or copied."""

    root: Path
    is_writable: bool = False
    stands_in_for: Path | None = None  # the real workspace, if this one only previews its migration

    @classmethod
    def at(cls, folder: str | Path) -> "Workspace":
        """Opens the folder for reading, and writes nothing."""
        workspace = cls(Path(folder).expanduser().absolute())
        marker = workspace.root / MARKER
        if workspace.root.is_file():
            raise GlottoscopeError(f"{workspace.root} is a file. A workspace is the folder around warehouse.duckdb.")
        if marker.exists():
            refuse_newer(_format_version(marker), workspace.root)
        return workspace

    def create(self) -> "Workspace":
        """Makes the folders that are missing, and returns the workspace ready for writing."""
        if not (self.root / MARKER).exists():
            # Glottoscope empties or replaces these, so it must not adopt someone else's.
            taken = [
                name for name in (*_OWN_FOLDERS, self.warehouse.name, self.report.name) if (self.root / name).exists()
            ]
            if not taken:
                self.mark()
            # Another run may just have made both. The folder is listed, as NFS remembers that a name was absent.
            elif self.root / MARKER not in self.root.iterdir():
                raise GlottoscopeError(
                    f"{self.root} is not a workspace, but already has {taken[0]}. Choose another --workspace."
                )
        if self.format_version == FORMAT_VERSION:  # otherwise the migration first checks that the names are free
            for name in _OWN_FOLDERS:
                (self.root / name).mkdir(exist_ok=True)
        return Workspace(self.root, is_writable=True)

    def mark(self, is_migrating: bool = False) -> None:
        state = {"format_version": FORMAT_VERSION} | ({"is_migrating": True} if is_migrating else {})
        write_text(self.root / MARKER, json.dumps(state) + "\n")

    @property
    def format_version(self) -> int:
        return _format_version(self.root / MARKER)

    @property
    def needs_migration(self) -> bool:
        marker = self.root / MARKER
        return marker.exists() and (self.format_version < FORMAT_VERSION or b"is_migrating" in marker.read_bytes())

    def free_bytes(self) -> int:
        root = self.stands_in_for or self.root
        return shutil.disk_usage(next(folder for folder in (root, *root.parents) if folder.exists())).free

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def draft(self) -> Path:
        """The draft is the last build with its working tables, beside its dbt project. profiles.yml has its name."""
        return self.for_databases / "dbt" / "draft.duckdb"

    @property
    def has_locks(self) -> bool:
        return locks.has_locks(self.root)

    @property
    def for_databases(self) -> Path:
        """The folder in which DuckDB and SQLite open files. They need locks, so without those it is on a local disk."""
        if self.has_locks:
            return self.root
        place = hashlib.sha256(os.fsencode(self.root.resolve())).hexdigest()[:16]
        folder = Path(tempfile.gettempdir(), f"glottoscope-{os.getuid()}-{place}")
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid != os.getuid() or not locks.has_locks(folder):
            raise GlottoscopeError(
                f"{self.root} has no working file locks, and {folder} cannot stand in for it. "
                "Set TMPDIR to a folder of your own on a local disk."
            )
        return folder

    def warehouse_to_open(self) -> Path:
        """Returns the warehouse or, where DuckDB cannot open that, an up-to-date copy of it in `for_databases`."""
        copy = self.for_databases / self.warehouse.name
        if copy != self.warehouse and not (copy.exists() and filecmp.cmp(self.warehouse, copy)):
            _copy_into_place(self.warehouse, copy)
        return copy

    def corpus(self, key: str) -> Path:
        return self.root / "parquet" / "corpora" / f"{key}.parquet"

    def partition(self, asset: str, model: str) -> Path:
        return self.root / "parquet" / asset / f"model={model}" / "data.parquet"

    def superseded(self, asset: str) -> Path:
        return self.root / "superseded" / asset

    def remembered(self, kind: str) -> Path:
        """The folder of the `models`' records, of their small `files`, or of the earlier versions of the `data`."""
        return self.root / "remembered" / kind

    def named_journal(self, asset: str, model: str) -> Path:
        """Returns the file for replies that serve only the model of that name."""
        return self.root / "journals" / f"model={model}" / f"{asset}.jsonl"

    def shared_journal(self, asset: str, model: str, identity: str) -> Path:
        """Each model writes its own file, and reads all those of the same weights or judge."""
        return self.root / "journals" / identity[:32] / f"{asset}.{model}.jsonl"

    def lock(self, name: str) -> BaseFileLock:
        return locks.file_lock(self.lock_path(name))

    def lock_path(self, name: str) -> Path:
        return self.root / "locks" / f"{name}.lock"

    def holding(self, name: str) -> AbstractContextManager[None]:
        """Waits for the lock of that name, and holds it."""
        return locks.holding(self.lock_path(name), name)

    @contextmanager
    def working_on(self, name: str, with_databases: bool = False) -> Iterator[Path]:
        """Holds the lock of that name, and yields an empty scratch folder that goes with it."""
        folder = (self.for_databases if with_databases else self.root) / "tmp" / name
        # A run that lost its lease may still write for a moment, so it must not know the next holder's folder.
        scratch = folder if self.has_locks else folder / uuid.uuid4().hex
        with self.holding(name):
            try:
                shutil.rmtree(folder, ignore_errors=True)
                scratch.mkdir(parents=True, exist_ok=True)
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                with suppress(OSError):
                    folder.rmdir()

    def work_in_progress(self) -> list[str]:
        """Lists what other processes are `working_on`."""
        return [own.name for own in self.root.glob("tmp/*") if locks.is_held(self.lock_path(own.name))]

    def sweep(self) -> None:
        """Removes what killed runs left in their scratch folders."""
        for scratch in (self.root / "tmp").iterdir():
            with suppress(Timeout), self.lock(scratch.name).acquire(timeout=0):
                shutil.rmtree(scratch, ignore_errors=True)


def _format_version(marker: Path) -> int:
    try:
        return int(json.loads(marker.read_text(encoding="utf-8"))["format_version"])
    except (ValueError, KeyError, TypeError):
        raise GlottoscopeError(
            f"{marker} is not Glottoscope's, or is damaged. If this is a workspace, make that file's text "
            f'{{"format_version": {FORMAT_VERSION}, "is_migrating": true}}. If not, choose another --workspace.'
        ) from None


def refuse_newer(version: int, place: Path) -> None:
    if version > FORMAT_VERSION:
        raise GlottoscopeError(
            f"{place} has format version {version}, and this Glottoscope reads up to {FORMAT_VERSION}. "
            "Nothing was changed. Upgrade Glottoscope, or choose another --workspace."
        )


def move_into_place(finished: Path, target: Path) -> None:
    """Moves the file so that readers see the old one or the new one, never a part, even after a power cut."""
    with finished.open("rb") as file:
        os.fsync(file.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        finished.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy_into_place(finished, target)
        finished.unlink()


def _copy_into_place(source: Path, target: Path) -> None:
    with _drafting(target) as draft:
        shutil.copy2(source, draft)


def share_file(source: Path, target: Path) -> Path:
    """Gives the file a second name, or copies it where the file system has no hard links."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copy(source, target)
    return target


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_bytes(target: Path, content: bytes) -> None:
    with _drafting(target) as draft:
        draft.write_bytes(content)


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    """Yields a path beside the target. The file that is written there then takes the target's place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        yield draft
        move_into_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)
