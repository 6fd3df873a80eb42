"""Data sets that are downloaded by name, once, into $GLOTTOSCOPE_DATA."""

import csv
import logging
import os
import re
import shutil
import tarfile
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

import yaml
from platformdirs import user_cache_path
from pydantic import Field

from glottoscope.corpora.selection import Languages
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.locks import holding
from glottoscope.study.base import Settings

_GITHUB = "https://raw.githubusercontent.com"


class RemoteFile(Settings):
    file: str  # under the data folder
    github: str | None = None  # owner/repository/commit/path
    url: str | None = None
    sha256: str | None = None
    size: int | None = None  # bytes
    unpacks: tuple[str, ...] = ()  # the members to keep, if it is an archive

    @property
    def address(self) -> str:
        """The address has no user name or password, so it can be shown and logged."""
        return self.url or f"{_mirror()[0]}/{self.github}"

    @property
    def paths(self) -> list[Path]:
        path = data_folder() / self.file
        return [path.with_name(member) for member in self.unpacks] or [path]

    @property
    def language(self) -> str | None:
        """Returns the language that starts this file's name or folder, in a data set with files per language."""
        return find_language(re.split(r"[/_.]", self.file.partition("/")[2])[0])


class Extent(Settings):
    """An extent says roughly how much text a data set has, for a dry run before the download."""

    languages: int
    items: int  # per language
    bytes_per_item: int
    splits: int = 1  # that `limit` caps one by one


class DataSet(Settings):
    keys: tuple[str, ...]  # where a study can use it
    description: str | None = None  # what it asks of a model, in one sentence for the report
    credit: str
    licence: str
    folder: str | None = None  # set if it has a file or a subfolder per language, or is an archive
    layout: str | None = None  # the files' names in the folder, with `{language}`
    settings: dict[str, Any] = Field(default_factory=dict)  # of its source, as a study would give them
    reference: str = "en"  # the language of a layout whose file is read whichever languages the study has
    by_key: dict[str, dict[str, Any]] = Field(default_factory=dict)  # the fields that differ under one of its keys
    extent: Extent | None = None
    files: tuple[RemoteFile, ...]

    def under(self, key: str) -> "DataSet":
        """Returns the record as it applies to one key of the study."""
        return self.model_copy(update=self.by_key.get(key))

    def needed(self, languages: Languages) -> list[RemoteFile]:
        if languages is None or self.folder is None or len(self.files) == 1:
            return list(self.files)
        wanted = {find_language(code) for code in languages}
        # With no file in the study's languages, the reader says which ones there are.
        return [file for file in self.files if file.language in wanted] or list(self.files)


@cache
def catalogue() -> dict[str, DataSet]:
    records = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    for record in records.values():
        if listing := record.pop("listing", None):
            record["files"] = _listed_files(record["folder"], **listing)
    return {name: DataSet(**record) for name, record in records.items()}


def _listed_files(folder: str, file: str, github: str) -> list[dict[str, str | None]]:
    """Hundreds of files in one folder of a repository are a table in listings/, and not entries in the record."""
    with (Path(__file__).with_name("listings") / file).open(encoding="utf-8") as rows:
        return [
            {"file": f"{folder}/{name}", "github": f"{github}/{name}", "sha256": sha256, "size": size or None}
            for name, sha256, size in list(csv.reader(rows))[1:]
        ]


def data_folder() -> Path:
    return Path(os.environ.get("GLOTTOSCOPE_DATA") or user_cache_path("glottoscope")).expanduser().absolute()


def _mirror() -> tuple[str, tuple[bytes, bytes] | None]:
    """Returns the address that stands for GitHub's, and apart from it any user name and password that it had."""
    value = os.environ.get("GLOTTOSCOPE_GITHUB_MIRROR", "").strip() or _GITHUB
    found = re.fullmatch(r"(https?://)(?:([^/]*)@)?([^@]+)", value, re.IGNORECASE)
    if found is None:
        raise GlottoscopeError(
            "GLOTTOSCOPE_GITHUB_MIRROR is not an address such as https://USER:PASSWORD@host/path. "
            "In a password, write / as %2F; in the path, write @ as %40."
        )
    user, _, password = (found[2] or "").partition(":")
    login = (unquote_to_bytes(user), unquote_to_bytes(password)) if found[2] else None
    return found[1] + found[3].rstrip("/"), login


def download(file: RemoteFile) -> None:
    """A file appears under its name only once it is whole and its hash, where one is known, is right."""
    import pooch

    from glottoscope.progress import DownloadBar

    target = data_folder() / file.file
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with holding(data_folder() / ".download.lock", "a download"):
            if all(path.exists() for path in file.paths):
                return
            bar, login = DownloadBar(file.file), None if file.url else _mirror()[1]
            downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=60, auth=login)
            pooch.retrieve(file.address, file.sha256, target.name, target.parent, downloader=downloader)
            if file.unpacks:
                _unpack(target, file.unpacks)
    except (OSError, ValueError, EOFError, tarfile.TarError) as error:
        logging.getLogger(__name__).info("Download failed", exc_info=True)
        is_other_file = "hash of downloaded file" in str(error)
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else getattr(error, "strerror", None) or type(error).__name__
        if isinstance(error, tarfile.TarError):
            cause = "what came is not the archive, so the address may be dead"
        raise GlottoscopeError(
            f"Could not download {file.address} ({'its SHA-256 is wrong' if is_other_file else cause}). "
            f"Check the network and run again, or put the file at {target}."
        ) from None


def _unpack(archive: Path, wanted: tuple[str, ...]) -> None:
    missing = set(wanted)
    try:
        with tarfile.open(archive) as members:
            for member in members:
                name = Path(member.name).name
                if name in missing and member.isfile() and (content := members.extractfile(member)):
                    partial = archive.with_name(f".{name}.partial")
                    with partial.open("wb") as output:
                        shutil.copyfileobj(content, output)
                    partial.replace(archive.with_name(name))
                    missing.remove(name)
    except (tarfile.TarError, EOFError):
        archive.unlink()  # it has no known hash, so the next run would take it for whole
        raise
    if missing:
        raise GlottoscopeError(f"{archive} lacks {min(missing)}. Delete it and run again.")
