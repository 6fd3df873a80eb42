"""From a value in the study file to files on disk."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from glottoscope.corpora.catalogue import RemoteFile, catalogue, data_folder, download
from glottoscope.corpora.formats import FORMATS
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study
from glottoscope.workspace.digests import file_digest, files_digests
from glottoscope.workspace.layout import MARKER, Workspace

_STARTER = Path(__file__).parents[1] / "starter"
_FILES_IN_FOLDERS = ("*.conllu", "*.txt", "*.tsv", "*/*.txt")


@dataclass(frozen=True)
class DataFiles:
    name: str  # the data set's name in the warehouse
    paths: tuple[Path, ...]  # one file or folder; answers can have several files
    origin: str  # starter, catalogue or own
    credit: str | None = None
    remote: tuple[RemoteFile, ...] = ()

    @property
    def missing(self) -> list[RemoteFile]:
        return [file for file in self.remote if not all(path.exists() for path in file.paths)]

    def digests(self, workspace: Workspace) -> dict[str, str]:
        """File name -> SHA-256, after any download. A catalogue file that is not the one pinned is an error."""
        for file in self.missing:
            download(file)
        for file in self.remote:
            if file.sha256 and file_digest(file.paths[0], workspace) != file.sha256:
                raise GlottoscopeError(
                    f"{file.paths[0]} is not the catalogue's file: its SHA-256 differs. Delete it to have it "
                    "downloaded again, or name it in the study by its path."
                )
        found: dict[str, str] = {}
        for number, path in enumerate(self.paths):
            if path.is_dir():
                files = {
                    file
                    for pattern in _FILES_IN_FOLDERS
                    for file in path.glob("".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in pattern))
                }
                found |= files_digests(filter(Path.is_file, files), path, workspace)
            else:
                found[path.name if len(self.paths) == 1 else f"{number + 1}:{path.name}"] = file_digest(path, workspace)
        return found


def locate(study: Study, key: str, value: str) -> DataFiles:
    """`key` is one of the study's `data` keys, or "answers"."""
    sample = FORMATS[key].starter if key in FORMATS else None
    if value == "starter" and sample:
        return DataFiles("starter", (_STARTER / sample,), "starter", "model-written sample")
    path = study.locate(value)
    names = [name for name, record in catalogue().items() if key in record.keys]
    if value in names:
        return _from_catalogue(study, key, value)
    if not path.exists():
        close = get_close_matches(value, [*names, *["starter"] * bool(sample)], n=1)
        known = f"The catalogue's names for it are {', '.join(names)}." if names else "Check the path."
        advice = f"Did you mean {close[0]}?" if close else known
        raise GlottoscopeError(
            f"{study.path}: `{key}` names {path}, which does not exist. Paths are relative to the study file. {advice}"
        )
    return DataFiles(path.resolve().name if path.is_dir() else path.stem, (path,), "own")


def _from_catalogue(study: Study, key: str, name: str) -> DataFiles:
    record = catalogue()[name]
    remote = tuple(record.needed(study.languages))
    paths = (data_folder() / record.folder,) if record.folder else tuple(file.paths[0] for file in remote)
    namesake = study.locate(name)
    could_be_meant = namesake.is_dir() and not (namesake / MARKER).exists() if record.folder else namesake.is_file()
    if could_be_meant and namesake.resolve() != paths[0].resolve():
        raise GlottoscopeError(
            f"{study.path}: `{key}: {name}` could be the catalogue's data set or {namesake}. "
            f"Write ./{name} for the latter, or rename it."
        )
    return DataFiles(name, paths, "catalogue", f"{record.credit} ({record.licence})", remote)
