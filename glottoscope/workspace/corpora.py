"""The study's data sets, read once, cut to its languages and limit, and kept as Parquet."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from glottoscope.corpora.formats import FORMATS, READERS_VERSION, Format, Reading
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study import Study
from glottoscope.text_files import within_limits
from glottoscope.workspace.datasets import DataFiles, locate
from glottoscope.workspace.digests import digest, table_digest
from glottoscope.workspace.layout import Workspace, write_bytes
from glottoscope.workspace.store import Stamp, read_parquet, read_stamp, write_parquet


class Earlier(NamedTuple):
    stamp: Stamp
    n_added: int  # the rows that the corpus has gained since


@dataclass
class Corpus:
    """A corpus is one key of the study's `data`. It is looked at once: make a new one to see a changed file."""

    key: str
    study: Study
    workspace: Workspace
    sources: tuple[DataFiles, ...]  # only `questions` and `ranked` can have several
    _digests: dict[tuple[str, ...], str] = field(default_factory=dict, init=False)
    _earlier: dict[tuple[str, tuple[str, ...]], Earlier | None] = field(default_factory=dict, init=False)

    @property
    def files(self) -> DataFiles:
        """Returns the source that a plan must know of: one that is still to be downloaded, or else the starter's."""
        return min(self.sources, key=lambda own: (not own.missing, own.origin != "starter"))

    @property
    def format(self) -> Format:
        return FORMATS[self.key]

    @property
    def limit(self) -> int | None:
        return None if self.format.is_lookup else getattr(self.study.limit, self.key)

    @property
    def dataset(self) -> str:
        return ", ".join(map(self._name, self.sources))

    def _name(self, files: DataFiles) -> str:
        name, keys = files.source.dataset or files.name, self.format.shares_tables_with
        if not keys:
            return name
        rivals = (locate(self.study, key, own, self.workspace) for key in keys for own in self.study.data.entries(key))
        return (
            f"{name}-{self.key}" if name in ("starter", *(own.source.dataset or own.name for own in rivals)) else name
        )

    def _file_digests(self) -> dict[str, str]:
        digests = [own.digests(self.workspace) for own in self.sources]
        numbered = {f"{at}:{name}": value for at, own in enumerate(digests, 1) for name, value in own.items()}
        return numbered if len(digests) > 1 else digests[0]

    @cached_property
    def inputs(self) -> dict[str, Any]:
        inputs: dict[str, Any] = {"code version": READERS_VERSION, "name": self.dataset, "files": self._file_digests()}
        inputs["source settings"] = [own.source.settings for own in self.sources]
        inputs["credits"] = [own.credit for own in self.sources]  # that of a data set on the hub has its commit
        selection = {"languages": sorted(self.study.languages or ()) or None, "limit": self.limit}
        return inputs if self.format.is_lookup else inputs | selection

    def stamp(self) -> Stamp | None:
        """Returns the stored file's stamp, if that file is current."""
        stamp = read_stamp(self.workspace.corpus(self.key))
        return stamp if stamp and stamp.fingerprint == digest(self.inputs) else None

    def rows(self) -> pa.Table:
        return self._contents[0]

    def local_rows(self) -> pa.Table:
        """Returns the rows that can be had with no download."""
        return self._local[0] if self.files.missing else self.rows()

    def details(self) -> dict[str, Any]:
        """Returns what reading noted, of the files that can be had with no download."""
        if self.files.missing:
            return self._local[1].details
        return stamp.details if (stamp := self.stamp()) else self._contents[1].details

    def rows_digest(self, columns: tuple[str, ...] = ()) -> str:
        """Models depend on this digest, so a file saved again with the same rows makes nothing stale."""
        if columns not in self._digests:
            stamp = None if columns else self.stamp()
            self._digests[columns] = (
                stamp.details["rows_digest"] if stamp else table_digest(_used(self.rows(), columns))
            )
        return self._digests[columns]

    def earlier(self, rows_digest: str, columns: tuple[str, ...]) -> Earlier | None:
        """Finds the version of the corpus with this digest, if rows have since been only added, or only removed."""
        if (key := (rows_digest, columns)) not in self._earlier:
            self._earlier[key] = None
            for path in (self.workspace.corpus(self.key), *self.workspace.remembered("data").glob(f"{self.key}-*")):
                if (stamp := read_stamp(path)) and table_digest(
                    rows := _used(read_parquet(path), columns)
                ) == rows_digest:
                    then, now = (set(map(str, own.to_pylist())) for own in (rows, _used(self.rows(), columns)))
                    self._earlier[key] = Earlier(stamp, len(now - then)) if then <= now or now <= then else None
                    break
        return self._earlier[key]

    def store(self) -> Stamp:
        """Keeps the rows as Parquet, so that the files are not parsed again."""

        def tables() -> Iterator[pa.Table]:
            rows, found = self._contents
            notes.left_out, notes.details = found.left_out, found.details | {"rows_digest": self.rows_digest()}
            yield rows

        notes = Notes()
        if stamp := self.stamp():
            return stamp
        with self.workspace.working_on(self.key) as scratch:
            target = self.workspace.corpus(self.key)
            if stamp := self.stamp():
                return stamp
            old = read_stamp(target)
            # A result whose weights are gone may have to show that it was made from a part of today's rows.
            has_folders = self.workspace.remembered("models").exists()
            if has_folders and old and not self.format.is_lookup and old.details["rows_digest"] != self.rows_digest():
                kept = self.workspace.remembered("data") / f"{self.key}-{old.details['rows_digest'][:32]}.parquet"
                write_bytes(kept, target.read_bytes())
            return write_parquet(target, scratch, self.format.schema, tables(), self.inputs, notes)

    @cached_property
    def _contents(self) -> tuple[pa.Table, Notes]:
        """Returns the rows that `inputs` stand for, though a sensor or another run can store newer ones at any time."""
        if stamp := self.stamp():
            rows = read_parquet(self.workspace.corpus(self.key))
            if self.stamp() == stamp:
                return rows, Notes(Counter(stamp.left_out), stamp.details)
        before = self.inputs["files"]
        rows, notes = self._read(self.sources)
        if self._file_digests() != before:
            changed = " or ".join(str(own.paths[0]) for own in self.sources)
            raise GlottoscopeError(f"{changed} changed while the run was using it. Run again.")
        return rows, notes

    @cached_property
    def _local(self) -> tuple[pa.Table, Notes]:
        return self._read([own for own in self.sources if not own.missing])

    def _read(self, sources: Sequence[DataFiles]) -> tuple[pa.Table, Notes]:
        credits = "; ".join(own.credit for own in sources if own.credit)
        notes = Notes(details={"origin": self.files.origin, "credit": credits or None})
        tables, absent, read = [], [], dict[str, list[str]]()
        for own in sources:
            name = self._name(own)
            reading = Reading(own.paths[0], name, self.study.languages, self.limit, notes, own.source, own.by_language)
            with within_limits(own.paths[0]):
                tables.append(self.format.read(reading))
            codes = {} if self.format.is_lookup else codes_by_dataset(tables[-1], name)
            if taken := codes.keys() & read.keys():
                raise GlottoscopeError(
                    f"{self.study.path}: two of the `{self.key}` are named {min(taken)}. Give {own.source} a name of "
                    "its own, as in {path: ..., dataset: NAME}."
                )
            read |= codes
            if len(self.sources) > 1 and (lacking := notes.details.pop("languages_absent", None)):
                absent.append(f"{', '.join(lacking)} (in {name})")
            if own.description:
                notes.details.setdefault("descriptions", {})[name] = own.description
        notes.details |= {"languages_read": read} | ({"languages_absent": absent} if absent else {})
        return pa.concat_tables(tables or [self.format.schema.empty_table()]), notes


def _used(rows: pa.Table, columns: tuple[str, ...]) -> pa.Table:
    """Returns the columns that a step reads, without any that no row fills: a new column makes nothing stale."""
    return rows.select([name for name in columns if rows[name].null_count < len(rows)] or rows.column_names)


def codes_by_dataset(rows: pa.Table, default: str) -> dict[str, list[str]]:
    """Returns the languages that were read, as their files write them if the rows say so."""
    if "dataset" not in rows.column_names:
        return {default: sorted(rows["language"].unique().to_pylist())}
    groups = rows.group_by("dataset", use_threads=False).aggregate([("prompt_code", "distinct")]).to_pylist()
    return {group["dataset"]: sorted(group["prompt_code_distinct"]) for group in groups}


def study_corpora(study: Study, workspace: Workspace, wanted: Collection[str] = FORMATS) -> dict[str, Corpus]:
    """Returns the study's lookups, and those of its other corpora that are `wanted`.

    The user's own files come first, so that a mistake in them is found before any download.
    """
    keys = [key for key, own in FORMATS.items() if own.is_lookup or key in wanted]
    sources = {key: tuple(locate(study, key, entry, workspace) for entry in study.data.entries(key)) for key in keys}
    keys = sorted(filter(sources.get, sources), key=lambda key: any(own.remote for own in sources[key]))
    return {key: Corpus(key, study, workspace, sources[key]) for key in keys}
