"""The workspace folder: where things are, and who may write them."""

import json
import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from glottoscope.errors import GlottoscopeError

FORMAT_VERSION = 4
MARKER = "workspace.json"
_OWN_FOLDERS = ("parquet", "superseded", "journals", "pins", "cache", "dbt", "dagster", "logs", "locks", "tmp")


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
            if taken and not (self.root / MARKER).exists():  # another run may just have made both
                raise GlottoscopeError(
                    f"{self.root} is not a workspace, but already has {taken[0]}. Choose another --workspace."
                )
        if not (self.root / MARKER).exists():
            self.mark()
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
        return self.root / "dbt" / "draft.duckdb"

    def corpus(self, key: str) -> Path:
        return self.root / "parquet" / "corpora" / f"{key}.parquet"

    def partition(self, asset: str, model: str) -> Path:
        return self.root / "parquet" / asset / f"model={model}" / "data.parquet"

    def superseded(self, asset: str) -> Path:
        return self.root / "superseded" / asset

    def named_journal(self, asset: str, model: str) -> Path:
        """Returns the file for replies that serve only the model of that name."""
        return self.root / "journals" / f"model={model}" / f"{asset}.jsonl"

    def shared_journal(self, asset: str, model: str, identity: str) -> Path:
        """Each model writes its own file, and reads all those of the same weights or judge."""
        return self.root / "journals" / identity[:32] / f"{asset}.{model}.jsonl"

    def lock(self, name: str) -> FileLock:
        return FileLock(self.root / "locks" / f"{name}.lock")

    @contextmanager
    def working_on(self, name: str) -> Iterator[Path]:
        """Holds the lock of that name, and yields an empty scratch folder that goes with it."""
        lock, scratch = self.lock(name), self.root / "tmp" / name
        try:
            lock.acquire(timeout=2)
        except Timeout:
            logging.getLogger(__name__).warning("Waiting for another run, which is working on %s", name)
            lock.acquire()
        try:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(parents=True, exist_ok=True)
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            lock.release()

    def work_in_progress(self) -> list[str]:
        """Lists what other processes are `working_on`."""
        names = []
        for scratch in self.root.glob("tmp/*"):
            try:
                self.lock(scratch.name).acquire(timeout=0).lock.release()
            except Timeout:
                names.append(scratch.name)
        return names

    def sweep(self) -> None:
        """Removes what killed runs left in their scratch folders."""
        for scratch in (self.root / "tmp").iterdir():
            try:
                with self.lock(scratch.name).acquire(timeout=0):
                    shutil.rmtree(scratch, ignore_errors=True)
            except Timeout:
                continue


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
    """Readers see the old file or the new one, never a part, even after a power cut."""
    with finished.open("rb") as file:
        os.fsync(file.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    finished.replace(target)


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
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        draft.write_bytes(content)
        move_into_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)
