"""A change to our code makes stale whatever imports that code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from glottoscope.workspace import code

ROOT = Path(__file__).parents[2]
SCRIPT = """
import sys
from pathlib import Path

from glottoscope import load_study
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.build_inputs import build_inputs
from glottoscope.planning.published import report_fingerprint
from glottoscope.workspace.code import code_inputs


def fingerprints():
    code_inputs.cache_clear()
    steps = {name: code_inputs(*STEPS[name].code) for name in ("response_languages", "tree_comparisons")}
    build = build_inputs(load_study(), None)
    return steps | {"build": build, "report": report_fingerprint(str(build))}


for name in sys.argv[1:]:
    before = fingerprints()
    (path,) = Path("glottoscope").rglob(name)
    path.write_bytes(path.read_bytes() + b"\\n")
    print(*(key for key, value in fingerprints().items() if value != before[key]))
"""
STALE_AFTER = {
    "reference.py": "build report",
    "reference.csv": "response_languages build report",
    "edit_distance.py": "tree_comparisons build report",
    "mantel.py": "build report",
    "page.css": "report",
    "starter.yaml": "",
}


def test_a_change_reaches_what_imports_it_or_reads_it(tmp_path):
    for package in ("glottoscope", "dbt_project"):
        shutil.copytree(ROOT / package, tmp_path / package)
    command, variables = [sys.executable, "-c", SCRIPT, *STALE_AFTER, "scripts.py"], {"PYTHONPATH": str(tmp_path)}
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True)
    *lines, of_scripts = result.stdout.splitlines() or [result.stderr]
    assert dict(zip(STALE_AFTER, lines, strict=False)) == STALE_AFTER, result.stderr
    assert "build" in of_scripts


@pytest.mark.parametrize("module", code._PLUMBING)
def test_the_modules_that_are_left_out_exist(module):
    assert code.our_modules_in(f"import {module}") == {module}
