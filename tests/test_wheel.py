"""The wheel, with one more analysis, in a new environment outside the checkout.

The environment borrows this one's dependencies, to save their download.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from types import SimpleNamespace

import pytest

from tests import studies
from tests.orchestration.service import graphql, running_ui
from tests.studies import cli, published, query, write_answers, write_study
from tests.toy_analysis import ROOT, add_toy_analysis

pytestmark = pytest.mark.whole_run
PACKAGES = ("glottoscope", "assets", "orchestration", "dbt_project")


def paths(root):
    return {path for package in PACKAGES for path in (root / package).rglob("*")}


def files(root):
    found = (path.relative_to(root) for path in paths(root) if path.is_file())
    return {path for path in found if not {"__pycache__", "target", "logs"} & set(path.parts)}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The packages' folder, which is read-only, and what it held. The tests' `glottoscope` is the wheel's meanwhile."""
    source, environment = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("environment")
    ignored = shutil.ignore_patterns(".*", "results", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, symlinks=True, ignore=ignored, dirs_exist_ok=True)
    shutil.rmtree(source / "build", ignore_errors=True)
    add_toy_analysis(source)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
        venv.create(environment)
        pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
        (wheel,) = (source / "dist").glob("*.whl")
        subprocess.run([*pip, "install", "--no-deps", "--compile", wheel], check=True, capture_output=True)
        (site,) = environment.glob("lib/*/site-packages")
        (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        for path in (*paths(site), *(site / package for package in PACKAGES)):
            path.chmod(0o555)
        patch.setattr(studies, "COMMAND", str(environment / "bin" / "glottoscope"))
        patch.setenv("PATH", os.defpath)
        yield SimpleNamespace(source=source, site=site, paths=paths(site))


@pytest.fixture(scope="module")
def folder(installed, tmp_path_factory, tiny_model):
    """A study that the wheel has run."""
    folder = tmp_path_factory.mktemp("work")
    (folder / "assets").mkdir()
    (folder / "assets" / "__init__.py").write_text("raise SystemExit('the user has an assets package too')")
    (folder / "sentences.csv").write_text("en,de\nabc,abcde\nxy,z\n")
    write_answers(folder / "answers.csv")
    models = [{"name": "a", "hub": tiny_model("bert").location}, {"name": "b", "answers": "answers.csv"}]
    write_study(folder, models=models, data={"sentences": "sentences.csv"}, limit={"questions": 1})
    (folder / "dry-run.txt").write_text(cli("run", "study.yaml", "--dry-run", cwd=folder).stdout)
    cli("run", "study.yaml", cwd=folder)
    return folder


def test_run_and_ui_work_from_the_wheel(installed, folder):
    assert files(installed.site) == files(installed.source) > files(ROOT)
    assert published(folder / "results") == {"a", "b"}
    with running_ui(folder) as url:
        nodes = graphql(url, "{ assetNodes { assetKey { path } } }")["assetNodes"]
    assert {"assetKey": {"path": ["switch_matrix"]}} in nodes
    # Root can write whatever the permissions say, so look as well.
    assert paths(installed.site) == installed.paths


def test_a_new_analysis_gets_its_dry_run_its_tables_and_its_place_in_the_report(folder):
    assert re.search(r"a +token_counts +missing +4,000", (folder / "dry-run.txt").read_text())
    results = folder / "results"
    assert query(results, "from toy_lengths order by all") == [("a", "English", 5), ("a", "German", 6)]
    assert query(results, "select model, n_rows from provenance where asset = 'token_counts'") == [("a", 4)]
    assert "Measuring lengths did not run for b. It needs" in (results / "report.html").read_text()
