import base64
import hashlib
import logging
import re
import tarfile
from collections import Counter
from http.server import SimpleHTTPRequestHandler

import pytest

from glottoscope import load_study
from glottoscope.answers.steps import importing
from glottoscope.corpora.catalogue import RemoteFile, catalogue, download
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.project import Project
from glottoscope.study import PRESETS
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
        if file.sha256 and name != "sib200-gpt-3.5":  # of which there is no copy to test with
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


def test_a_dead_address_that_serves_a_page_leaves_nothing_behind(server, tmp_path):
    (tmp_path / "site" / "ted.tar.gz").write_text("<html>Moved</html>")
    with pytest.raises(GlottoscopeError, match="not the archive, so the address may be dead"):
        download(RemoteFile(file="ted/ted.tar.gz", url=f"{server[0]}/ted.tar.gz", unpacks=("all_talks_dev.tsv",)))
    assert not list((tmp_path / "data" / "ted").iterdir())


def publish(files, site, content):
    for file in files:
        (site / file.github).parent.mkdir(parents=True, exist_ok=True)
        (site / file.github).write_bytes(content(file))


def test_structure_paper_takes_its_sentences_from_flores(server, tmp_path, corpora):
    corpus = Project(load_study(PRESETS / "structure-paper.yaml"), Workspace.at(tmp_path)).corpora["sentences"]
    publish(corpus.files.remote, tmp_path / "site", lambda file: (corpora / file.file).read_bytes())
    rows = corpus.rows().to_pylist()
    assert Counter(row["language"] for row in rows) == dict.fromkeys(
        ["ar", "en", "es", "fr", "he", "it", "ja", "ko", "nl", "pt", "ru", "tr", "zh"], 1012
    )
    for language, name in (("zh", "zho_Hans"), ("ar", "arb_Arab"), ("pt", "por_Latn")):
        lines = (corpora / "flores200" / f"{name}.devtest").read_text(encoding="utf-8").splitlines()
        assert [row["text"] for row in rows if row["language"] == language] == [line.strip() for line in lines]
    assert len(server[1]) == 15, "with the second scripts of Arabic and Chinese"


def test_sib200_comes_with_its_settings(server, tmp_path, corpora):
    own = load_study(write_study(tmp_path, models=[{"name": "a", "answers": "sib200-gpt-4"}], languages=["de", "zh"]))
    project = Project(own, Workspace.at(tmp_path))
    (files,) = project.inputs(own.models[0]).answer_files
    publish(files.remote, tmp_path / "site", lambda file: (corpora / file.file).read_bytes())
    files.digests(project.workspace)
    details = importing.details(project.inputs(own.models[0]))
    assert details["languages_read"] == {"sib200": ["deu-Latn", "zho-Hans", "zho-Hant"]}
    assert (details["without_fidelity"], details["n_with_own_gold"]) == (["sib200"], 3 * 204)


def test_a_file_that_is_not_gpt_35s_is_refused(server, tmp_path, corpora):
    files = locate(study(tmp_path, languages=["de"]), "answers", "sib200-gpt-3.5")
    publish(files.remote, tmp_path / "site", lambda file: (corpora / "sib200-gpt-4" / file.paths[0].name).read_bytes())
    with pytest.raises(GlottoscopeError, match="SHA-256 is wrong"):
        files.digests(Workspace.at(tmp_path))


@pytest.mark.parametrize("name", ["absent", "other"])
@pytest.mark.parametrize(
    "mirror", ["http://me:s3cr%40t@HOST", "http://s3cr@HOST", "http://me:s3cr/t@HOST", "me:s3cr@HOST"]
)
def test_a_mirrors_password_is_never_shown(server, tmp_path, monkeypatch, caplog, capfd, name, mirror):
    (tmp_path / "site" / "other").write_text("something else")
    monkeypatch.setenv("GLOTTOSCOPE_GITHUB_MIRROR", mirror.replace("HOST", server[0].removeprefix("http://")))
    caplog.set_level(logging.DEBUG)
    with pytest.raises(GlottoscopeError) as raised:
        download(RemoteFile(file="set/file.csv", github=name, sha256="0" * 64))
    assert "s3cr" not in f"{raised.value} {raised.value.__context__} {caplog.text} {capfd.readouterr()}"


def test_a_mirror_is_sent_its_password(server, tmp_path, monkeypatch):
    (tmp_path / "site" / "file").write_text("text")
    monkeypatch.setenv("GLOTTOSCOPE_GITHUB_MIRROR", server[0].replace("//", "//me:s3cr%40t@"))
    sent, serve = [], SimpleHTTPRequestHandler.do_GET
    monkeypatch.setattr(
        SimpleHTTPRequestHandler, "do_GET", lambda own: (sent.append(own.headers["Authorization"]), serve(own))
    )
    download(RemoteFile(file="set/file.csv", github="file"))
    assert sent == [f"Basic {base64.b64encode(b'me:s3cr@t').decode()}"]
