"""A workspace resolves each data set on the Hugging Face hub to a commit once, and keeps to that commit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from glottoscope.corpora.layouts import LANGUAGE_PART, LanguageFiles, files_in_layout
from glottoscope.corpora.selection import Languages
from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pin_files import read_pin, write_pin

HUB = "hf://"
_ADDRESS = re.compile(
    r"hf://datasets/(?P<repo>[\w.-]+/[\w.-]+)(@(?P<revision>refs/(convert|pr)/\w+|[^/]+))?/(?P<file>.+)"
)


class HubFiles(NamedTuple):
    name: str  # the repository's, without its owner
    credit: str  # the repository and the commit
    paths: tuple[Path, ...]  # in the hub's cache
    by_language: LanguageFiles | None


def hub_files(address: str, languages: Languages, workspace: Workspace) -> HubFiles:
    """Fetches the files that the study needs. With the pin and the hub's cache in place, it needs no network."""
    from huggingface_hub import hf_hub_download

    parts = _ADDRESS.fullmatch(address)
    if parts is None:
        raise GlottoscopeError(
            f"{address} is not a data set's file. Write hf://datasets/OWNER/NAME/FILE, or NAME@REVISION/FILE."
        )
    repo, file = parts["repo"], parts["file"]
    with _explained(address):
        pin = _pin(repo, parts["revision"] and unquote(parts["revision"]), workspace)
    place = f"{address} at commit {pin['commit']}"

    def fetch(name: str) -> Path:
        with _explained(address):
            return Path(hf_hub_download(repo, name, repo_type="dataset", revision=pin["commit"]))

    by_language = files_in_layout(file, pin["files"], languages, fetch, place) if LANGUAGE_PART in file else None
    if by_language is None and file not in pin["files"]:
        raise GlottoscopeError(f"{place}: there is no such file. There are {', '.join(pin['files'])[:300]}.")
    paths = by_language.paths if by_language else (fetch(file),)
    return HubFiles(repo.partition("/")[2], f"{HUB}datasets/{repo}@{pin['commit']}", paths, by_language)


def _pin(repo: str, revision: str | None, workspace: Workspace) -> dict[str, Any]:
    """Returns the commit, with the names of its files."""
    from huggingface_hub import HfApi

    name = f"{digest([repo, revision])}.dataset"
    pin: dict[str, Any] | None = read_pin(workspace, name)
    if pin is None:
        info = HfApi().dataset_info(repo, revision=revision, timeout=60)
        pin = {"commit": info.sha, "files": [own.rfilename for own in info.siblings or ()]}
        write_pin(workspace, name, pin)
    return pin


@contextmanager
def _explained(address: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise GlottoscopeError(
            f"{address} is a gated data set. Ask for access on its page, and set HF_TOKEN or run `hf auth login`."
        ) from None
    except errors.RevisionNotFoundError:
        raise GlottoscopeError(f"{address}: the data set has no such revision. Check what follows the @.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise GlottoscopeError(
            f"{address}: the hub has no such data set. Check the name; a private one needs HF_TOKEN."
        ) from None
    # The errors of the hub's HTTP library have no base class that is the same in all its versions.
    except Exception as error:
        raise GlottoscopeError(
            f"Could not fetch {address} ({type(error).__name__}). Check the network and the free space, and run again."
        ) from None
