"""A study as a released Glottoscope ran it: local models, several names on one server, a judge and imported answers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.answers.mock_server import completion
from tests.models.tiny import byte_tokenizer, save_tiny_model
from tests.studies import write_answers, write_csv, write_study

FORMAT_1, FORMAT_3 = "0ec2ef2", "7fa9859"
# What the library of format 3 does for `run`, without the minute that Dagster and dbt take.
MAKE = """
import sys
from glottoscope.workspace.making import make_partition
from glottoscope.workspace.opening import open_project
from glottoscope.workspace.plan import Plan

def make(study, forced=()):
    project = open_project(study, "results")
    project.forced = forced
    plan = Plan(project)
    assert not plan.errors, plan.errors
    for name, steps in plan.work.items():
        for step in steps:
            make_partition(project, step, project.study.model(name), name in forced)

for argument in sys.argv[1:]:
    study, *forced = argument.split()
    make(study, forced)
"""


def write_old_study(folder, server, judge):
    for name in ("with-start", "without-start"):
        save_tiny_model("llama", folder / name)
    bare = byte_tokenizer("llama")
    bare.backend_tokenizer.post_processor = None
    bare.save_pretrained(folder / "without-start")
    write_answers(folder / "answers.csv")
    write_csv(folder / "open.csv", ("id", "language", "response", "prompt"), [("x", "es", "Sí, claro.", "¿Es así?")])
    models = [{"name": name, "hub": f"./{name}"} for name in ("with-start", "without-start")]
    models += [{"name": name, "endpoint": {"url": server.url, "model": "m"}} for name in ("served", "namesake")]
    models += [{"name": "imported", "answers": ["answers.csv", "open.csv"]}]
    return write_study(
        folder,
        models=models,
        data=dict.fromkeys(("sentences", "pos", "treebanks", "questions", "facts"), "starter"),
        languages=["en", "es", "zh"],
        max_new_tokens=4,
        judge={"endpoint": {"url": judge.url, "model": "j"}},
    )


def replying(text):
    """Makes a server's `respond`, which answers one question only when it has room for reasoning."""

    def respond(request):
        is_short = "Spain" in request.prompt and request.body["max_tokens"] == 4
        return completion(None, "length") if is_short else completion(text(request))

    return respond


def run_released(commit, folder):
    _run(commit, folder, "from orchestration.cli import main; main()", "run", "study.yaml")


def make_released(commit, folder, *runs):
    """Makes the partitions only. Each run is a study file, followed by the models to force."""
    _run(commit, folder, MAKE, *runs)


def _run(commit, folder, script, *arguments):
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit {commit}")
    (folder / "released").mkdir(exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder / "released"], input=archive.stdout, check=True)
    # Those releases spent a fifth of such a run collecting garbage, which changes nothing that they store.
    command = [sys.executable, "-c", f"import gc; gc.disable(); gc.collect = int\n{script}", *arguments]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder / "released")}, check=True)
