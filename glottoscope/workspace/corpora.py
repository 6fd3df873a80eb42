"""The study's data sets, read once, cut to its languages and limit, and kept as Parquet."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from glottoscope.corpora.formats import FORMATS, READERS_VERSION, Format, Reading
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study import Study
from glottoscope.workspace.datasets import DataFiles, locate
from glottoscope.workspace.digests import digest, table_digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import Stamp, read_parquet, read_stamp, write_parquet


@dataclass
class Corpus:
    """One key of the study's `data`. It is looked at once: make a new one to see a changed file."""

    key: str
    study: Study
    workspace: Workspace
    files: DataFiles
    _digests: dict[tuple[str, ...], str] = field(default_factory=dict, init=False)

    @property
    def format(self) -> Format:
        return FORMATS[self.key]

    @property
    def limit(self) -> int | None:
        return None if self.format.is_lookup else getattr(self.study.limit, self.key)

    @property
    def dataset(self) -> str:
        name, rival = self.files.name, self.format.shares_tables_with
        if rival is None:
            return name
        value = getattr(self.study.data, rival)
        return f"{name}-{self.key}" if name in ("starter", value and locate(self.study, rival, value).name) else name

    @cached_property
    def inputs(self) -> dict[str, Any]:
        inputs = {"code version": READERS_VERSION, "name": self.dataset, "files": self.files.digests(self.workspace)}
        selection = {"languages": sorted(self.study.languages or ()) or None, "limit": self.limit}
        return inputs if self.format.is_lookup else inputs | selection

    def stamp(self) -> Stamp | None:
        """The stored file's stamp, if that file is current."""
        stamp = read_stamp(self.workspace.corpus(self.key))
        return stamp if stamp and stamp.fingerprint == digest(self.inputs) else None

    def rows(self) -> pa.Table:
        return self._contents[0]

    def rows_digest(self, columns: tuple[str, ...] = ()) -> str:
        """What models depend on: a file saved again with the same rows makes nothing stale."""
        if columns not in self._digests:
            stamp = None if columns else self.stamp()
            rows = None if stamp else self.rows().select(columns or self.format.schema.names)
            self._digests[columns] = stamp.details["rows_digest"] if stamp else table_digest(rows)
        return self._digests[columns]

    def store(self) -> Stamp:
        """Keeps the rows as Parquet, so that the files are not parsed again."""

        def tables() -> Iterator[pa.Table]:
            rows, found = self._contents
            notes.left_out, notes.details = found.left_out, found.details | {"rows_digest": self.rows_digest()}
            yield rows

        notes = Notes()
        with self.workspace.working_on(self.key) as scratch:
            target = self.workspace.corpus(self.key)
            return self.stamp() or write_parquet(target, scratch, self.format.schema, tables(), self.inputs, notes)

    @cached_property
    def _contents(self) -> tuple[pa.Table, Notes]:
        """Always the rows that `inputs` stand for, though a sensor or another run can store newer ones at any time."""
        if stamp := self.stamp():
            rows = read_parquet(self.workspace.corpus(self.key))
            if self.stamp() == stamp:
                return rows, Notes(Counter(stamp.left_out), stamp.details)
        before = self.inputs["files"]
        notes = Notes(details={"origin": self.files.origin, "credit": self.files.credit})
        rows = self.format.read(Reading(self.files.paths[0], self.dataset, self.study.languages, self.limit, notes))
        if self.files.digests(self.workspace) != before:
            raise GlottoscopeError(f"{self.files.paths[0]} changed while the run was using it. Run again.")
        return rows, notes


def study_corpora(study: Study, workspace: Workspace) -> dict[str, Corpus]:
    values = {key: getattr(study.data, key) for key in FORMATS}
    return {key: Corpus(key, study, workspace, locate(study, key, value)) for key, value in values.items() if value}
