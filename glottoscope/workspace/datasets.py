"""A value in the study file is turned into files on disk here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from glottoscope.corpora.catalogue import RemoteFile, catalogue, data_folder, download
from glottoscope.corpora.folders import corpus_files
from glottoscope.corpora.formats import FORMATS
from glottoscope.corpora.layouts import LANGUAGE_PART, LanguageFiles, files_in_layout, layout_name, local_files
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study
from glottoscope.study.data import Entry, Source
from glottoscope.text_files import plain_name
from glottoscope.workspace.digests import file_digest, files_digests
from glottoscope.workspace.hub_data import HUB, hub_files
from glottoscope.workspace.layout import MARKER, Workspace

_STARTER = Path(__file__).parents[1] / "starter"


@dataclass(frozen=True)
class DataFiles:
    key: str  # one of the study's `data` keys, or "answers"
    name: str  # of the file, the folder or the catalogue's record
    paths: tuple[Path, ...]  # one file or folder; answers, and a path with `{language}`, can have several files
    origin: str  # starter, catalogue or own
    source: Source  # how to read them
    credit: str | None = None
    remote: tuple[RemoteFile, ...] = ()
    by_language: LanguageFiles | None = None  # if the path has `{language}`
    description: str | None = None  # of a catalogue's data set

    @property
    def missing(self) -> list[RemoteFile]:
        """The files still to be downloaded. A plan asks for each step of each model, and FLORES has 204 of them."""
        return _absent(self._missing_at_first)

    @cached_property
    def _missing_at_first(self) -> list[RemoteFile]:
        return _absent(self.remote)

    def download(self) -> None:
        for file in self.missing:
            download(file)

    def digests(self, workspace: Workspace, files_in: Callable[[Path], list[Path]] = corpus_files) -> dict[str, str]:
        """Maps file names to SHA-256, after any download. A catalogue file that is not the one pinned is an error.

        `files_in` lists the files that reading a path may open.
        """
        self.download()
        for file in self.remote:
            if file.sha256 and file_digest(file.paths[0], workspace) != file.sha256:
                raise GlottoscopeError(
                    f"{file.paths[0]} is not the catalogue's file: its SHA-256 differs. Delete it to have it "
                    "downloaded again, or name it in the study by its path."
                )
        if self.by_language:
            chosen = self.by_language.chosen.items()
            return {f"{code}:{path.name}": file_digest(path, workspace) for code, path in chosen}
        found: dict[str, str] = {}
        for number, path in enumerate(self.paths):
            own = files_digests(files_in(path), path if path.is_dir() else path.parent, workspace)
            found |= own if len(self.paths) == 1 else {f"{number + 1}:{name}": value for name, value in own.items()}
        return found


def _absent(files: Iterable[RemoteFile]) -> list[RemoteFile]:
    return [file for file in files if not all(path.exists() for path in file.paths)]


def locate(study: Study, key: str, entry: Entry, workspace: Workspace | None = None) -> DataFiles:
    """Finds the files of an entry under `key`, a key of `data` or "answers". One on the hub needs `workspace`."""
    source = Source(path=entry) if isinstance(entry, str) else entry
    if source.grade == "judge" and study.judge is None:
        raise GlottoscopeError(f"{study.path}: {source} has `grade: judge`, but the study has no `judge`. Add one.")
    value, sample = source.path, FORMATS[key].starter if key in FORMATS else None
    if value == "starter" and sample:
        return DataFiles(key, "starter", (_STARTER / sample,), "starter", source, "model-written sample")
    names = [name for name, record in catalogue().items() if key in record.keys]
    if value in names:
        return _from_catalogue(study, key, source)
    if LANGUAGE_PART in value and not (key in FORMATS and FORMATS[key].takes_layout):
        raise GlottoscopeError(
            f"{study.path}: the path of `{key}` cannot have {LANGUAGE_PART}. Give the folder that holds the files."
        )
    if value.startswith(HUB):
        if workspace is None:
            raise GlottoscopeError(
                f"{study.path}: `{key}` cannot be read from {HUB}. Download {value}, and give its path."
            )
        found = hub_files(value, study.languages, workspace)
        return DataFiles(key, found.name, found.paths, "own", source, found.credit, by_language=found.by_language)
    path = study.locate(value)
    if LANGUAGE_PART in value:
        files = local_files(path, study.languages)
        return DataFiles(key, layout_name(path), files.paths, "own", source, by_language=files)
    if path.name.startswith("~$") and path.suffix.lower() in (".xlsx", ".xlsm"):
        raise GlottoscopeError(f"{study.path}: {path.name} is Excel's lock on a workbook. Name {path.name[2:]}.")
    if not path.exists():
        close = get_close_matches(value, [*names, *["starter"] * bool(sample)], n=1)
        known = f"The catalogue's names for it are {', '.join(names)}." if names else "Check the path."
        advice = f"Did you mean {close[0]}?" if close else known
        raise GlottoscopeError(
            f"{study.path}: `{key}` names {path}, which does not exist. Paths are relative to the study file. {advice}"
        )
    return DataFiles(key, path.resolve().name if path.is_dir() else plain_name(path).stem, (path,), "own", source)


def _from_catalogue(study: Study, key: str, source: Source) -> DataFiles:
    name, record = source.path, catalogue()[source.path].under(key)
    remote = tuple(record.needed(study.languages))
    # Answers must not become stale when another study downloads more languages into their folder.
    is_whole = record.folder and key != "answers"
    paths = (data_folder() / str(record.folder),) if is_whole else tuple(file.paths[0] for file in remote)
    by_language = None
    if record.layout:
        names = [file.file for file in record.files]
        layout = f"{record.folder}/{record.layout}"
        by_language = files_in_layout(layout, names, study.languages, data_folder().joinpath, name, record.reference)
        paths = by_language.paths
        remote = tuple(file for file in record.files if file.paths[0] in paths)
    namesake = study.locate(name)
    could_be_meant = namesake.is_dir() and not (namesake / MARKER).exists() if record.folder else namesake.is_file()
    if could_be_meant and namesake.resolve() != (data_folder() / (record.folder or remote[0].file)).resolve():
        raise GlottoscopeError(
            f"{study.path}: `{key}: {name}` could be the catalogue's data set or {namesake}. "
            f"Write ./{name} for the latter, or rename it."
        )
    columns = record.settings.get("columns", {}) | dict(source.columns)
    # An answer's length is the source's own, else the study's if it sets one, else the catalogue's.
    yields_to_study = {"max_new_tokens"} & study.model_fields_set
    settings = {setting: value for setting, value in record.settings.items() if setting not in yields_to_study}
    settings |= source.settings | ({"columns": columns} if columns else {})
    credit = f"{record.credit} ({record.licence})"
    source = Source(path=name, **settings)
    return DataFiles(key, name, paths, "catalogue", source, credit, remote, by_language, record.description)
