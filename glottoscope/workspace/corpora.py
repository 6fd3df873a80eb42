"""The study's data sets, read once, cut to its languages and limit, and kept as Parquet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from glottoscope import schemas
from glottoscope.corpora.distances import read_distances
from glottoscope.corpora.facts import read_facts
from glottoscope.corpora.parallel import read_sentences, read_words
from glottoscope.corpora.pos import read_pos
from glottoscope.corpora.questions import read_questions
from glottoscope.corpora.treebanks import read_treebanks
from glottoscope.corpora.wals import read_wals
from glottoscope.notes import Notes
from glottoscope.study import Study
from glottoscope.workspace.datasets import Source, locate
from glottoscope.workspace.digests import digest, table_digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import Stamp, read_parquet, read_stamp, write_parquet

# Raise this when a reader gives other rows for the same file. Models rerun only where rows do change.
READERS_VERSION = 2
ANSWER_READER_VERSION = 1  # the same for imported answers

SCHEMAS = {
    "words": schemas.PARALLEL_TEXTS,
    "sentences": schemas.PARALLEL_TEXTS,
    "pos": schemas.POS_ROWS,
    "treebanks": schemas.TREEBANKS,
    "questions": schemas.QUESTIONS,
    "facts": schemas.FACTS,
    "distances": schemas.DISTANCES,
    "wals": schemas.WALS,
}


@dataclass
class Corpus:
    """One key of the study's `data`. It is looked at once: make a new one to see a changed file."""

    key: str
    study: Study
    workspace: Workspace
    source: Source
    _inputs: dict[str, Any] | None = field(default=None, init=False)
    _digests: dict[tuple[str, ...], str] = field(default_factory=dict, init=False)
    _read: tuple[pa.Table, Notes] | None = field(default=None, init=False)

    @property
    def dataset(self) -> str:
        """Facts and questions share the switch tables, so their names must differ."""
        name, questions = self.source.name, self.study.data.questions
        taken = ("starter", questions and locate(self.study, "questions", questions).name)
        return f"{name}-facts" if self.key == "facts" and name in taken else name

    @property
    def inputs(self) -> dict[str, Any]:
        if self._inputs is None:
            self.source.fetch()
            self._inputs = {"code version": READERS_VERSION, "name": self.dataset}
            self._inputs["files"] = self.source.digests(self.workspace)
            if self.key not in ("wals", "distances"):
                self._inputs["languages"] = sorted(self.study.languages or ()) or None
                self._inputs["limit"] = getattr(self.study.limit, self.key)
        return self._inputs

    def stamp(self) -> Stamp | None:
        """The stored file's stamp, if that file is current."""
        stamp = read_stamp(self.workspace.corpus(self.key))
        return stamp if stamp and stamp.fingerprint == digest(self.inputs) else None

    def rows(self) -> pa.Table:
        return self._contents()[0]

    def rows_digest(self, columns: tuple[str, ...] = ()) -> str:
        """What models depend on: a file saved again with the same rows makes nothing stale."""
        if columns:
            if columns not in self._digests:
                self._digests[columns] = table_digest(self.rows().select(columns))
            return self._digests[columns]
        stamp = self.stamp()
        return (stamp.details if stamp else self._contents()[1].details)["rows_digest"]

    def materialize(self) -> Stamp:
        def tables() -> Iterator[pa.Table]:
            rows, found = self._contents()
            notes.left_out, notes.details = found.left_out, found.details
            yield rows

        notes = Notes()
        with self.workspace.working_on(self.key) as scratch:
            target = self.workspace.corpus(self.key)
            return self.stamp() or write_parquet(target, scratch, SCHEMAS[self.key], tables(), self.inputs, notes)

    def _contents(self) -> tuple[pa.Table, Notes]:
        if self._read is None:
            notes = Notes()
            if self.stamp():
                rows = read_parquet(self.workspace.corpus(self.key))
            else:
                rows = self._parse(notes)
                notes.details |= {"origin": self.source.origin, "credit": self.source.credit}
                notes.details["rows_digest"] = table_digest(rows)
            self._read = rows, notes
        return self._read

    def _parse(self, notes: Notes) -> pa.Table:
        self.source.fetch()
        path = self.source.paths[0]
        if self.key in ("wals", "distances"):
            return (read_wals if self.key == "wals" else read_distances)(path, notes)
        selection = (self.study.languages, getattr(self.study.limit, self.key), notes)
        if self.key in ("questions", "facts"):
            return (read_questions if self.key == "questions" else read_facts)(path, self.dataset, *selection)
        readers = {
            "words": read_words,
            "sentences": read_sentences,
            "pos": read_pos,
            "treebanks": read_treebanks,
        }
        return readers[self.key](path, *selection)


def study_corpora(study: Study, workspace: Workspace) -> dict[str, Corpus]:
    values = {key: getattr(study.data, key) for key in SCHEMAS}
    return {key: Corpus(key, study, workspace, locate(study, key, value)) for key, value in values.items() if value}
