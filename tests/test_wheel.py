"""The wheel, in a new environment outside the checkout. It borrows this one's dependencies, to save their download."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from tests import studies
from tests.orchestration.service import running_ui

ROOT = Path(__file__).parents[1]
PACKAGES = ("glottoscope", "assets", "orchestration", "dbt_project")


def files(root):
    found = (path for package in PACKAGES for path in (root / package).rglob("*") if path.is_file())
    return {
        path.relative_to(root)
        for path in found
        if not {"__pycache__", "target", "logs"} & set(path.relative_to(root).parts)
    }


@pytest.mark.whole_run
def test_run_and_ui_work_from_the_wheel(tmp_path, monkeypatch, tiny_model):
    source, environment, folder = tmp_path / "source", tmp_path / "environment", tmp_path / "work"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "results", "*.egg-info"))
    shutil.rmtree(source / "build", ignore_errors=True)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    venv.create(environment)
    (wheel,) = (source / "dist").glob("*.whl")
    python = environment / "bin" / "python"
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel],
        check=True,
        capture_output=True,
    )
    (site,) = environment.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert files(site) == files(ROOT)
    before = {path for package in PACKAGES for path in (site / package).rglob("*")}
    for path in (*before, *(site / package for package in PACKAGES)):
        path.chmod(0o555)

    (folder / "assets").mkdir(parents=True)
    (folder / "assets" / "__init__.py").write_text("raise SystemExit('the user has an assets package too')")
    studies.write_study(folder, models=[{"name": "a", "hub": tiny_model("bert").location}], data={"words": "starter"})
    monkeypatch.setattr(studies, "COMMAND", str(environment / "bin" / "glottoscope"))
    monkeypatch.setenv("PATH", os.defpath)
    studies.cli("run", "study.yaml", cwd=folder)
    assert studies.published(folder / "results") == {"a"}
    with running_ui(folder) as url:
        body = json.dumps({"query": "{ assetNodes { assetKey { path } } }"}).encode()
        with urlopen(Request(f"{url}/graphql", body, {"Content-Type": "application/json"})) as response:
            assert {"assetKey": {"path": ["switch_matrix"]}} in json.load(response)["data"]["assetNodes"]
    # Root can write whatever the permissions say, so look as well.
    assert {path for package in PACKAGES for path in (site / package).rglob("*")} == before
