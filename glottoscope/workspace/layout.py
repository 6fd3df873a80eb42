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

FORMAT_VERSION = 2
MARKER = "workspace.json"
_OWN_FOLDERS = ("parquet", "journals", "pins", "cache", "dbt", "dagster", "logs", "locks", "tmp")


@dataclass(frozen=True)
class Workspace:
    """Nothing stored here holds the workspace's own path, so it can be moved or copied."""

    root: Path
    is_writable: bool = False

    @classmethod
    def at(cls, folder: str | Path) -> "Workspace":
        """Writes nothing."""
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
        marker, text = self.root / MARKER, json.dumps({"format_version": FORMAT_VERSION}) + "\n"
        if self.draft.parent.exists() and _format_version(marker) == 1:
            raise GlottoscopeError(
                f"{self.draft.parent} is not Glottoscope's, which now keeps its dbt project there. Move or rename it."
            )
        # Format 1 needs no other migration: fingerprints tell which of its partitions still hold.
        if not marker.exists() or marker.read_text(encoding="utf-8") != text:
            write_text(marker, text)
        for name in _OWN_FOLDERS:
            (self.root / name).mkdir(exist_ok=True)
        return Workspace(self.root, is_writable=True)

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def draft(self) -> Path:
        """The last build with its working tables, beside the dbt project that made it. profiles.yml has its name."""
        return self.root / "dbt" / "draft.duckdb"

    def corpus(self, key: str) -> Path:
        return self.root / "parquet" / "corpora" / f"{key}.parquet"

    def partition(self, asset: str, model: str) -> Path:
        return self.root / "parquet" / asset / f"model={model}" / "data.parquet"

    def journal(self, asset: str, model: str) -> Path:
        return self.root / "journals" / f"model={model}" / f"{asset}.jsonl"

    def model_folders(self) -> dict[str, list[Path]]:
        """Everything that is stored for each model, whether or not it is still in the study."""
        found: dict[str, list[Path]] = {}
        for folder in sorted([*self.root.glob("parquet/*/model=*"), *self.root.glob("journals/model=*")]):
            found.setdefault(folder.name.removeprefix("model="), []).append(folder)
        return found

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
            f"{marker} is not Glottoscope's, or is damaged. Restore it, or choose another --workspace."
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


def write_text(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        draft.write_text(text, encoding="utf-8")
        move_into_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)
