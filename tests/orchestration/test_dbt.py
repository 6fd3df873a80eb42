import shutil

import pytest

from glottoscope.planning import build_inputs
from glottoscope.warehouse import dbt_files
from glottoscope.workspace.layout import Workspace
from orchestration.build.dbt import load_manifest


@pytest.mark.whole_run
def test_a_unit_test_that_a_release_removes_is_gone_from_an_older_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(build_inputs, "OURS", ours := shutil.copytree(build_inputs.OURS, tmp_path / "project"))
    workspace, path = Workspace.at(tmp_path / "results").create(), ours / "models/marts/atlas/unit_tests.yml"
    before = load_manifest(None, workspace)["unit_tests"]
    path.write_text(path.read_text().replace("  - name: ", "  - name: new_"))
    # dbt keeps the old test if a source that it reads changes too.
    sources = dbt_files._sources().replace(b"description: The", b"description: Now the")
    monkeypatch.setattr(dbt_files, "_sources", lambda: sources)
    assert len(load_manifest(None, workspace)["unit_tests"]) == len(before)
