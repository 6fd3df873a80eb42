import hashlib
import re
import tarfile

import pytest

from glottoscope import load_study
from glottoscope.corpora.catalogue import RemoteFile, catalogue, download
from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.datasets import locate
from glottoscope.workspace.layout import Workspace
from tests.file_server import serve_folder
from tests.studies import write_study


@pytest.fixture
def server(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(tmp_path / "data"))
    with serve_folder(tmp_path / "site") as (url, requested):
        monkeypatch.setenv("GLOTTOSCOPE_GITHUB_MIRROR", url)
        yield url, requested


def study(folder, **keys):
    return load_study(write_study(folder, models=[{"name": "a", "hub": "b"}], **keys))


@pytest.mark.parametrize("name", catalogue())
def test_every_record_is_pinned_and_matches_the_real_files(name, corpora):
    record = catalogue()[name]
    assert record.extent or record.keys in (("wals",), ("answers",))
    for file in record.files:
        assert file.url or re.fullmatch(r"[\w.-]+/[\w.-]+/[0-9a-f]{40}/.+", file.github)
        if file.sha256:
            content = (corpora / file.file).read_bytes()
            assert (hashlib.sha256(content).hexdigest(), len(content)) == (file.sha256, file.size)


def test_only_the_studys_languages_are_downloaded_and_only_once(server, tmp_path, corpora):
    source = locate(study(tmp_path, languages=["he", "xh"]), "pos", "linspector")
    for file in source.remote:
        (tmp_path / "site" / file.github).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / file.github).symlink_to(corpora / file.file)
    for _ in range(2):
        source.digests(Workspace.at(tmp_path))
    assert len(server[1]) == 3
    assert list(source.digests(Workspace.at(tmp_path))) == [f"hebrew/{split}.txt" for split in ("dev", "test", "train")]

    (source.paths[0] / "hebrew" / "dev.txt").write_text("edited")
    with pytest.raises(GlottoscopeError, match="is not the catalogue's file"):
        source.digests(Workspace.at(tmp_path))


@pytest.mark.parametrize(("name", "cause"), [("absent", "HTTP 404"), ("other", "SHA-256 is wrong")])
def test_a_failed_download_leaves_no_file(server, tmp_path, name, cause):
    (tmp_path / "site" / "other").write_text("something else")
    with pytest.raises(GlottoscopeError, match=f"Could not download .*{cause}.*put the file at"):
        download(RemoteFile(file="set/file.csv", github=name, sha256="0" * 64))
    assert not list((tmp_path / "data" / "set").iterdir())


def test_an_archive_gives_only_the_members_named(server, tmp_path):
    (tmp_path / "content").write_text("en\tde\n")
    with tarfile.open(tmp_path / "site" / "ted.tar.gz", "w:gz") as archive:
        for name in ("talks/all_talks_dev.tsv", "../escape"):
            archive.add(tmp_path / "content", name)
    download(RemoteFile(file="ted/ted.tar.gz", url=f"{server[0]}/ted.tar.gz", unpacks=("all_talks_dev.tsv",)))
    assert (tmp_path / "data" / "ted" / "all_talks_dev.tsv").read_text() == "en\tde\n"
    assert not list(tmp_path.rglob("escape"))


def test_a_folder_named_like_a_catalogue_entry_is_not_silently_passed_over(tmp_path):
    (tmp_path / "pud").mkdir()
    with pytest.raises(GlottoscopeError, match=r"Write \./pud"):
        locate(study(tmp_path), "treebanks", "pud")
    assert locate(study(tmp_path), "treebanks", "./pud").paths == (tmp_path / "pud",)
    with pytest.raises(GlottoscopeError, match=r"does not exist.*Did you mean multiq"):
        locate(study(tmp_path), "questions", "multi-q")
